// The bar over the stage: moving about on the left, and on the right the edits, undo and the rules.

import { type TemplateResult, html, nothing } from "lit";
import { once } from "../forms/double-click.js";
import {
  type Control,
  type Form,
  type Typed,
  closeMenu,
  iconButton,
  located,
  select,
} from "../forms/form.js";
import { TrainMenu } from "../forms/train.js";
import { showsEveryStep } from "../layout/frame.js";
import { withStepMoved } from "../scene/edits.js";
import type { Rules } from "../scene/scene.js";
import { addStep, removeStep } from "../state/authoring.js";
import type { Store } from "../state/store.js";
import type { Context } from "./context.js";
import { OperatorTabs } from "./operator-tabs.js";
import { Picker } from "./picker.js";
import { whereabouts } from "./whereabouts.js";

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
  readonly #train: TrainMenu;

  constructor(store: Store) {
    this.#picker = new Picker(store, "Add", addStep);
    this.#tabs = new OperatorTabs(store);
    this.#train = new TrainMenu(store);
  }

  render(context: Context): Control {
    const { store } = context;
    const { frame, network, hidesControls } = store;
    const [canEdit, hasTabs] = [store.shows("chain"), store.shows("operators")];
    const isCut = frame && !(frame.overview.isChain && showsEveryStep(frame));
    // A small graph's band leads to every step, so without editing the stage can have this room.
    const isBandEnough = store.shows("map") && !store.isNetwork && store.view.level === 0;
    const moves =
      network &&
      network.steps.length > 1 &&
      ((canEdit && !hidesControls) || (isCut && !isBandEnough))
        ? whereabouts(context, network)
        : nothing;
    if (!canEdit && !hasTabs && moves === nothing) return nothing;
    if (hidesControls && moves === nothing) return nothing;
    // Tabs look like a way to move about, so they are only for choosing a lone step's operator.
    const isLone = !store.isCoded && store.scene.steps.length < 2;
    const edits = html`<div
      class="tools steps ${isLone ? "" : "editing"}"
      role="group"
      aria-label="Edit"
    >
      ${canEdit && !store.isCoded && !frame?.survey ? html`${this.#picker.render("+ step")}${isLone ? nothing : stepMenu(store)}` : nothing}
      ${hasTabs && !isLone ? this.#tabs.render(false) : nothing}
      ${canEdit && hasTabs ? this.#train.render() : nothing}
    </div>`;
    const hasEdits = !hidesControls && ((hasTabs && !isLone) || (canEdit && !store.isCoded));
    return html`<div class="bar chain-bar">
      ${hasTabs && isLone ? this.#tabs.render(true) : nothing} ${moves}
      ${hasEdits ? edits : nothing} ${canEdit && !hidesControls ? this.#tools(context) : nothing}
    </div>`;
  }

  /** Undo appears once there is something to undo, and the rules once they matter. */
  #tools({ store, form }: Context): TemplateResult {
    const [{ canUndo, canRedo }, { rules = "default" }] = [store.history, store.scene];
    const travel = html`${iconButton("↶", "Undo", () => store.travel("undo"), canUndo)}
    ${iconButton("↷", "Redo", () => store.travel("redo"), canRedo)}`;
    const hasRules =
      rules !== "default" ||
      store.panel === "compare" ||
      form.isCurated ||
      store.view.spotlight === "rules" ||
      store.problem?.path === "opset";
    return html`<div class="tools">
      ${canUndo || canRedo ? travel : nothing} ${hasRules ? rulesFields(form) : nothing}
    </div>`;
  }
}

function stepMenu(store: Store): Control {
  const [{ length }, at] = [store.scene.steps, store.view.step];
  const item = (text: string, edit: () => void, isEnabled = true): TemplateResult => {
    const choose = (event: Event): void => {
      closeMenu(event);
      edit();
    };
    return html`<button aria-disabled=${!isEnabled} @click=${isEnabled ? once(choose) : nothing}>
      ${text}
    </button>`;
  };
  const mover = (text: string, to: number): TemplateResult =>
    item(
      text,
      () => store.edit((scene) => withStepMoved(scene, at, to), { refitFrom: Math.min(at, to) }),
      to >= 0 && to < length,
    );
  return html`<details class="menu items step-menu">
    <summary>Move or remove</summary>
    <div>
      ${mover("Move step earlier", at - 1)}${mover("Move step later", at + 1)}${item("Remove step", () => removeStep(store, at))}
    </div>
  </details>`;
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
