// The options of the step on show.

import { type TemplateResult, html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { operatorOf } from "../scene/operators.js";
import { type OpName, type Step, range } from "../scene/scene.js";
import { dropoutForm } from "./dropout.js";
import type { Control, Form } from "./form.js";
import { oneHotForm } from "./one-hot.js";
import { padForm } from "./pad.js";
import { sliceForm } from "./slice.js";
import { softmaxForm } from "./softmax.js";
import type { StepForm } from "./step-form.js";
import { subsampleForm } from "./subsample.js";

const FORMS: { [Op in OpName]: (given: StepForm<Op>) => TemplateResult } = {
  pad: padForm,
  slice: sliceForm,
  subsample: subsampleForm,
  one_hot: oneHotForm,
  dropout: dropoutForm,
  softmax: softmaxForm,
};

export function stepSection(form: Form): Control {
  const { store } = form;
  const { step: i, axisNames } = store.view;
  const step = store.scene.steps[i];
  if (!step) return nothing;
  const path = `steps[${i}]`;
  // Counted from the scene as typed, since the frame may be of an older one.
  const added = store.scene.steps.slice(0, i).filter(({ op }) => op === "one_hot").length;
  const [rank, hasInputAxes] = [store.scene.input.shape.length + added, added === 0];
  const axes = range(rank).map((axis) => (hasInputAxes && axisNames[axis]) || `axis ${axis}`);
  const set = (changes: object, key?: string): void =>
    store.edit(
      (scene) => ({ ...scene, steps: scene.steps.with(i, { ...step, ...changes } as Step) }),
      { group: key && `${path} ${key}`, refitFrom: i + 1 },
    );
  const fields = (FORMS[step.op] as (given: StepForm<OpName>) => TemplateResult)({
    form,
    step,
    path,
    axes,
    set,
  });
  return html`<section class="step" aria-label="Options">
    <h2>${operatorOf(step).title}</h2>
    ${keyed(path, fields)}${form.error(path)}
  </section>`;
}
