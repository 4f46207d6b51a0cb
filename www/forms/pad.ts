import { type TemplateResult, html, nothing } from "lit";
import { usualOption } from "../scene/operators.js";
import type { PadMode } from "../scene/scene.js";
import { checkbox, select } from "./form.js";
import { type Fields, type StepForm, headings, inPlace } from "./step-form.js";

const MEANINGS: Record<PadMode, string> = {
  constant: "Fills the border with one value.",
  edge: "Repeats the outermost cell.",
  reflect: "Mirrors about the outermost cell.",
  symmetric: "Mirrors, and repeats the outermost cell.",
  wrap: "Goes on from the other side.",
};
const MODES = Object.keys(MEANINGS) as PadMode[];

export function padForm({ form, step, path, axes, set }: StepForm<"pad">): Fields {
  const mode = step.mode ?? (usualOption(step, "mode") as PadMode);
  const amounts = step.pads.map((pair, axis) => {
    const side = (name: string, end: 0 | 1): TemplateResult =>
      form.number({
        path: `${path}.pads[${axis}][${end}]`,
        label: `${axes[axis]} ${name}`,
        value: pair[end],
        set: (amount) =>
          set(
            { pads: step.pads.with(axis, end ? [pair[0], amount] : [amount, pair[1]]) },
            `${axis} ${name}`,
          ),
      });
    return form.row(
      axes[axis] ?? "",
      [`${path}.pads[${axis}]`],
      side("before", 0),
      side("after", 1),
    );
  });
  const value = form.optional({
    path: `${path}.value`,
    label: "pad value",
    value: step.value,
    placeholder: usualOption(step, "value"),
    set: (typed) => set({ value: typed }, "value"),
  });
  // Only constant mode shows the value, so one that is refused must not outlast it.
  const isValueRefused = form.store.problem?.path === `${path}.value`;
  const setMode = (chosen: PadMode): void =>
    set({ mode: chosen, ...(isValueRefused && { value: undefined }) });
  const flipped = (step.flips ?? []).map((axis) => (Number(axis) + axes.length) % axes.length);
  const flip = (axis: number, on: boolean): void =>
    set({ flips: on ? [...flipped, axis] : flipped.filter((other) => other !== axis) });
  return {
    usual: html`${form.row("mode", [`${path}.mode`], select("mode", MODES, mode, setMode))}
      <p class="hint">${MEANINGS[mode]}</p>
      ${amounts.length ? headings("before", "after") : nothing} ${amounts}
      ${mode === "constant" || isValueRefused ? form.row("value", [`${path}.value`], value) : nothing}`,
    rare: html`${inPlace(path, step.inPlace, set)}
    ${axes.map((name, axis) => checkbox(`flip ${name}`, flipped.includes(axis), (on) => flip(axis, on)))}`,
  };
}
