// The outputs from elsewhere that a playground has been given, as they apply to the scene on show.

import type { KnownInput } from "../engine/compare.js";
import { lineageOf } from "../scene/lineage.js";
import type { TensorSpec } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { type Carried, type Diverging, type Output, Outputs } from "./outputs.js";

/** This much of a file shows how its numbers are written. */
const SAMPLED_BYTES = 1 << 16;

/** The file formats that keep every bit of their cells. */
const BINARY = /\.(npy|npz|safetensors|pb|png|jpe?g)$/i;

export class Observed {
  /** Counts the changes to the outputs. */
  revision = 0;
  readonly #store: Store;
  readonly #outputs = new Outputs();
  /** Outputs for the scene that is still being opened. */
  #awaited: { carried: Carried; isUnedited: boolean } | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Takes a model's outputs, by the names of the results of the scene that has just been put on the stage. */
  hold(
    title: string,
    results: Map<string, TensorSpec>,
    inputs: Map<string, KnownInput>,
    diverging?: Diverging,
  ): void {
    this.#outputs.hold(this.#store.scene, title, results, inputs, diverging);
    this.revision++;
  }

  get firstDiverging(): Diverging | undefined {
    const { validScene, frame } = this.#store;
    return frame && this.#outputs.firstDiverging(validScene, frame.steps);
  }

  /** Takes outputs for the first scene that is opened. */
  restore(carried: Carried, { isUnedited = true } = {}): void {
    this.#awaited = { carried, isUnedited };
  }

  /** None until the scene is on show with its outputs. */
  get carried(): Carried | undefined {
    const { validScene, frame } = this.#store;
    if (this.#awaited || !frame) return undefined;
    return this.#outputs.carried(validScene, frame.steps);
  }

  /** Call before each draw. */
  update(): void {
    const { validScene, frame } = this.#store;
    if (!this.#awaited || !frame || !lineageOf(validScene)) return;
    const { carried, isUnedited } = this.#awaited;
    // A scene of code does not hold its steps.
    this.#outputs.restore({ ...validScene, steps: frame.steps }, carried, isUnedited);
    this.#awaited = undefined;
  }

  /** The output that is in use, unless it is typed. */
  get source(): Output | undefined {
    const { validScene, frame } = this.#store;
    if (this.#store.view.observed || !frame) return undefined;
    return (
      this.#outputs.given(validScene) ??
      this.#outputs.held(validScene, frame.steps, frame.view.step)
    );
  }

  /** An output that was given for this scene, but for other inputs. */
  get setAside(): Output | undefined {
    const { view, validScene } = this.#store;
    return view.observed ? undefined : this.#outputs.setAside(validScene);
  }

  /** Typed text takes the place of any file. */
  type(text: string): void {
    this.#outputs.forgetGiven(this.#store.validScene);
    this.revision++;
    this.#store.look({ observed: text });
  }

  use(output: Output): void {
    this.revision++;
    this.#outputs.give(this.#store.validScene, output);
    this.#store.look({ observed: "" });
  }

  async take(file: File, readFile: NonNullable<Context["readFile"]>): Promise<void> {
    const output: Output = { name: file.name };
    this.use(output);
    const read = await readFile(file);
    const text =
      read?.value && !BINARY.test(file.name)
        ? await file.slice(0, SAMPLED_BYTES).text()
        : undefined;
    output.read = read?.value ? { value: { cells: read.value, text } } : read;
    this.revision++;
    this.#store.redraw();
  }
}
