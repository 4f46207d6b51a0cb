import type { TemplateResult } from "lit";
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
