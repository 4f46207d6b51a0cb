import { type TemplateResult, html } from "lit";
import { select } from "../forms/form.js";
import type { Ask } from "../scene/scene.js";
import { ASKS } from "../scene/view.js";

/** Chooses what an exercise asks for, if anything. */
export const askMenu = (
  label: string,
  ask: Ask | undefined,
  set: (ask: Ask | undefined) => void,
): TemplateResult =>
  select<Ask | "">(label, { "": "Not an exercise", ...ASKS }, ask ?? "", (chosen) =>
    set(chosen || undefined),
  );

/** The calls that a puzzle allows. Left empty it allows any, and "none" allows only operators and subscripts. */
export function callsField(
  label: string,
  calls: string[] | undefined,
  set: (calls: string[] | undefined) => void,
): TemplateResult {
  const change = ({ target }: Event): void => {
    const names = (target as HTMLInputElement).value.split(/[\s,;()]+/).filter(Boolean);
    set(names.length > 0 ? names.filter((name) => name !== "none") : undefined);
  };
  return html`<input
    type="text"
    aria-label=${label}
    placeholder="calls allowed: any"
    title="Such as sum, reshape; or none"
    .value=${calls ? calls.join(", ") || "none" : ""}
    @change=${change}
  />`;
}
