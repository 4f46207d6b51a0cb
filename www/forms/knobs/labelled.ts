// The sliders that `view.knobs` asks for. The code is their numbers' only home.

import { html, nothing } from "lit";
import type { Knob } from "../../scene/view.js";
import type { Store } from "../../state/store.js";
import type { Control } from "../form.js";
import { type Literal, literalNamed } from "../../scene/literals.js";
import { slider, turnTo } from "./slider.js";
import { Stops } from "./stops.js";

export class Knobs {
  /** By a knob's settings. They stay while its number is among them, or the thumb would jump as it moved. */
  readonly #stops = new Map<string, Stops>();

  render(store: Store): Control {
    const knobs = store.view.knobs.map((knob) =>
      typeof knob === "string" ? { variable: knob } : knob,
    );
    const rows = knobs.flatMap((knob) => {
      const literal = literalNamed(store.scene.code ?? "", knob.variable);
      return literal ? [this.#row(store, knob, literal)] : [];
    });
    if (rows.length === 0 || store.frame?.exercise) return nothing;
    return html`<div class="knobs" role="group" aria-label="Knobs">${rows}</div>`;
  }

  #stopsOf(knob: Knob, literal: Literal): Stops {
    const key = JSON.stringify(knob);
    const kept = this.#stops.get(key);
    const fits = kept?.text(kept.indexOf(literal.value)) === literal.text;
    const stops = kept && fits ? kept : new Stops(literal, knob);
    this.#stops.set(key, stops);
    return stops;
  }

  #row(store: Store, knob: Knob, literal: Literal): Control {
    const [{ variable, label = variable }, stops] = [knob, this.#stopsOf(knob, literal)];
    const move = (index: number): void => {
      // The code may have changed since it was drawn.
      const { code = "" } = store.scene;
      const now = literalNamed(code, variable);
      if (!now) return;
      turnTo(store, code.slice(0, now.from) + stops.text(index) + code.slice(now.to));
      store.redraw();
    };
    const turning = { begin: () => store.endTyping(), move };
    return html`<label class="knob" data-path="view.knobs.${variable}">
      <b>${label}</b>${slider(label, stops, stops.indexOf(literal.value), turning)}
      <span aria-hidden="true">${literal.text}</span>
    </label>`;
  }
}
