// The bar over the stage: the outline, what can be done to its steps, undo, and the choice of rules.

import { type TemplateResult, html, nothing } from "lit";
import { showsEveryStep } from "../layout/frame.js";
import { once } from "../forms/double-click.js";
import { type Control, type Form, type Typed, iconButton, located, select } from "../forms/form.js";
import { withStepMoved } from "../scene/edits.js";
import type { Rules } from "../scene/scene.js";
import { addStep, removeStep } from "../state/authoring.js";
import type { Store } from "../state/store.js";
import type { Context } from "./context.js";
import { outline } from "./outline.js";
import { Picker } from "./picker.js";

const RULES: Record<Rules, string> = {
  default: "Default rules",
  numpy: "NumPy rules",
  pytorch: "PyTorch rules",
  jax: "JAX rules",
  onnxruntime: "ONNX Runtime rules",
  onnx: "ONNX rules",
  popart: "PopART rules",
};

export class GraphBar {
  readonly #picker: Picker;

  constructor(store: Store) {
    this.#picker = new Picker(store, "Add", addStep);
  }

  /** Where editing is hidden, the outline stays if it is the only way to reach the other steps. */
  render(context: Context): Control {
    const { store, form } = context;
    const { frame } = store;
    const needsOutline =
      frame &&
      !frame.exercise &&
      !(frame.overview.isChain && showsEveryStep(frame)) &&
      frame.steps.length > 1;
    if (!store.shows("chain"))
      return needsOutline ? html`<div class="bar chain-bar">${outline(context)}</div>` : nothing;
    return html`<div class="bar chain-bar">
      ${outline(context)}
      <div class="tools steps">${this.#picker.render("+ step")}${stepButtons(store)}</div>
      <div class="tools">
        ${iconButton("↶", "Undo", () => store.travel("undo"), store.history.canUndo)}
        ${iconButton("↷", "Redo", () => store.travel("redo"), store.history.canRedo)}
        ${rulesFields(form)}
      </div>
    </div>`;
  }
}

function stepButtons(store: Store): Control {
  const [{ length }, at] = [store.scene.steps, store.view.step];
  const mover = (glyph: string, label: string, to: number): TemplateResult => {
    const move = (): void =>
      store.edit((scene) => withStepMoved(scene, at, to), { refitFrom: Math.min(at, to) });
    return iconButton(glyph, label, once(move), to >= 0 && to < length);
  };
  const moves = html`${mover("‹", "Move step earlier", at - 1)}${mover("›", "Move step later", at + 1)}`;
  return html`${length > 1 ? moves : nothing}${iconButton(
    "×",
    "Remove step",
    once(() => removeStep(store, at)),
    length > 0,
  )}`;
}

function rulesFields(form: Form): TemplateResult {
  const { store } = form;
  const { rules = "default", opset } = store.scene;
  const setRules = (chosen: Rules): void => store.edit((scene) => ({ ...scene, rules: chosen }));
  const setOpset = (value: Typed | undefined): void =>
    store.edit((scene) => ({ ...scene, opset: value }), { group: "opset" });
  const opsetField = (): TemplateResult =>
    html`<label class="inline opset"
        >opset${form.optional({ path: "opset", label: "opset", value: opset, placeholder: "21", set: setOpset })}</label
      >${form.error("opset")}`;
  return html`${located("rules", select("Rules", RULES, rules, setRules))}
  ${rules.startsWith("onnx") || store.problem?.path === "opset" ? opsetField() : nothing}`;
}
