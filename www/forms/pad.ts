import { type TemplateResult, html, nothing } from "lit";
import type { PadMode } from "../scene/scene.js";
import { checkbox, select } from "./form.js";
import { type StepForm, headings, inPlace } from "./step-form.js";

const MODES: PadMode[] = ["constant", "edge", "reflect", "symmetric", "wrap"];

export function padForm({ form, step, path, axes, set }: StepForm<"pad">): TemplateResult {
  const mode = step.mode ?? "constant";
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
    placeholder: "0",
    set: (typed) => set({ value: typed }, "value"),
  });
  // Only constant mode shows the value, so one that is refused must not outlast it.
  const isValueRefused = form.store.problem?.path === `${path}.value`;
  const setMode = (chosen: PadMode): void =>
    set({ mode: chosen, ...(isValueRefused && { value: undefined }) });
  const flipped = (step.flips ?? []).map((axis) => (Number(axis) + axes.length) % axes.length);
  const flip = (axis: number, on: boolean): void =>
    set({ flips: on ? [...flipped, axis] : flipped.filter((other) => other !== axis) });
  return html` ${form.row("mode", [`${path}.mode`], select("mode", MODES, mode, setMode))}
    ${amounts.length ? headings("before", "after") : nothing} ${amounts}
    ${mode === "constant" || isValueRefused ? form.row("value", [`${path}.value`], value) : nothing}
    <div class="pair">
      ${inPlace(path, step.inPlace, set)}
      <details ?open=${flipped.length > 0}>
        <summary>flips</summary>
        ${axes.map((name, axis) => checkbox(`flip ${name}`, flipped.includes(axis), (on) => flip(axis, on)))}
      </details>
    </div>`;
}
