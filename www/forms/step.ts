// The options of the step on show.

import { type TemplateResult, html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { type CoreName, isCore } from "../scene/core-operators.js";
import { allNames, inputNamed, mainOperand, resultName, resultNames } from "../scene/graph.js";
import { operatorOf } from "../scene/operators.js";
import { type Step, range } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import { describedForm } from "./described.js";
import { dropoutForm } from "./dropout.js";
import type { Control, Form } from "./form.js";
import type { NameField } from "./name.js";
import { oneHotForm } from "./one-hot.js";
import { operandFields } from "./operands.js";
import { padForm } from "./pad.js";
import { sliceForm } from "./slice.js";
import { softmaxForm } from "./softmax.js";
import type { StepForm } from "./step-form.js";
import { subsampleForm } from "./subsample.js";

const FORMS: { [Op in CoreName]: (given: StepForm<Op>) => TemplateResult } = {
  pad: padForm,
  slice: sliceForm,
  subsample: subsampleForm,
  one_hot: oneHotForm,
  dropout: dropoutForm,
  softmax: softmaxForm,
};

/** Counted from the scene as typed where that can be done, since the frame may be of an older one. */
function rankOf(store: Store, name: string, before: number): number {
  const { scene } = store;
  const at = resultNames(scene.steps).slice(0, before).indexOf(name);
  const op = scene.steps[at]?.op;
  if (op && isCore(op)) return rankOf(store, mainOperand(scene, at), at) + Number(op === "one_hot");
  return (inputNamed(scene, name) ?? store.tensor(name))?.shape.length ?? 0;
}

function axesOf(store: Store, at: number): string[] {
  const input = mainOperand(store.scene, at);
  const ofX = (axis: number): number =>
    input === "x" ? axis : (store.tensor(input)?.axes[axis] ?? -1);
  return range(rankOf(store, input, at)).map(
    (axis) => store.view.axisNames[ofX(axis)] || `axis ${axis}`,
  );
}

export function stepSection(form: Form, name: NameField): Control {
  const { store } = form;
  const { step: i } = store.view;
  const step = store.scene.steps[i];
  if (!step) return nothing;
  const path = `steps[${i}]`;
  const set = (changes: object, key?: string): void =>
    store.edit(
      (scene) => ({ ...scene, steps: scene.steps.with(i, { ...step, ...changes } as Step) }),
      { group: key && `${path} ${key}`, refitFrom: i + 1 },
    );
  const fieldsOf = (isCore(step.op) ? FORMS[step.op] : describedForm) as typeof describedForm;
  const { title, arity } = operatorOf(step);
  // One step on x alone has nothing to wire, and a lesson that hides the outline wants no wiring.
  const isWired = store.shows("chain") && (arity.most > 1 || allNames(store.scene).length > 2);
  return html`<section class="step" aria-label="Options">
    <h2>${title}</h2>
    ${isWired ? keyed(path, operandFields(form, i)) : nothing}
    ${keyed(path, fieldsOf({ form, step, path, axes: axesOf(store, i), set }))}
    ${isWired ? name.render("result name", resultName(store.scene.steps, i)) : nothing}
    ${form.error(path)}
  </section>`;
}
