// What the colours and marks of a figure mean.

import { nothing, svg } from "lit";
import type { Frame, Picture } from "../layout/frame.js";
import { LEGIBLE } from "../layout/grid.js";
import { withId } from "../scene/overview.js";
import { type Mark, type Scale, range } from "../scene/scene.js";
import { MARK_NAMES, facesFigure, isHollow } from "./cell.js";
import { type Figure, type Look, flow, label } from "./figure.js";
import {
  BROKEN_PAINT,
  LAST_PAINT,
  MASKED_PAINT,
  PALETTES,
  type Palette,
  paletteFor,
} from "../layout/palette.js";
import { coreOutline } from "./tensor.js";
import { elidedInside, shortNumber, textWidth } from "../layout/text.js";

const BAR_WIDTH = 48;
const BAR_STEPS = 12;
const MAX_NAME = 16;

/** `name low ▬▬▬ high`, where the bar starts at paint `from`. */
export function ramp(
  name: string,
  ends: [string, string],
  palette: Palette,
  from: number,
  look: Look,
): Figure {
  const [size, height] = [12 * look.textScale, 16 * look.textScale];
  const left = textWidth(`${name}  ${ends[0]}`, size) + 8;
  const step = (BAR_WIDTH * look.textScale) / BAR_STEPS;
  const swatches = range(BAR_STEPS).map((i) => {
    const { fill } = palette(Math.round(from + ((LAST_PAINT - from) * i) / (BAR_STEPS - 1)));
    return svg`<rect x=${left + i * step} y="3" width=${step + 0.5} height=${height - 6} fill=${fill} />`;
  });
  const right = left + BAR_STEPS * step + 4;
  const body = svg`${label(0, height / 2, name, { size, fill: look.ink, bold: true })}
    ${label(left - 4, height / 2, ends[0], { size, fill: look.muted, anchor: "end" })}${swatches}
    <rect x=${left} y="3" width=${BAR_STEPS * step} height=${height - 6} fill="none" stroke=${look.line} />
    ${label(right, height / 2, ends[1], { size, fill: look.muted })}`;
  return { width: right + textWidth(ends[1], size), height, body };
}

export function scaleRamp(name: string, scale: Scale, look: Look): Figure {
  const isClipped = scale.largest > scale.limit;
  const isTwoSided = scale.signed && !scale.sequential;
  const low = isTwoSided ? `${isClipped ? "≤" : ""}${shortNumber(-scale.limit)}` : "0";
  const from = isTwoSided || scale.sequential ? 0 : LAST_PAINT / 2;
  return ramp(
    name,
    [low, `${isClipped ? "≥" : ""}${shortNumber(scale.limit)}`],
    paletteFor("value", scale),
    from,
    look,
  );
}

/** A number stands for a paint. */
function key(name: string, mark: Mark | "core" | number | undefined, look: Look): Figure {
  const [side, size] = [16 * look.textScale, 12 * look.textScale];
  const box = { x: 0, y: 0, width: side, height: side };
  const paint = PALETTES.diverging(
    typeof mark === "number" ? mark : isHollow(mark) ? 200 : LAST_PAINT / 2,
  );
  const swatch =
    mark === "core"
      ? coreOutline({ x: 2, y: 2, width: side - 4, height: side - 4 }, look)
      : facesFigure(
          [{ box, text: "", mark: typeof mark === "number" ? undefined : mark, paint }],
          look,
        );
  const left = mark ? side + 5 : 0;
  return {
    width: left + textWidth(name, size),
    height: side,
    body: svg`${mark ? swatch : nothing}${label(left, side / 2, name, { size, fill: look.muted })}`,
  };
}

function colours(pictures: Picture[], { view, overview }: Frame, look: Look): Figure[] {
  const { colouring } = view;
  // A sentence each, so that they can wrap on a phone.
  const notes = (...sentences: string[]): Figure[] =>
    sentences.map((text) => key(text, undefined, look));
  if (pictures.length === 0) return [];
  if (pictures[0]?.isPhoto) {
    const hasGradient = pictures.some(({ info }) => info.subject.role === "gradient");
    return notes(
      "Channels are red, green and blue.",
      ...(hasGradient ? ["A gradient’s largest magnitude is white."] : []),
    );
  }
  if (colouring === "tile") {
    const isUntagged = ({ typeSize, grid }: Picture): boolean =>
      typeSize > 0 && Math.min(grid.cellWidth, grid.cellHeight) < LEGIBLE;
    return notes(
      overview.mesh ? "A cell has its first device’s colour." : "Each tile has a colour.",
      `Colours repeat every ten ${overview.mesh ? "devices" : "tiles"}.`,
      ...(pictures.some(isUntagged) ? ["Numbers are values."] : []),
    );
  }
  if (colouring === "origin")
    return [
      ramp(
        "comes from",
        [`${withId(overview, 0)?.brief ?? "x"}’s first cell`, "its last"],
        PALETTES.origin,
        0,
        look,
      ),
    ];
  const scaled = pictures.filter(
    ({ info, grid }) => info.subject.role !== "mask" && info.dtype !== "bool" && !grid.bars,
  );
  const palettes = [
    ...Map.groupBy(
      scaled.toSorted((a, b) => Number(a.info.scale.gradient) - Number(b.info.scale.gradient)),
      ({ info }) => paletteFor("value", info.scale),
    ).values(),
  ];
  const isAlone = palettes.filter(([first]) => !first?.info.scale.gradient).length === 1;
  return palettes.flatMap((members) => {
    // The result's scale is drawn, and any other is given by its end.
    const [main = [], ...others] = Map.groupBy(
      members.toSorted((a, b) => b.column - a.column),
      ({ info }) => info.scale.limit,
    ).values();
    const { scale } = (main[0] as Picture).info;
    const name = scale.gradient ? "gradients" : isAlone ? "" : namesOf(main);
    const ends = others.map((group) => {
      const { limit, signed } = (group[0] as Picture).info.scale;
      const past = group.some(({ info }) => info.scale.largest > limit) ? "≥" : "";
      const end = shortNumber(limit);
      const span = !signed ? `0 to ${past}${end}` : past ? `≤−${end} to ≥${end}` : `±${end}`;
      return `${namesOf(group)}: ${span}`;
    });
    const signed = members.some(({ info }) => info.scale.signed);
    return [scaleRamp(name, { ...scale, signed }, look), ...notes(...ends)];
  });
}

function namesOf(pictures: Picture[]): string {
  const all = pictures.toReversed().map(({ info }) => elidedInside(info.brief, MAX_NAME));
  return all.length > 3 ? `${all[0]} … ${all.at(-1)}` : all.join(", ");
}

/** The keys to cells that are off the scale. */
function offScale(pictures: Picture[], look: Look): Figure[] {
  const has = (paint: number, isInScale: (scale: Scale) => boolean): boolean =>
    pictures.some(({ cells, info, isPhoto }) =>
      cells ? cells.some((cell) => cell.paint === paint) : !isPhoto && isInScale(info.scale),
    );
  return [
    has(MASKED_PAINT, ({ floor }) => floor !== undefined) && key("masked", MASKED_PAINT, look),
    has(BROKEN_PAINT, ({ broken }) => broken) && key("∞ or NaN", BROKEN_PAINT, look),
  ].filter((figure) => figure !== false);
}

export function legend(pictures: Picture[], frame: Frame, width: number, look: Look): Figure {
  const marks = new Set(
    pictures.flatMap(({ cells = [], grid }): Mark[] => [
      ...cells.flatMap(({ mark }) => mark ?? []),
      ...(grid.stretch ? ["repeat" as const] : []),
    ]),
  );
  const cores = new Set(
    pictures
      .filter(({ info }) => info.core)
      .map(({ info }) => (info.subject.role === "mask" ? "drawn mask" : "original cells")),
  );
  const keys = [
    ...(frame.view.colouring === "value" ? offScale(pictures, look) : []),
    ...[...cores].map((name) => key(name, "core", look)),
    ...[...marks].map((mark) => key(MARK_NAMES[mark], mark, look)),
  ];
  return flow([...colours(pictures, frame, look), ...keys], width, [16, 4]);
}
