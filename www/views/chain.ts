// The operator tabs, and the chain of steps with undo and the choice of rules.

import { type TemplateResult, html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { type Form, type Typed, choices, iconButton, located, select } from "../forms/form.js";
import { once } from "../forms/double-click.js";
import { withOperator, withStepMoved, withSteps } from "../scene/edits.js";
import { OPERATORS, OP_NAMES, operatorOf } from "../scene/operators.js";
import type { OpName, Rules, Step } from "../scene/scene.js";
import type { Store } from "../state/store.js";

const RULES: Record<Rules, string> = {
  default: "Default rules",
  numpy: "NumPy rules",
  pytorch: "PyTorch rules",
  jax: "JAX rules",
  onnxruntime: "ONNX Runtime rules",
  onnx: "ONNX rules",
  popart: "PopART rules",
};

export function operatorTabs(store: Store): TemplateResult {
  const { step } = store.view;
  const current = store.scene.steps[step]?.op;
  const choose = (op: OpName): void => {
    if (op !== current)
      store.edit((scene) => withOperator(scene, op, step, store.valueAt(step)?.shape ?? []), {
        refitFrom: step,
      });
  };
  return choices(
    "Operator",
    Object.fromEntries(OP_NAMES.map((op) => [op, OPERATORS[op].title])),
    current,
    choose,
  );
}

export function chainBar(form: Form): TemplateResult {
  const { store } = form;
  const { steps, rules, opset } = store.scene;
  const setOpset = (value: Typed | undefined): void =>
    store.edit((scene) => ({ ...scene, opset: value }), { group: "opset" });
  const opsetField = (): TemplateResult =>
    html`<label class="inline opset"
        >opset${form.optional({ path: "opset", label: "opset", value: opset, placeholder: "21", set: setOpset })}</label
      >${form.error("opset")}`;
  const add = (op: OpName, { target }: Event): void => {
    const menu = (target as Element).closest("details");
    menu?.removeAttribute("open");
    menu?.querySelector("summary")?.focus();
    const step = OPERATORS[op].start(store.valueAt(Infinity)?.shape ?? []);
    store.edit((scene) => withSteps(scene, [...scene.steps, step], scene.steps.length), {
      refitFrom: steps.length,
    });
  };
  const keyOf = (_: Step, i: number): unknown => (i === store.view.step ? "current" : i);
  return html`<div class="chain" role="group" aria-label="Chain of steps">
      <span class="chip">x <small>${store.valueAt(0)?.caption}</small></span>
      ${repeat(steps, keyOf, (step, i) => link(store, step, i))}
      <details class="menu">
        <summary>+ step</summary>
        <div>
          ${OP_NAMES.map((op) => html`<button aria-label="Add ${OPERATORS[op].title}" @click=${(event: Event) => add(op, event)}>${OPERATORS[op].title}</button>`)}
        </div>
      </details>
    </div>
    <div class="tools">
      ${iconButton("↶", "Undo", () => store.travel("undo"), store.history.canUndo)}
      ${iconButton("↷", "Redo", () => store.travel("redo"), store.history.canRedo)}
      ${located(
        "rules",
        select("Rules", RULES, rules ?? "default", (chosen) =>
          store.edit((scene) => ({ ...scene, rules: chosen })),
        ),
      )}
      ${rules?.startsWith("onnx") || store.problem?.path === "opset" ? opsetField() : nothing}
    </div>`;
}

function link(store: Store, step: Step, i: number): TemplateResult {
  const { length } = store.scene.steps;
  const isCurrent = i === store.view.step;
  const move = (to: number): void =>
    store.edit((scene) => withStepMoved(scene, i, to), { refitFrom: Math.min(i, to) });
  const remove = (event: Event): void => {
    (event.target as Element).closest(".chain")?.querySelector("summary")?.focus();
    store.edit((scene) => withSteps(scene, scene.steps.toSpliced(i, 1), Math.min(i, length - 2)), {
      refitFrom: i,
    });
  };
  const moves = html`${iconButton(
    "‹",
    "Move step earlier",
    once(() => move(i - 1)),
    i > 0,
  )}${iconButton(
    "›",
    "Move step later",
    once(() => move(i + 1)),
    i < length - 1,
  )}`;
  const { title } = operatorOf(step);
  return html`<span class="link ${store.problem?.path.startsWith(`steps[${i}]`) ? "wrong" : ""}">
    <button
      aria-pressed=${isCurrent}
      aria-label="Step ${i + 1}: ${title}"
      @click=${() => store.look({ step: i, action: 0 })}
    >
      ${title}
    </button>
    ${isCurrent && length > 1 ? moves : nothing}${isCurrent ? iconButton("×", "Remove step", once(remove)) : nothing}
  </span>`;
}
