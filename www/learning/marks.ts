// Each class has a colour and a shape, so that neither alone has to tell it from the others.

import { lab } from "d3-color";
import { type SVGTemplateResult, svg } from "lit";
import { type Figure, type Look, label } from "../figure/figure.js";
import type { Point } from "../layout/boxes.js";
import { textWidth } from "../layout/text.js";
import { range } from "../scene/scene.js";
import { typeSize, written } from "./plot.js";

/** Okabe and Ito's colours for the colour-blind, and then three more. */
const ON_LIGHT = "#e08200 #0072b2 #009e73 #cc79a7 #56b4e9 #b8a900 #c23b00 #6f4fc9 #7a5230 #6b7280";
const ON_DARK = "#f5a623 #4aa8f0 #2fc79b #e08fbf #a8e0ff #f0e442 #ff6f3c #a88cff #c79a6b #aab2bf";

export function colourOf(kind: number, look: Look): string {
  const colours = (lab(look.paper).l > 50 ? ON_LIGHT : ON_DARK).split(" ");
  return colours[kind % colours.length] as string;
}

/** Each has its corners, the turn of the first, and the radius at which it looks as large as a circle. */
const POLYGONS = [[3, 0, 1.4], undefined, [4, 0.125, 1.25], [4, 0, 1.3], [3, 0.5, 1.4]] as const;
export const [CIRCLE, SQUARE] = [1, 2];

export function markAt([x, y]: Point, kind: number, radius: number): string {
  const polygon = POLYGONS[kind % POLYGONS.length];
  const arc = (across: number): string => `a${radius} ${radius} 0 1 0 ${across} 0`;
  if (!polygon) return `M${written([x - radius, y])}${arc(2 * radius)}${arc(-2 * radius)}Z`;
  const [corners, turn, scale] = polygon;
  const corner = (i: number): string => {
    const angle = 2 * Math.PI * (turn + i / corners);
    return written([x + scale * radius * Math.sin(angle), y - scale * radius * Math.cos(angle)]);
  };
  return `M${range(corners).map(corner).join("L")}Z`;
}

/** What is selected is ringed as a cell of the stage is. */
export const pointRing = ([x, y]: Point, radius: number, look: Look): SVGTemplateResult =>
  svg`<circle cx=${x} cy=${y} r=${radius} fill="none" stroke=${look.ink} stroke-width="4.5" />
    <circle cx=${x} cy=${y} r=${radius} fill="none" stroke=${look.light} stroke-width="2.5" />`;

/** An entry of a key. Its sign is drawn around 0, 0 and is so many letters wide. */
export function entry(sign: unknown, text: string, look: Look, ems = 1): Figure {
  const size = typeSize(look);
  return {
    width: (ems + 0.8) * size + textWidth(text, size),
    height: 1.4 * size,
    body: svg`<g transform="translate(${(ems * size) / 2} ${0.7 * size})">${sign}</g>
      ${label((ems + 0.35) * size, 0.7 * size, text, { size, fill: look.ink })}`,
  };
}
