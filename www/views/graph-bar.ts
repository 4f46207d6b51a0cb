// The bars over the stage: the operators, what can be done to the steps, undo, the rules and the outline.

import { type TemplateResult, html, nothing } from "lit";
import { showsEveryStep } from "../layout/frame.js";
import { once } from "../forms/double-click.js";
import { type Control, type Form, type Typed, iconButton, located, select } from "../forms/form.js";
import { withStepMoved } from "../scene/edits.js";
import type { Rules } from "../scene/scene.js";
import { addStep, removeStep } from "../state/authoring.js";
import type { Store } from "../state/store.js";
import type { Context } from "./context.js";
import { OperatorTabs } from "./operator-tabs.js";
import { outline, rail } from "./outline.js";
import { Picker } from "./picker.js";

const RULES: Record<Rules, string> = {
  default: "Default rules",
  numpy: "NumPy rules",
  pytorch: "PyTorch rules",
  jax: "JAX rules",
  tensorflow: "TensorFlow rules",
  onnxruntime: "ONNX Runtime rules",
  onnx: "ONNX rules",
  popart: "PopART rules",
};

export class GraphBar {
  readonly #picker: Picker;
  readonly #tabs: OperatorTabs;

  constructor(store: Store) {
    this.#picker = new Picker(store, "Add", addStep);
    this.#tabs = new OperatorTabs(store);
  }

  /** Where editing is hidden, the outline stays if it is the only way to reach the other steps. */
  render(context: Context): TemplateResult {
    const { store } = context;
    const { frame, scene } = store;
    const [canEdit, hasTabs] = [store.shows("chain"), store.shows("operators")];
    const isCut = frame && !frame.exercise && !(frame.overview.isChain && showsEveryStep(frame));
    const hasOutline = scene.steps.length > 1 && !frame?.survey && (canEdit || isCut);
    const along = hasOutline ? rail(context) : nothing;
    const bar = html`<div class="bar chain-bar">
      ${hasTabs ? this.#tabs.render() : nothing} ${along}
      ${canEdit ? this.#tools(context) : nothing}
    </div>`;
    return html`${canEdit || hasTabs || along !== nothing ? bar : nothing}
    ${hasOutline ? outline(context) : nothing}`;
  }

  /** Undo appears once there is something to undo, and the rules once they matter. */
  #tools({ store, form }: Context): TemplateResult {
    const [{ canUndo, canRedo }, { rules = "default", steps }] = [store.history, store.scene];
    const travel = html`${iconButton("↶", "Undo", () => store.travel("undo"), canUndo)}
    ${iconButton("↷", "Redo", () => store.travel("redo"), canRedo)}`;
    const hasRules =
      rules !== "default" ||
      store.panel === "compare" ||
      form.isCurated ||
      store.view.spotlight === "rules" ||
      store.problem?.path === "opset";
    return html`<div class="tools steps">
        ${store.isCoded || store.frame?.survey ? nothing : html`${this.#picker.render("+ step")}${steps.length > 1 ? stepButtons(store) : nothing}`}
      </div>
      <div class="tools">
        ${canUndo || canRedo ? travel : nothing} ${hasRules ? rulesFields(form) : nothing}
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
  return html`${moves}${iconButton(
    "×",
    "Remove step",
    once(() => removeStep(store, at)),
  )}`;
}

function rulesFields(form: Form): TemplateResult {
  const { store } = form;
  const { rules = store.frame?.listing?.rules ?? "default", opset } = store.scene;
  const setRules = (chosen: Rules): void => store.edit((scene) => ({ ...scene, rules: chosen }));
  const setOpset = (value: Typed | undefined): void =>
    store.edit((scene) => ({ ...scene, opset: value }), { group: "opset" });
  const opsetField = (): TemplateResult =>
    html`<label class="inline opset"
        >opset${form.optional({ path: "opset", label: "opset", value: opset, placeholder: "21", set: setOpset })}</label
      >${form.error("opset")}`;
  return html`${located("rules", select("Rules", RULES, rules, setRules))}
  ${rules === "onnx" || rules === "onnxruntime" || store.problem?.path === "opset" ? opsetField() : nothing}`;
}
