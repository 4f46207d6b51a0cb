// The curves as a figure of their own, under the iteration and their values there.

import { svg } from "lit";
import { type Figure, type Look, flow, label, stack } from "../figure/figure.js";
import { elided, grouped, textWidth } from "../layout/text.js";
import type { Iteration } from "../scene/scene.js";
import { type Charted, curvesChart } from "./chart.js";
import { readingOf } from "./lines.js";

const SIZE = { width: 400, height: 240 };
/** In letters. The room is the same at each iteration, so that nothing moves in an animation. */
const VALUE_ROOM = 19;

export function curvesExport(charted: Charted, shown: Iteration, look: Look): Figure {
  const [{ textScale: scale }, { lines }] = [look, charted];
  const width = SIZE.width * scale;
  const words = (text: string, letters: number, size: number, fill: string): Figure => ({
    width: textWidth(" ".repeat(letters), size * scale),
    height: 1.4 * size * scale,
    body: svg`${label(0, 0.7 * size * scale, text, { size: size * scale, fill, bold: true })}`,
  });
  const title = shown === "after" ? "After training" : `Iteration ${grouped(shown)}`;
  const key = lines.map(({ curve, colour }) => {
    const name = elided(curve.name, 36);
    const { value, since } = readingOf(curve, charted);
    return words(`${name} ${value} ${since}`, name.length + VALUE_ROOM, 13, colour);
  });
  if (lines.some(({ before }) => before)) key.push(words("before the edit", 16, 13, look.muted));
  const chart = curvesChart(charted, width, SIZE.height * scale, look);
  return stack([words(title, title.length, 15, look.ink), flow(key, width, [8, 0]), chart], 6);
}
