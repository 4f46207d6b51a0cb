// Sizes and shares as text.

import { grouped, shortNumber } from "../layout/text.js";
import type { Grain, ProfileRow, Spread } from "../scene/profile.js";
import type { Measure } from "./profile.js";

export type Idle = NonNullable<ProfileRow["idle"]>;

export const NOUNS: Record<Grain, string> = { layers: "layer", steps: "step", weights: "weight" };
export const ODDITIES = { nan: "NaN", inf: "∞", "-inf": "−∞" };

export const measureName = (grain: Grain, measure: Measure): string =>
  measure === "gradient" ? "Gradients" : grain === "weights" ? "Weights" : "Values";

/** It says 0% and 100% only when that is exact. */
export function percent([part, whole]: readonly [number, number]): string {
  const rounded = Math.round((100 * part) / whole);
  if (rounded === 0 && part > 0) return "<1%";
  return rounded === 100 && part < whole ? ">99%" : `${rounded}%`;
}

export function sizeText(spread: Spread | undefined): string {
  const { size, holds } = spread ?? {};
  if (size === undefined) return holds ? ODDITIES[holds] : "none";
  return shortNumber(size) + (holds ? ` beside ${ODDITIES[holds]}` : "");
}

/** How many cells each unit has. With one, nothing tells a dead unit from one that is only off. */
export const casesOf = ({ cells, units }: Idle): number => cells[1] / units[1];

export const idleCells = ({ kind, cells }: Idle): string =>
  `${percent(cells)} of cells ${kind === "dead" ? "at 0" : "saturated"}`;

export const idleUnits = (idle: Idle): string =>
  `${idle.units.map(grouped).join(" of ")} units ${idle.kind === "dead" ? "dead" : "wholly so"}`;

export const idleText = (idle: Idle): string =>
  `${idle.kind === "dead" ? "ReLU: " : ""}${idleCells(idle)}${casesOf(idle) > 1 ? `, ${idleUnits(idle)}` : ""}`;

export const rowText = ({ name, values, gradient, idle }: ProfileRow): string =>
  [
    `${name}: size ${sizeText(values)}`,
    gradient && `gradient ${sizeText(gradient)}`,
    idle && idleText(idle),
  ]
    .filter(Boolean)
    .join("; ");
