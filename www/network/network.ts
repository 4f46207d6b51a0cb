// A graph as its map needs it: steps, the scopes that they lie in, and the tensors between them.
// Forms, code and ONNX models all come to this.

import type { InputRole, Occasion } from "../scene/scene.js";

/** A scene with more steps than this is laid out as a network: code, map and stage. */
export const MOST_STEPS_OF_A_SMALL_GRAPH = 12;

export interface Operation {
  /** The names of tensors. */
  reads: string[];
  makes: string[];
  /** The operator's title, such as `Matrix product`. */
  title: string;
  /** A shorter one, such as `matmul`. */
  label: string;
  /** What its author called its result, if anything. */
  variable?: string;
  /** A view only rearranges cells, and a product or a window is the point of the layer that it is in. */
  role: "view" | "sum" | "heavy" | "plain";
  /** The innermost that it lies in. */
  scope?: number;
}

/** One run of a layer, a function or a loop's body. It comes after its parent. */
export type Scope = Omit<Occasion, "at"> & { at?: number };

export interface TensorFacts {
  title: string;
  shape?: readonly number[];
}

export class Network {
  readonly steps: Operation[];
  readonly scopes: Scope[];
  /** The tensors that no step makes. */
  readonly inputs: Map<string, InputRole>;
  readonly facts: (name: string) => TensorFacts;
  readonly #makers = new Map<string, number>();
  readonly #readers = new Map<string, number[]>();

  constructor({
    steps,
    scopes,
    inputs,
    facts,
  }: Pick<Network, "steps" | "scopes" | "inputs" | "facts">) {
    [this.steps, this.scopes, this.inputs, this.facts] = [steps, scopes, inputs, facts];
    for (const [k, { reads, makes }] of steps.entries()) {
      for (const name of reads) if (!this.#readers.get(name)?.push(k)) this.#readers.set(name, [k]);
      for (const name of makes) this.#makers.set(name, k);
    }
  }

  get isSmall(): boolean {
    return this.steps.length <= MOST_STEPS_OF_A_SMALL_GRAPH;
  }

  step(k: number): Operation {
    return this.steps[k] as Operation;
  }

  /** The first tensor that a step makes. */
  result(k: number): string {
    return this.step(k).makes[0] ?? "";
  }

  maker(name: string): number | undefined {
    return this.#makers.get(name);
  }

  readers(name: string): number[] {
    return this.#readers.get(name) ?? [];
  }
}

/** Turns lists of names, the outermost first, into scopes. The last name of each is a node's own. */
export function scopesOf(
  paths: (readonly string[] | undefined)[],
): [Scope[], (number | undefined)[]] {
  const [scopes, known]: [Scope[], Map<string, number>] = [[], new Map()];
  const innermost = (path: readonly string[] = []): number | undefined =>
    path.reduce<number | undefined>((parent, name, i) => {
      const kind = i + 1 < path.length ? "layer" : "call";
      const key = `${parent} ${kind} ${name}`;
      if (!known.has(key)) known.set(key, scopes.push({ parent, kind, name, class: "" }) - 1);
      return known.get(key);
    }, undefined);
  const ofSteps = paths.map(innermost);
  return [scopes, ofSteps];
}
