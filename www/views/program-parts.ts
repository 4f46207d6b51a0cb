// The parts around the stage that only a program, or a scene with shapes alone, has. They are fetched on first use.

import { html, nothing } from "lit";
import type { Control } from "../forms/form.js";
import { Knobs } from "../forms/knobs/labelled.js";
import { TryOut } from "../forms/try-out.js";
import { wordsBox } from "../forms/words.js";
import type { Store } from "../state/store.js";
import type { Context } from "./context.js";
import { ModuleTable } from "./modules.js";
import { OutputPane } from "./output.js";
import { starter } from "./starter.js";
import { survey } from "./survey.js";

export class ProgramParts {
  readonly knobs = new Knobs();
  readonly output: OutputPane;
  readonly #modules = new ModuleTable();
  readonly #tryOut: TryOut;

  constructor(store: Store) {
    [this.output, this.#tryOut] = [new OutputPane(store), new TryOut(store)];
  }

  get isBusy(): boolean {
    return this.#tryOut.isBusy;
  }

  /** The boxes to type in, the sliders, and the offer to call a model that is only defined. */
  above({ store, form, time }: Context, knobs: Control): Control {
    if (store.frame?.survey) return knobs;
    return html`${wordsBox(form)} ${this.#tryOut.render(form, time.isRunning)} ${knobs}
    ${store.hasTensors ? starter(store) : nothing}`;
  }

  /** What the stage holds if there are no cells: a table of shapes, or else what the code printed. */
  inPlaceOfCells(context: Context, width: number, clash: Control): Control {
    const { survey: shapes } = context.store.frame ?? {};
    return shapes
      ? survey(context, shapes, this.#modules, clash)
      : this.output.alone(context, width);
  }

  /** The table of modules and the output, unless the stage holds them. */
  below(context: Context, width: number): Control {
    const { hasTensors, hidesControls, frame } = context.store;
    const hasModules = hasTensors && !hidesControls;
    return html`${hasModules ? this.#modules.folded(context, () => this.output.close()) : nothing}
    ${hasTensors || frame?.survey ? this.output.folded(context, width) : nothing}`;
  }
}
