import type { Outcome } from "../engine/protocol.js";
import type { Figure, Look } from "../figure/figure.js";
import type { Lights } from "../figure/lights.js";
import type { Form } from "../forms/form.js";
import type { Player } from "../lessons/player.js";
import type { TensorSpec } from "../scene/scene.js";
import type { Pointer } from "../state/pointer.js";
import type { Stepper } from "../state/stepper.js";
import type { Store } from "../state/store.js";
import type { Sweep } from "../state/sweep.js";

/** A run, as the rest of the page sees it. */
export interface Time {
  readonly isRunning: boolean;
  /** Its curves, if the program has several iterations. */
  figure(look: Look): Figure | undefined;
  /** Resolves once every picture is of the iteration on show. */
  drawn(): Promise<void>;
}

/** What every part of a playground is drawn from. */
export interface Context {
  store: Store;
  form: Form;
  stepper: Stepper;
  pointer: Pointer;
  sweep: Sweep;
  time: Time;
  look: Look;
  /** The screen's pixels to one of the playground's. */
  pixelRatio: number;
  player: Player;
  /** None if the scene has no map. */
  mapFigure(): Figure | undefined;
  /** Each of these fetches its panel, and gives nothing until the worker has answered that. */
  depthFigure(): Figure | undefined;
  learningFigure(): Figure | undefined;
  updateFigure(): Figure | undefined;
  devicesFigure(lights: Lights): Figure | undefined;
  /** Only the full page carries the module that reads files. */
  readFile?: (file: File) => Promise<Outcome<TensorSpec> | undefined>;
}
