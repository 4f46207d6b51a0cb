// The Update panel as a figure.

import { type Figure, type Look, paragraphs, stack } from "../figure/figure.js";
import { grouped } from "../layout/text.js";
import type { UpdateLine, UpdateReport } from "../scene/scene.js";
import { historyOf } from "./history.js";

const WIDTH = 420;

export const signOf = ({ isExact }: UpdateLine): string => (isExact ? "=" : "≈");

export function updateExport(report: UpdateReport, last: number, look: Look): Figure {
  const [{ title, symbol, iteration, lines, outcome }, scale] = [report, look.textScale];
  const text = (texts: string[], size: number, fill = look.ink, bold = false): Figure =>
    paragraphs(texts.filter(Boolean), WIDTH * scale, { size: size * scale, fill, bold });
  const written = (line: UpdateLine): Figure => {
    const { name, formula, numbers, result, about, rounding } = line;
    const symbols = formula.map((term) => term.text).join("");
    const equations = symbols
      ? [`${name.text} = ${symbols}`, `= ${numbers} ${signOf(line)} ${result}`]
      : [`${name.text} = ${result}`];
    const parts = [text([about], 11, look.muted), text(equations, 13)];
    return stack([...parts, text([rounding], 11, look.muted)], 0);
  };
  const heading = `${title === symbol ? title : `${symbol} is ${title}`}, at iteration ${grouped(iteration)}`;
  return stack(
    [
      text([heading], 15, look.ink, true),
      ...(last > 0 ? [historyOf(report, last, WIDTH * scale, look)] : []),
      ...lines.map(written),
      text([outcome], 13, look.ink, true),
    ],
    6 * scale,
  );
}
