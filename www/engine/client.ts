// One playground's name with the worker, and what it has already sent there.

import { stringify } from "../../package/json.js";
import { type Scene, isBulk } from "../scene/scene.js";
import { ask, currentWorker } from "./engine.js";
import type { Subject } from "./frame.js";

let serial = 0;
const keys = new WeakMap<object, string>();

export class Client {
  readonly #id = serial++;
  #sent: { key: string; worker: unknown } | undefined;

  /** Call it only to send the result, since it notes what has been sent. */
  subject({ input, view: _view, ...chain }: Scene): Subject {
    const key = keys.get(input) ?? (isBulk(input) ? `#${serial++}` : stringify(input));
    if (input instanceof Object) keys.set(input, key);
    const isNew =
      isBulk(input) && (this.#sent?.key !== key || this.#sent.worker !== currentWorker());
    if (isNew) this.#sent = { key, worker: currentWorker() };
    return { client: this.#id, input: key, bulk: isNew ? input : undefined, chain };
  }

  release(): void {
    this.#sent = undefined;
    void ask((api) => api.release(this.#id));
  }
}
