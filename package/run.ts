import { hasBulkData, taken, written } from "./cells.js";
import { refusal } from "./errors.js";
import { stringify } from "./json.js";
import { Owned, call } from "./module.js";
import { Tensor, handleFor, wrap } from "./tensor.js";
import type { Scene, SceneJSON } from "./types.js";
import { RunHandle, type TensorHandle } from "./wasm/tilescope.js";

/** A scene's results. `k` = 0 is the input, and `k` = 1 the first step's result. */
export interface Run {
  /** The scene as plain JSON with its fresh seeds filled in, so that it can be repeated. */
  readonly scene: SceneJSON;
  value(k: number): Tensor;
  /** Null for integers, and for anything before a one-hot. */
  gradient(k: number): Tensor | null;
  /** `[d off, d on]` for the result of a one-hot that a gradient reaches, and otherwise null. */
  parameterGradient(k: number): Tensor | null;
  /** Each cell's tile, as uint16. */
  layout(k: number): Tensor;
  gradientLayout(k: number): Tensor | null;
  /** Returns the memory now. Tensors taken from the result stay usable. */
  free(): void;
  [Symbol.dispose](): void;
}

/** Computes the value after each step. Gradients and layouts wait until they are asked for. */
export function run(scene: Scene): Run {
  const outline: Partial<Scene> = typeof scene === "object" && scene ? { ...scene } : scene;
  const handles: (TensorHandle | undefined)[] = [];
  try {
    for (const key of ["input", "upstream"] as const) {
      const source = outline?.[key];
      const bulk = source instanceof Tensor || hasBulkData(source);
      handles.push(bulk ? handleFor(source, key) : undefined);
      if (bulk) delete outline[key];
    }
    const json = stringify(outline);
    return new Results(
      call(() => new RunHandle(json, ...handles.splice(0))),
      json,
    );
  } finally {
    for (const handle of handles) handle?.free();
  }
}

class Results implements Run {
  readonly #run: Owned<RunHandle>;
  /** The scene as it was when run, less the tensors that went to wasm as bytes. */
  readonly #outline: string;
  #scene: SceneJSON | undefined;

  constructor(handle: RunHandle, outline: string) {
    this.#run = new Owned(handle, "result");
    this.#outline = outline;
  }

  get scene(): SceneJSON {
    this.#scene ??= this.#run.use((handle) => {
      const scene = JSON.parse(this.#outline) as SceneJSON;
      scene.input ??= written(taken(handle.value(0)));
      const upstream = scene.upstream ? undefined : handle.upstream();
      if (upstream) scene.upstream = written(taken(upstream));
      const seeds = handle.seeds();
      scene.steps?.forEach((step, i) => {
        if (step.op === "dropout") step.seed ??= seeds[i];
      });
      return scene;
    });
    return this.#scene;
  }

  value(k: number): Tensor {
    return wrap(this.#run.use((handle) => handle.value(level(k))));
  }

  gradient(k: number): Tensor | null {
    return this.#optional((handle) => handle.gradient(level(k)));
  }

  parameterGradient(k: number): Tensor | null {
    return this.#optional((handle) => handle.parameterGradient(level(k)));
  }

  layout(k: number): Tensor {
    return wrap(this.#run.use((handle) => handle.layout(level(k))));
  }

  gradientLayout(k: number): Tensor | null {
    return this.#optional((handle) => handle.gradientLayout(level(k)));
  }

  #optional(read: (handle: RunHandle) => TensorHandle | undefined): Tensor | null {
    const handle = this.#run.use(read);
    return handle ? wrap(handle) : null;
  }

  free(): void {
    this.#run.free();
  }

  [Symbol.dispose](): void {
    this.free();
  }
}

/** wasm would silently wrap or truncate anything but a 32-bit whole number. */
function level(k: number): number {
  if (typeof k === "number" && k === k >>> 0) return k;
  throw refusal("", `there is no tensor ${stringify(k)}: tensors are numbered 0, 1, 2 and so on`);
}
