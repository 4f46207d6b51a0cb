// Two shapes that do not fit, with the axis of each that clashes marked.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { type Clash, type ClashSide, clamp, range } from "../scene/scene.js";
import { type Figure, type Look, flow, label, moved, padded, stack } from "./figure.js";
import { textWidth } from "../layout/text.js";

/** A longer axis is drawn with this many cells. */
const MAX_SIDE = 8;

export function clashFigure({ sides }: Clash, width: number, look: Look, isSmall = false): Figure {
  const figures = sides.map((side) =>
    stack(
      [sizes(side.name ?? "", side, width - 24, look), sketch(side, isSmall ? 8 : 30, look)],
      isSmall ? 4 : 12,
    ),
  );
  return padded(flow(figures, width - 24, [56 * look.textScale, 24]), isSmall ? 6 : 12);
}

/** The name, and a box for the size of each axis. */
function sizes(name: string, { shape, axis }: ClashSide, room: number, look: Look): Figure {
  const [size, height] = [17 * look.textScale, 28 * look.textScale];
  const word = (text: string, fill: string, isFramed = false): Figure => {
    const width = textWidth(text, size) + 12;
    const frame = svg`<rect data-clash width=${width} height=${height} rx="5" fill="none" stroke=${fill} stroke-width="2.5" />`;
    const written = label(width / 2, height / 2, text, {
      size,
      fill,
      anchor: "middle",
      bold: fill !== look.muted,
    });
    return { width, height, body: svg`${isFramed ? frame : nothing}${written}` };
  };
  const axes = shape.flatMap((len, i) => [
    ...(i > 0 ? [word("×", look.muted)] : []),
    word(`${len}`, i === axis ? look.wrong : look.muted, i === axis),
  ]);
  return flow([word(name, look.ink), flow(axes, Infinity, [0, 0])], room, [0, 0]);
}

/** The last two axes as empty cells, with a bar along the one that clashes. */
function sketch({ shape, axis }: ClashSide, size: number, look: Look): Figure {
  const side = size * look.textScale;
  const [columns = 1, rows = 1] = shape.toReversed().map((len) => clamp(len, 1, MAX_SIDE));
  const cell = (row: number, column: number): SVGTemplateResult =>
    svg`<rect x=${column * side + 1} y=${row * side + 1} width=${side - 2} height=${side - 2} rx=${size / 10} fill=${look.raised} stroke=${look.line} />`;
  const bar = [`M1 -6h${columns * side - 2}`, `M-6 1v${rows * side - 2}`][shape.length - 1 - axis];
  const body = svg`${range(rows).map((row) => range(columns).map((column) => cell(row, column)))}
    ${bar ? svg`<path d=${bar} stroke=${look.wrong} stroke-width="4" stroke-linecap="round" />` : nothing}`;
  return { width: columns * side + 8, height: rows * side + 8, body: moved(8, 8, body) };
}
