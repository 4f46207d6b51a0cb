// Points a step at the tensors that it reads.

import { type TemplateResult, html, nothing } from "lit";
import {
  allNames,
  inputNames,
  mainOperand,
  operandsOf,
  resultName,
  resultNames,
} from "../scene/graph.js";
import { operatorOf } from "../scene/operators.js";
import { MAX_CHOICES } from "../scene/overview.js";
import type { Scalar, Scene, Step } from "../scene/scene.js";
import { placedTitle } from "../scene/titles.js";
import { addInput } from "../state/authoring.js";
import { type Form, iconButton, select } from "./form.js";

/** No tensor's name has a space in it. */
const [A_NUMBER, A_NEW_INPUT] = ["a number", "a new input"];

export function operandFields(form: Form, at: number): TemplateResult {
  const { store } = form;
  const { scene } = store;
  const step = scene.steps[at] as Step;
  const [{ operands: roles, arity }, operands] = [operatorOf(step), operandsOf(scene.steps, at)];
  const results = resultNames(scene.steps).slice(Math.max(0, at - MAX_CHOICES), at);
  const earlier = [...inputNames(scene).slice(0, MAX_CHOICES), ...results];
  const reading = (now: Scene, inputs: readonly Scalar[]): Scene => ({
    ...now,
    steps: now.steps.with(at, { ...(now.steps[at] ?? step), inputs }),
  });
  const set = (inputs: readonly Scalar[], group?: string): void =>
    store.edit((now) => reading(now, inputs), { group, refitFrom: at });

  const titleOf = (name: string): string => {
    const info = store.tensor(name);
    return info ? placedTitle(info) : name;
  };
  const next = roles[operands.length];
  const field = (operand: Scalar, slot: number): TemplateResult => {
    const path = `steps[${at}].inputs[${slot}]`;
    const role = roles[slot] ?? `input ${slot + 1}`;
    const isNumber = arity.numbers && !allNames(scene).includes(String(operand));
    const chosen = isNumber ? A_NUMBER : String(operand);
    const choose = (choice: string): void => {
      if (choice !== A_NEW_INPUT) return set(operands.with(slot, choice === A_NUMBER ? 2 : choice));
      const like = store.tensor(operand) ?? store.tensor(mainOperand(scene, at));
      addInput(store, like?.shape ?? [], (now, name) => reading(now, operands.with(slot, name)));
    };
    const options = new Set([
      ...earlier,
      chosen,
      ...(arity.numbers ? [A_NUMBER] : []),
      A_NEW_INPUT,
    ]);
    const number = (): TemplateResult =>
      form.number({
        path,
        label: `${role} number`,
        value: operand,
        set: (value) => set(operands.with(slot, value), path),
      });
    const remove = (): void => set(operands.toSpliced(slot, 1));
    return form.row(
      role,
      [path],
      select(
        `operand ${role}`,
        Object.fromEntries([...options].map((own) => [own, titleOf(own)])),
        chosen,
        choose,
      ),
      isNumber ? number() : nothing,
      operands.length > arity.least
        ? iconButton("×", `Remove operand ${slot + 1}`, remove)
        : nothing,
    );
  };
  const add = (): void => {
    if (next !== "bias") return set([...operands, mainOperand(scene, at)]);
    const { sliding } = store.frame?.overview.steps[at] ?? {};
    const isSpatial = (axis: number): boolean =>
      !!sliding?.axes.some((along) => along.axis === axis);
    const channels = store
      .tensor(resultName(scene.steps, at))
      ?.shape.findLast((_, axis) => !isSpatial(axis));
    // A kernel with no axes of channels treats a photograph's colours alike, and so does its bias.
    const isFlat = store.tensor(operands[1])?.shape.length === sliding?.axes.length;
    addInput(store, [isFlat ? 1 : (channels ?? 1)], (now, name) =>
      reading(now, [...operands, name]),
    );
  };
  return html`${operands.map(field)}
  ${operands.length < arity.most ? html`<button @click=${add}>Add ${next === "bias" ? "a bias" : "an operand"}</button>` : nothing}`;
}
