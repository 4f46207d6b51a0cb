import { html } from "lit";
import { usualOption } from "../scene/operators.js";
import type { Bound } from "../scene/scene.js";
import { type Fields, type StepForm, headings, inPlace } from "./step-form.js";

/** One axis as Python writes it, where anything may be left out. */
interface Part {
  start?: Bound;
  end?: Bound;
  step?: Bound;
}

/** A scene has no blank bound, so an omitted one is written as the far side of the axis. */
const farSides = (step: Bound | undefined): [string, string] =>
  Number(step) < 0 ? ["inf", "-inf"] : ["-inf", "inf"];

export function sliceForm({ form, step, path, axes, set }: StepForm<"slice">): Fields {
  const usualStep = Number(usualOption(step, "steps"));
  const listed = step.starts.map(
    (_, i) => (Number(step.axes?.[i] ?? i) + axes.length) % axes.length,
  );
  const parts = axes.map((_, axis): Part => {
    const i = listed.indexOf(axis);
    const [first, last] = farSides(step.steps?.[i]);
    const [start, end] = [step.starts[i], step.ends[i]];
    return {
      start: start === first ? undefined : start,
      end: end === last ? undefined : end,
      step: step.steps?.[i],
    };
  });
  const write = (all: Part[], key: string): void =>
    set(
      {
        starts: all.map((part) => part.start ?? farSides(part.step)[0]),
        ends: all.map((part) => part.end ?? farSides(part.step)[1]),
        steps: all.map((part) => part.step ?? usualStep),
        axes: undefined,
      },
      key,
    );
  const rows = parts.map((part, axis) => {
    const pathOf = (key: keyof Part): string => `${path}.${key}s[${axis}]`;
    const common = (key: keyof Part) => ({
      path: pathOf(key),
      label: `${axes[axis]} ${key}`,
      set: (value: Bound | undefined) =>
        write(parts.with(axis, { ...part, [key]: value }), `${axis} ${key}`),
    });
    return form.row(
      axes[axis] ?? "",
      [pathOf("start"), pathOf("end"), pathOf("step")],
      form.optional({ ...common("start"), value: part.start, placeholder: "first" }),
      form.optional({ ...common("end"), value: part.end, placeholder: "last" }),
      form.number({ ...common("step"), value: part.step ?? usualStep }),
    );
  });
  return {
    usual: html`${headings("start", "end", "step")}${rows}`,
    rare: inPlace(path, step.inPlace, set),
  };
}
