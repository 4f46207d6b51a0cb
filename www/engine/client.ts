// One playground's name with the worker, and what it has already sent there.

import { stringify } from "../../package/json.js";
import { type Scene, type TensorSpec, asStoredScene, isBulk } from "../scene/scene.js";
import { ask, workerGeneration } from "./engine.js";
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
    return { client: this.#id, x, bulks, graph };
  }

  release(): void {
    this.#sent = undefined;
    void ask((api) => api.release(this.#id));
  }
}
