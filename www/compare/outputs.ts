// Outputs that came as cells: from a file, from Python or from a model. Each belongs to one scene.

import type { KnownInput, OutputCells } from "../engine/compare.js";
import type { Outcome } from "../engine/protocol.js";
import { resultNames } from "../scene/graph.js";
import { type Lineage, lineageOf } from "../scene/lineage.js";
import { type Scene, type Step, type TensorSpec, givenTensors, same } from "../scene/scene.js";

export interface Output {
  name: string;
  /** None while it is being read. */
  read?: Outcome<OutputCells>;
}

/** A scene's outputs as plain data, which Python keeps and a saved page carries. */
export interface Carried {
  given?: { name: string; cells: TensorSpec; text?: string; isSetAside?: boolean };
  model?: { name: string; results: Record<string, TensorSpec>; inputs: Record<string, KnownInput> };
}

/** The first result at which a model and what it was compared with part ways. */
export interface Diverging {
  tensor: string;
  sentence: string;
}

type Inputs = ReturnType<typeof givenTensors>;

/** What a model has for the results of the scene that it was opened as. */
interface Held {
  inputs: Inputs;
  steps: readonly Step[];
  /** The output given for each step. */
  outputs: (Output | undefined)[];
  diverging?: Diverging;
}

/** One output, for whichever step is current. */
interface Given {
  /** None if it is not known which inputs it is for. */
  inputs: Inputs | undefined;
  output: Output;
}

/** They last as long as their scene is on show, or can be brought back. */
export class Outputs {
  readonly #held = new WeakMap<Lineage, Held>();
  readonly #given = new WeakMap<Lineage, Given>();

  hold(
    scene: Scene,
    name: string,
    results: Map<string, TensorSpec>,
    inputs: Map<string, KnownInput>,
    diverging?: Diverging,
  ): void {
    const outputs = resultNames(scene.steps).map((result) => {
      const cells = results.get(result);
      return cells && { name, read: { value: { cells, inputs } } };
    });
    const held = { inputs: givenTensors(scene), steps: scene.steps, outputs, diverging };
    this.#held.set(keyOf(scene), held);
  }

  give(scene: Scene, output: Output, { isForItsInputs = true } = {}): void {
    const inputs = isForItsInputs ? givenTensors(scene) : undefined;
    this.#given.set(keyOf(scene), { inputs, output });
  }

  forgetGiven(scene: Scene): void {
    this.#given.delete(keyOf(scene));
  }

  /** The output that was given for this scene, unless its inputs have changed since. */
  given(scene: Scene): Output | undefined {
    const given = this.#given.get(keyOf(scene));
    return given && same(given.inputs, givenTensors(scene)) ? given.output : undefined;
  }

  /** An output that was given for this scene, but for other inputs. */
  setAside(scene: Scene): Output | undefined {
    return this.given(scene) ? undefined : this.#given.get(keyOf(scene))?.output;
  }

  /** A model's output for step `k`. Its options or its operator may have changed, but not its place or its inputs. */
  held(scene: Scene, steps: readonly Step[], k: number): Output | undefined {
    return this.#allHeld(scene, steps)[k];
  }

  /** None once the scene is no longer the model's. */
  firstDiverging(scene: Scene, steps: readonly Step[]): Diverging | undefined {
    const { diverging } = this.#held.get(keyOf(scene)) ?? {};
    return diverging && this.#allHeld(scene, steps).length === steps.length ? diverging : undefined;
  }

  #allHeld(scene: Scene, steps: readonly Step[]): Held["outputs"] {
    const held = this.#held.get(keyOf(scene));
    if (!held || !same(held.inputs, givenTensors(scene))) return [];
    const changed = steps.findIndex(({ op }, i) => op !== held.steps[i]?.op);
    if (changed < 0) return held.outputs;
    return held.outputs.slice(0, steps.length === held.steps.length ? changed + 1 : changed);
  }

  /** The outputs that belong to this scene as it stands. */
  carried(scene: Scene, steps: readonly Step[]): Carried {
    const carried: Carried = {};
    const output = this.#given.get(keyOf(scene))?.output;
    if (output?.read?.value) {
      const { cells, text } = output.read.value;
      carried.given = { name: output.name, cells, text, isSetAside: !this.given(scene) };
    }
    const held = this.#allHeld(scene, steps);
    for (const [k, result] of resultNames(steps).entries()) {
      const { name = "", read } = held[k] ?? {};
      if (!read?.value) continue;
      carried.model ??= { name, results: {}, inputs: Object.fromEntries(read.value.inputs ?? []) };
      carried.model.results[result] = read.value.cells;
    }
    return carried;
  }

  /** If the scene may have been edited since, what was given is only offered. */
  restore(scene: Scene, { given, model }: Carried, isUnedited: boolean): void {
    if (given) {
      const { name, cells, text, isSetAside } = given;
      const isForItsInputs = isUnedited && !isSetAside;
      this.give(scene, { name, read: { value: { cells, text } } }, { isForItsInputs });
    }
    if (!model || !isUnedited) return;
    const { name, results, inputs } = model;
    this.hold(scene, name, new Map(Object.entries(results)), new Map(Object.entries(inputs)));
  }
}

/** Only the scene that a page starts with has no lineage. */
const STOCK: Lineage = {};
const keyOf = (scene: Scene): Lineage => lineageOf(scene) ?? STOCK;
