// The worker's wasm objects: one input and one run per playground, kept while they stay the same.

import { toHandle } from "../../package/cells.js";
import { stringify } from "../../package/json.js";
import { Session, TensorHandle } from "../wasm/page.js";
import type { TensorSpec } from "../scene/scene.js";
import type { Subject } from "./frame.js";

class Latest<T extends { free(): void }> {
  #key: string | undefined;
  #held: T | undefined;

  holds(key: string): boolean {
    return this.#held !== undefined && key === this.#key;
  }

  /** The old one goes first, so that two large scenes are never in memory together. */
  get(key: string, make: () => T): T {
    if (!this.holds(key)) this.clear();
    this.#key = key;
    return (this.#held ??= make());
  }

  rename(key: string): void {
    this.#key = key;
  }

  clear(): void {
    this.#held?.free();
    this.#held = undefined;
  }
}

interface Held {
  inputs: Latest<TensorHandle>;
  runs: Latest<Session>;
}

const clients = new Map<number, Held>();

const bulks = new Map<number, { input: string; bulk: TensorSpec }>();

function heldFor(client: number): Held {
  const held = clients.get(client) ?? { inputs: new Latest(), runs: new Latest() };
  clients.set(client, held);
  return held;
}

export function inputFor({ client, input, bulk }: Subject): TensorHandle {
  if (bulk) bulks.set(client, { input, bulk });
  const { inputs, runs } = heldFor(client);
  if (!inputs.holds(input)) runs.clear();
  return inputs.get(input, () => {
    const given = bulks.get(client);
    return given?.input === input
      ? toHandle(TensorHandle, given.bulk, "input")
      : TensorHandle.fromJson(input, "input");
  });
}

const texts = new WeakMap<TensorHandle, string | undefined>();

/** The input as editable text, which is written once for all edits that leave it alone. */
export function inputTextFor(subject: Subject): string | undefined {
  const input = inputFor(subject);
  if (!texts.has(input)) texts.set(input, input.text());
  return texts.get(input);
}

export function sessionFor(subject: Subject): Session {
  const [tensor, json] = [inputFor(subject), stringify(subject.chain)];
  return heldFor(subject.client).runs.get(json, () => new Session(json, tensor));
}

/**
 * Files the latest run under its chain with the seeds that it drew. Otherwise the next chain
 * without a seed would get the same run, and so the same seed.
 */
export function noteSeeds({ client, chain }: Subject): void {
  heldFor(client).runs.rename(stringify(chain));
}

export function release(client: number): void {
  clients.get(client)?.runs.clear();
  clients.get(client)?.inputs.clear();
  clients.delete(client);
  bulks.delete(client);
}
