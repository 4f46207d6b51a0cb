// A slider through a number's stops. One drag, or one hold of a key, is one turn.

import { type TemplateResult, html } from "lit";
import { live } from "lit/directives/live.js";
import type { Store } from "../../state/store.js";
import type { Stops } from "./stops.js";

/** Goes on with the turn that began at the last `endTyping`, so that one Undo takes it all back. */
export const turnTo = (store: Store, code: string): void =>
  store.edit((scene) => ({ ...scene, code }), { group: "knob", refitFrom: 0 });

interface Turning {
  begin(): void;
  move(index: number): void;
}

export function slider(label: string, stops: Stops, index: number, on: Turning): TemplateResult {
  // A press on the track moves the thumb before it takes the focus, which would end the edit.
  const press = ({ target }: Event): void => {
    (target as HTMLElement).focus({ preventScroll: true });
    on.begin();
  };
  // The playground would take each `change` of a held key for the end of an edit.
  return html`<input
    type="range"
    aria-label=${label}
    aria-valuetext=${stops.text(index)}
    min=${Math.min(stops.first, index)}
    max=${Math.max(stops.last, index)}
    .value=${live(String(index))}
    @pointerdown=${press}
    @keydown=${({ repeat }: KeyboardEvent) => repeat || on.begin()}
    @input=${({ target }: Event) => on.move((target as HTMLInputElement).valueAsNumber)}
    @change=${(event: Event) => event.stopPropagation()}
  />`;
}
