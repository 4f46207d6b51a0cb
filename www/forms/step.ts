// The options of the step on show.

import { html, nothing } from "lit";
import { axesOf as namedAxes } from "../layout/axes.js";
import { axisNamesOf } from "../scene/view.js";
import { keyed } from "lit/directives/keyed.js";
import { allNames, inputNamed, mainOperand, resultName, resultNames } from "../scene/graph.js";
import { operatorOf } from "../scene/operators.js";
import { type OpName, type Step, range } from "../scene/scene.js";
import { removeStep } from "../state/authoring.js";
import type { Store } from "../state/store.js";
import { describedForm } from "./described.js";
import { dropoutForm } from "./dropout.js";
import { once } from "./double-click.js";
import { type Control, type Form, sentence } from "./form.js";
import { axisFields } from "./axes.js";
import type { NameField } from "./name.js";
import { oneHotForm } from "./one-hot.js";
import { operandFields } from "./operands.js";
import { padForm } from "./pad.js";
import { sliceForm } from "./slice.js";
import { softmaxForm } from "./softmax.js";
import type { Fields, StepForm } from "./step-form.js";
import { subsampleForm } from "./subsample.js";

const FORMS: { [Op in OpName]?: (given: StepForm<Op>) => Fields } = {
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
  const step = scene.steps[at];
  const added = step && operatorOf(step).addedAxes;
  if (added !== undefined && !store.isCoded)
    return rankOf(store, mainOperand(scene, at), at) + added;
  return (
    ((store.isCoded ? undefined : inputNamed(scene, name)) ?? store.tensor(name))?.shape.length ?? 0
  );
}

function axesOf(store: Store, at: number): string[] {
  const input = mainOperand(store.scene, at);
  const [info, overview] = [store.tensor(input), store.frame?.overview];
  const carried = info && overview ? namedAxes(info, overview, store.view) : [];
  return range(rankOf(store, input, at)).map(
    (axis) => axisNamesOf(store.view, input)[axis] || carried[axis]?.name || `axis ${axis}`,
  );
}

/** On a phone the whole of it is folded, so that the picture comes first. */
export function stepSection(form: Form, name: NameField, isFolded: boolean): Control {
  const { store } = form;
  const { step: i } = store.view;
  const step = store.scene.steps[i];
  if (!step) return nothing;
  if (store.frame?.listing?.isWholeCall[i] === false) {
    return html`<p class="hint">
      This ${operatorOf(step).title.toLowerCase()} is one of several steps that a call becomes.
      Change it in the code.
    </p>`;
  }
  const path = `steps[${i}]`;
  // The form may not have been drawn again since the last edit, so `step` can be behind.
  const set = (changes: object, key?: string): void =>
    store.edit(
      (scene) => ({
        ...scene,
        steps: scene.steps.with(i, { ...(store.scene.steps[i] ?? step), ...changes } as Step),
      }),
      { group: key && `${path} ${key}`, refitFrom: i + 1 },
    );
  const fieldsOf = (FORMS[step.op] ?? describedForm) as typeof describedForm;
  const { title, summary, arity } = operatorOf(step);
  const {
    usual,
    rare,
    rareKeys = ["inPlace", "flips"],
  } = fieldsOf({ form, step, path, axes: axesOf(store, i), set });
  const [canWire, result] = [
    store.shows("chain") && !store.isCoded,
    resultName(store.scene.steps, i),
  ];
  // One step on x alone has nothing to wire.
  const hasOperands = canWire && (arity.most > 1 || allNames(store.scene).length > 2);
  const remove = html`<button @click=${once(() => removeStep(store, i))}>Remove step</button>`;
  const ofResult = html`${name.render("result name", result)}${axisFields(form, result)}
  ${store.scene.steps.length === 1 ? remove : nothing}`;
  const folded = [...rareKeys, "name"];
  const isSet = rareKeys.some((key) => Object(step)[key]?.length ?? Object(step)[key]);
  const more = form.fold(
    "options",
    "More options",
    html`${keyed(path, rare)}${canWire ? ofResult : nothing}`,
    {
      paths: folded.map((key) => `${path}.${key}`),
      isNeeded: isSet,
    },
  );
  const turns = store.frame?.listing?.stepsOfCall[i] ?? 1;
  const repeats = html`<p class="hint">
    This call runs ${turns} times. A change to its own arguments applies each time.
  </p>`;
  const fields = html`${turns > 1 ? repeats : nothing}${hasOperands ? keyed(path, operandFields(form, i)) : nothing}
  ${keyed(path, usual)} ${rare || canWire ? more : nothing} ${form.error(path)}`;
  return html`<section class="step" aria-label="Options">
    ${
      isFolded
        ? form.fold("step", html`<b>${title}</b> options`, fields, { paths: [path] })
        : html`<h2>${title}</h2>
            ${form.isCurated ? nothing : html`<p class="lead">${sentence(summary)}</p>`}${fields}`
    }
  </section>`;
}
