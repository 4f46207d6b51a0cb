// One playground's name with the worker, and what it has already sent there.

import { stringify } from "../../package/json.js";
import { endsAtError } from "../scene/faulty.js";
import {
  type Progress,
  type Scene,
  type TensorSpec,
  asStoredScene,
  isBulk,
} from "../scene/scene.js";
import { ask, watchers, workerGeneration } from "./engine.js";
import type { HeldInput, SceneRequest } from "./protocol.js";

let serial = 0;
const keys = new WeakMap<object, string>();

function keyOf(tensor: TensorSpec): string {
  const key = keys.get(tensor) ?? (isBulk(tensor) ? `#${serial++}` : stringify(tensor));
  if (tensor instanceof Object) keys.set(tensor, key);
  return key;
}

export class Client {
  readonly #id = serial++;
  #sent: { keys: string[]; generation: number } | undefined;

  /** Call it only to send the result, since it notes what has been sent. */
  request(scene: Scene): SceneRequest {
    const { input, view: _view, ...graph } = asStoredScene(scene);
    const sent = this.#sent?.generation === workerGeneration() ? this.#sent.keys : [];
    const held = ([name, tensor]: [string, TensorSpec]): HeldInput => {
      const key = keyOf(tensor);
      return { name, key, bulk: isBulk(tensor) && !sent.includes(key) ? tensor : undefined };
    };
    const further = Object.entries(graph.tensors ?? {});
    const [x, bulks] = [
      input && held(["x", input]),
      further.filter(([, one]) => isBulk(one)).map(held),
    ];
    if (bulks.length > 0)
      graph.tensors = Object.fromEntries(further.filter(([, one]) => !isBulk(one)));
    this.#sent = {
      keys: [...(x ? [x] : []), ...bulks].map(({ key }) => key),
      generation: workerGeneration(),
    };
    return { client: this.#id, x, bulks, graph, endsAtError: endsAtError(scene) };
  }

  /** Tells `show` how far the worker has got with this client's frame, until `work` is done. */
  async watching<T>(work: Promise<T>, show: (progress: Progress) => void): Promise<T> {
    watchers.set(this.#id, show);
    try {
      return await work;
    } finally {
      watchers.delete(this.#id);
    }
  }

  release(): void {
    this.#sent = undefined;
    void ask((api) => api.release(this.#id));
  }
}
