// What the pictures' parts are called, and what the pictures say in words.

import { cellName, counted, listOf, shortNumber } from "../layout/text.js";
import type { FitPicture, FitPoint, LandscapePicture, LearningAxis } from "../scene/scene.js";
import type { View } from "../scene/view.js";

export interface NamedFit extends FitPicture {
  classNames: string[];
}

export const said = (value: number): string =>
  Number.isFinite(value)
    ? shortNumber(value)
    : String(value).replace("-", "−").replace("Infinity", "∞");

/** With the words that the view has for the columns of the data and of the prediction. */
export function withNames(fit: FitPicture, { labels }: View): NamedFit {
  const wordsOf = (tensor: string): string[] | undefined =>
    (Object.hasOwn(labels, tensor) && labels[tensor]?.at(-1)) || undefined;
  const titled = (axis: LearningAxis): LearningAxis => {
    const words = axis.tensors.map(wordsOf).find((own) => own && own.length <= 3);
    return { ...axis, title: words?.[axis.column] ?? axis.title };
  };
  const words = wordsOf(fit.prediction.tensor);
  const classNames = fit.classes.map(
    ({ target }, i) =>
      (words?.length === fit.classes.length && words[i]) || `class ${said(target)}`,
  );
  return { ...fit, axes: fit.axes.map(titled), height: titled(fit.height), classNames };
}

export const scoresOf = ({ groups }: FitPicture): string[] =>
  groups.map(
    ({ title, isHeldOut, score }) => `On ${title}${isHeldOut ? ", held out" : ""}: ${score}`,
  );

const span = ({ title, range }: LearningAxis): string =>
  `${title} from ${said(range[0])} to ${said(range[1])}`;

export function fitText({ axes, classes, points }: NamedFit): string {
  const kinds = classes.length ? ["Probability curves", "Decision regions"] : ["Curve", "Heat map"];
  return `${kinds[axes.length - 1]} of the network, with ${counted(points.length, "point")} of data, over ${listOf(axes.map(span))}`;
}

export function pointText({ classNames, places }: NamedFit, point: FitPoint): string {
  const [target, answer] = classNames.length
    ? [point.class ?? NaN, point.answer].map((own) => classNames[own] ?? "no class")
    : [point.target, point.answer].map(said);
  const set = point.role === "batch" ? "the batch" : places[point.place]?.title;
  return `Row ${point.row} of ${set}, at ${point.at.map(said).join(", ")}: the target is ${target}, and the network gives ${answer}.`;
}

export const unitText = (layer: string, unit: number, values: number[]): string =>
  `${cellName("unit", [unit])} of ${layer}: from ${said(Math.min(...values))} to ${said(Math.max(...values))}`;

export function positionText({ axes, here, height, loss, gradient }: LandscapePicture): string[] {
  const slopes = gradient.map(said).join(", ");
  return [
    axes.map(({ title }, i) => `${title} = ${said(here[i] ?? NaN)}`).join(", "),
    `${height.title} ${said(loss)}, gradient ${axes.length > 1 ? `(${slopes})` : slopes}`,
  ];
}

export function landscapeText({ axes, height, path, minimum }: LandscapePicture): string {
  const at = (point: readonly number[]): string => point.slice(0, axes.length).map(said).join(", ");
  const [from, to] = [path[0], path.at(-1)];
  return [
    `${axes.length > 1 ? "Contours" : "Curve"} of ${height.title} over ${listOf(axes.map(span))}.`,
    from && to ? `The path goes from ${at(from.at)} to ${at(to.at)}.` : "",
    minimum ? `There is a minimum at ${at(minimum)}.` : "",
  ].join(" ");
}
