import { hasBulkData, taken, written } from "./cells.js";
import { refusal } from "./errors.js";
import { stringify } from "./json.js";
import { Owned, call } from "./module.js";
import { Tensor, handleFor, wrap } from "./tensor.js";
import type { CodeScene, CodeSceneJSON, Scene, SceneJSON, TensorSpec } from "./types.js";
import {
  type CollectiveCall,
  type DType,
  type ModuleCounts,
  RunHandle,
  type Sharding,
  type TensorHandle,
  type Traffic,
} from "./wasm/tilescope.js";

/** A scene's results. `k` is a tensor's name, or 0 for x, 1 for the first step's result and so on. */
export interface Run<Written = SceneJSON> {
  /** The scene as plain JSON of the newest version, with its fresh seeds filled in, so that it can be repeated. */
  readonly scene: Written;
  /** What could not be carried over from a scene of an earlier version. */
  readonly notices: string[];
  /** What the scene's code printed. */
  readonly printed: string;
  /** How many backward passes the code ran. Without any it is 1, or the turns of a loop that is too long to unroll. */
  readonly iterations: number;
  /** One of them, from 0. Names mean what they did when its backward pass began, and gradients are that pass's alone. */
  iteration(i: number): Run<Written>;
  /** Known even in a scene with `values: false`, as are `dtype` and `modules`. */
  shape(k: number | string): number[];
  dtype(k: number | string): DType;
  /** The counts of each PyTorch module that ran, followed by those of the modules inside it. */
  modules(): ModuleCounts[];
  value(k: number | string): Tensor;
  /** Zeros if it does not affect the last result. Null for integers, and for what only feeds a one-hot. */
  gradient(k: number | string): Tensor | null;
  /** `[d off, d on]` for the result of a one-hot that a gradient reaches, and otherwise null. */
  parameterGradient(k: number | string): Tensor | null;
  /** Each cell's tile, as uint16. */
  layout(k: number | string): Tensor;
  gradientLayout(k: number | string): Tensor | null;
  /** What the tiles send one another in the step that makes `k`, sorted by sender and then by receiver. */
  exchange(k: number | string): Traffic[];
  /** On a mesh: for each axis, the mesh axis that splits it, a list of them, or null. A gradient lies like its tensor. */
  sharding(k: number | string): Sharding;
  /** What a device holds. The devices work it out from their own shards. */
  shard(k: number | string, device: number): Tensor;
  gradientShard(k: number | string, device: number): Tensor | null;
  /** The collectives of both passes, in running order. Like `sharding`, this needs no values. */
  collectives(): CollectiveCall[];
  /** Returns the memory now. Tensors taken from the result stay usable. */
  free(): void;
  [Symbol.dispose](): void;
}

/** Computes the value after each step. Gradients and layouts wait until they are asked for. */
export function run(scene: Scene): Run;
export function run(scene: CodeScene): Run<CodeSceneJSON>;
export function run(scene: Scene | CodeScene): Run<SceneJSON | CodeSceneJSON> {
  const outline: Partial<Scene> = typeof scene === "object" && scene ? { ...scene } : scene;
  const handles: (TensorHandle | undefined)[] = [];
  const names: string[] = [];
  try {
    for (const key of ["input", "upstream"] as const) {
      const source = outline?.[key];
      handles.push(isHeld(source) ? handleFor(source, key) : undefined);
      if (isHeld(source)) delete outline[key];
    }
    for (const [name, source] of Object.entries(outline?.tensors ?? {})) {
      if (!isHeld(source)) continue;
      handles.push(handleFor(source, `tensors.${name}`));
      names.push(name);
      outline.tensors = { ...outline.tensors };
      delete outline.tensors[name];
    }
    const json = stringify(outline);
    const handle = call(() => {
      const [input, upstream, ...tensors] = handles.splice(0);
      return new RunHandle(json, input, upstream, names, tensors as TensorHandle[]);
    });
    return new Results(handle, json, names);
  } finally {
    for (const handle of handles) handle?.free();
  }
}

/** Whether a tensor goes to wasm apart from the scene's JSON. */
const isHeld = (source: unknown): source is TensorSpec | Tensor =>
  source instanceof Tensor || hasBulkData(source);

class Results implements Run {
  readonly #run: Owned<RunHandle>;
  /** The scene as it was when run, less the tensors that went to wasm as bytes. */
  readonly #outline: string;
  readonly #heldNames: string[];
  #scene: SceneJSON | undefined;

  constructor(handle: RunHandle, outline: string, heldNames: string[]) {
    this.#heldNames = heldNames;
    this.#run = new Owned(handle, "result");
    this.#outline = outline;
  }

  get scene(): SceneJSON {
    this.#scene ??= this.#run.use((handle) => {
      const scene = { ...JSON.parse(this.#outline), ...handle.upgrade().changes } as SceneJSON;
      const input = scene.input ? undefined : handle.given("x");
      if (input && !scene.tensors?.x && !this.#heldNames.includes("x"))
        scene.input = written(taken(input));
      for (const name of this.#heldNames)
        scene.tensors = {
          ...scene.tensors,
          [name]: written(taken(handle.given(name) as TensorHandle)),
        };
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

  get notices(): string[] {
    return this.#run.use((handle) => handle.upgrade().notices);
  }

  get printed(): string {
    return this.#run.use((handle) => handle.printed());
  }

  get iterations(): number {
    return this.#run.use((handle) => handle.iterations());
  }

  iteration(i: number): Run {
    const outline = JSON.parse(this.#outline) as Partial<CodeScene>;
    if (outline.code !== undefined) outline.iteration ??= i;
    return new Results(
      this.#run.use((handle) => handle.iteration(numbered("iteration", i, "iteration"))),
      stringify(outline),
      this.#heldNames,
    );
  }

  shape(k: number | string): number[] {
    return [...this.#run.use((handle) => handle.shape(idOf(handle, k)))];
  }

  dtype(k: number | string): DType {
    return this.#run.use((handle) => handle.dtype(idOf(handle, k)));
  }

  modules(): ModuleCounts[] {
    return this.#run.use((handle) => handle.modules());
  }

  value(k: number | string): Tensor {
    return wrap(this.#run.use((handle) => handle.value(idOf(handle, k))));
  }

  gradient(k: number | string): Tensor | null {
    return this.#optional((handle) => handle.gradient(idOf(handle, k)));
  }

  parameterGradient(k: number | string): Tensor | null {
    return this.#optional((handle) => handle.parameterGradient(idOf(handle, k)));
  }

  layout(k: number | string): Tensor {
    return wrap(this.#run.use((handle) => handle.layout(idOf(handle, k))));
  }

  gradientLayout(k: number | string): Tensor | null {
    return this.#optional((handle) => handle.gradientLayout(idOf(handle, k)));
  }

  exchange(k: number | string): Traffic[] {
    const numbers = this.#run.use((handle) => handle.exchange(idOf(handle, k)));
    const routes: Traffic[] = [];
    routes.length = numbers.length / 3;
    for (let i = 0; i < numbers.length; i += 3)
      routes[i / 3] = { from: numbers[i], to: numbers[i + 1], bytes: numbers[i + 2] } as Traffic;
    return routes;
  }

  sharding(k: number | string): Sharding {
    return this.#run.use((handle) => handle.sharding(idOf(handle, k)));
  }

  shard(k: number | string, device: number): Tensor {
    return wrap(
      this.#run.use((handle) => handle.shard(idOf(handle, k), numbered("device", device))),
    );
  }

  gradientShard(k: number | string, device: number): Tensor | null {
    return this.#optional((handle) =>
      handle.gradientShard(idOf(handle, k), numbered("device", device)),
    );
  }

  collectives(): CollectiveCall[] {
    return this.#run.use((handle) => handle.collectives());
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

const idOf = (handle: RunHandle, k: number | string): number =>
  typeof k === "string" ? handle.id(k) : numbered("tensor", k);

/** wasm would silently wrap or truncate anything but a 32-bit whole number. */
function numbered(noun: string, i: number, path = ""): number {
  if (typeof i === "number" && i === i >>> 0) return i;
  throw refusal(
    path,
    `there is no ${noun} ${stringify(i)}: ${noun}s are numbered 0, 1, 2 and so on`,
  );
}
