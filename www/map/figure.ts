// A map as plain SVG, for the page and for exports.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { type Figure, type Look, baselineOf, label } from "../figure/figure.js";
import { overlaps } from "../layout/boxes.js";
import type { Thumbnail } from "../layout/frame.js";
import { textWidth } from "../layout/text.js";
import { holdsStep } from "../network/parts.js";
import { clamp } from "../scene/scene.js";
import { BOX, TYPE, frameTitle } from "./captions.js";
import { type Collectives, tagFigure, tagsOn } from "./collectives.js";
import { type Area, COUNTER_WIDTH, type PlacedBox, type Plan, tabWidth } from "./plan.js";
import type { Link, MapBox, Sheet } from "./sheet.js";

/** The tensors that a selected cell comes from, and those that it goes to. */
export interface Reach {
  sources: Set<string>;
  readers: Set<string>;
}

/** Something wrong, at the box that makes this tensor. */
export interface Mark {
  tensor: string;
  /** A word for the box, and a sentence for under the map. */
  badge: string;
  sentence?: string;
  /** Whether it is only worth knowing. */
  isMild?: boolean;
}

export interface Dressing {
  step: number | undefined;
  look: Look;
  thumbnail(tensor: string): Thumbnail | undefined;
  reach?: Reach;
  marks: Mark[];
  collectives?: Collectives;
}

export const reachColours = (look: Look): Record<keyof Reach, string> => ({
  sources: look.ties[0] ?? look.ink,
  readers: look.ties[1] ?? look.ink,
});

/** Layers of one class share a tint. The first two of the ties are the trace's. */
function tintOf(name: string, { ties }: Look): string {
  const tints = [3, 4, 6, 2, 5].map((i) => ties[i] ?? "");
  const hash = [...name.replaceAll(/\d/g, "")].reduce(
    (sum, letter) => (sum * 33 + letter.charCodeAt(0)) % 1009,
    7,
  );
  return tints[hash % tints.length] as string;
}

export function sidesOf(
  { sheet: { network } }: Plan,
  { part, tensor }: MapBox,
  reach: Reach | undefined,
): (keyof Reach)[] {
  const made = part
    ? network.steps.slice(part.begin, part.end).flatMap(({ makes }) => makes)
    : [tensor];
  return (["sources", "readers"] as const).filter((side) =>
    made.some((name) => reach?.[side].has(name)),
  );
}

/** The marks on a box. A mark that belongs to another copy of the box says which. */
export const marksOn = (sheet: Sheet, box: MapBox, marks: Mark[]): Mark[] =>
  marks
    .filter(({ tensor }) => sheet.boxWith(tensor) === box)
    .flatMap((mark) => {
      const { network } = sheet;
      const copy = sheet.copyHiding(
        network.maker(mark.tensor) ?? network.readers(mark.tensor)[0] ?? -1,
      );
      return !copy
        ? [mark]
        : mark.isMild
          ? []
          : [{ ...mark, badge: `${mark.badge} in ${copy.title}` }];
    });

function thumbnailIn(
  { x, y }: Area,
  thumbnail: Thumbnail | undefined,
  look: Look,
): SVGTemplateResult {
  const { rows = 1, columns = 1, image, rings = [], isRough } = thumbnail ?? {};
  const [width, height] = [columns / rows, rows / columns].map(
    (share) => BOX.thumbnail * clamp(share || 1, 0.4, 1),
  ) as [number, number];
  const [left, top] = [
    x + BOX.padding + (BOX.thumbnail - width) / 2,
    y + (BOX.height - height) / 2,
  ];
  const ring = ([first, last, begin, end]: Thumbnail["rings"][number]): SVGTemplateResult =>
    svg`<rect x=${left + (begin / columns) * width} y=${top + (first / rows) * height} fill="none" stroke=${look.light} stroke-width="1.5"
      width=${Math.max(0.5, ((end - begin) / columns) * width)} height=${Math.max(0.5, ((last - first) / rows) * height)} stroke-dasharray=${isRough ? "2 2" : nothing} data-ring />`;
  return svg`${image ? svg`<image href=${image} x=${left} y=${top} width=${width} height=${height} preserveAspectRatio="none" style="image-rendering: pixelated" />` : nothing}
    <rect x=${left} y=${top} width=${width} height=${height} fill=${image ? "none" : look.raised} stroke=${look.line} stroke-width="0.75" />
    ${rings.map(ring)}`;
}

function boxFigure(
  placed: PlacedBox,
  edge: { colour?: string; isCurrent: boolean },
  dressing: Dressing,
): SVGTemplateResult {
  const [{ x, y, width, height, box, caption }, { look }] = [placed, dressing];
  const { part } = box;
  const tint =
    part && part.kind !== "step" && part.kind !== "call"
      ? tintOf(part.note || part.title, look)
      : undefined;
  const radius = caption.isSum ? height / 2 : part ? 7 : 2;
  const outline = (
    by: number,
    grown: number,
    paint: Record<"fill" | "stroke", string>,
    opacity = 1,
    thickness = 1,
  ): SVGTemplateResult =>
    svg`<rect x=${x + by - grown} y=${y + by - grown} width=${width + 2 * grown} height=${height + 2 * grown} rx=${radius + grown}
      fill=${paint.fill} fill-opacity=${opacity} stroke=${paint.stroke} stroke-width=${thickness} />`;
  const stroke = edge.isCurrent ? look.accent : (edge.colour ?? look.line);
  const [textAt, middle] = [x + BOX.thumbnail + 2.5 * BOX.padding, y + height / 2];
  const inside = caption.isSum
    ? svg`<path d="M${x + 5.5} ${middle}h${width - 11}M${x + width / 2} ${y + 5.5}v${height - 11}" stroke=${look.ink} stroke-width="1.5" />`
    : svg`${thumbnailIn(placed, dressing.thumbnail(box.tensor), look)}
      <text x=${textAt} y=${baselineOf(middle - (caption.shape ? 6 : 0), TYPE.title)} font-size=${TYPE.title} fill=${look.ink}><tspan font-weight="700">${caption.title}</tspan><tspan
        dx="5" font-size=${TYPE.note} fill=${look.muted}>${caption.note}</tspan></text>
      ${label(textAt, middle + 7.5, caption.shape, { size: TYPE.note, fill: look.muted })}`;
  return svg`<g data-box=${box.tensor}>
    ${part?.kind === "repeat" ? [5, 2.5].map((by) => outline(by, 0, { fill: look.paper, stroke: look.line })) : nothing}
    ${edge.isCurrent ? outline(0, 3.5, { fill: look.accent, stroke: "none" }, 0.22) : nothing}
    ${outline(0, 0, { fill: look.paper, stroke: "none" })}
    ${outline(0, 0, { fill: tint ?? "none", stroke }, 0.1, edge.isCurrent || edge.colour ? 1.6 : 1)}${inside}</g>`;
}

function frameFigure(
  { x, y, width, height, frame }: Plan["frames"][number],
  look: Look,
): SVGTemplateResult {
  const card = (by: number): SVGTemplateResult =>
    svg`<rect x=${x + by} y=${y + by} width=${width} height=${height} rx="11" fill=${look.raised} stroke=${look.line} />`;
  return svg`${(frame.part === frame.shown ? [0] : [6, 3, 0]).map(card)}`;
}

function frameTab(
  { title: { x: titleAt, y }, frame }: Plan["frames"][number],
  look: Look,
): SVGTemplateResult {
  const { part, shown } = frame;
  const width = tabWidth(frame);
  const count = `× ${part.parts.length}`;
  return svg`<rect x=${titleAt} y=${y - 9} width=${width} height="18" rx="9" fill=${look.paper} stroke=${look.line} />
    ${label(titleAt + 8, y, frameTitle(frame), { size: TYPE.note + 0.5, fill: look.ink, bold: true })}
    ${part === shown ? nothing : label(titleAt + width - COUNTER_WIDTH / 2, y, count, { size: TYPE.note + 0.5, fill: look.ink, anchor: "middle", bold: true })}`;
}

/** A turning arrow, on a box that reads the copy before. */
function returnSign({ x, y }: Area, look: Look): SVGTemplateResult {
  return svg`<g transform="translate(${x + 1} ${y + 1})" fill="none" stroke=${look.muted} stroke-width="1.2" stroke-linecap="round">
    <circle r="6.5" fill=${look.paper} stroke=${look.line} stroke-width="1" /><path d="M3.2 1A3.3 3.3 0 1 1 2.4 -2.3m.4 -2v2.3h-2.3" /></g>`;
}

function badge({ x, y, width }: Area, marks: Mark[], look: Look): SVGTemplateResult {
  const text = [...new Set(marks.map((mark) => mark.badge))].join(" ");
  const fill = marks.every(({ isMild }) => isMild) ? look.muted : look.wrong;
  const wide = textWidth(text, 1.25 * TYPE.note) + 8;
  return svg`<g data-mark=${text}><rect x=${x + width - wide + 6} y=${y - 9} width=${wide} height="14" rx="7" fill=${fill} />
    ${label(x + width - wide / 2 + 6, y - 2, text, { size: TYPE.note, fill: look.paper, anchor: "middle", bold: true })}</g>`;
}

/** With `sight`, it leaves out what lies elsewhere. */
export function mapFigure(plan: Plan, dressing: Dressing, sight?: Area): Figure {
  const [{ sheet, width, height }, { step, look, reach, marks, collectives }] = [plan, dressing];
  const colours = reachColours(look);
  const isInSight = (area: Area): boolean => !sight || overlaps(area, sight);
  const sideOf = ({ tensors, to }: Link): keyof Reach | undefined =>
    sidesOf(plan, to, reach).find((side) => tensors.some((name) => reach?.[side].has(name)));
  const links = plan.links
    .filter(({ points }) => {
      const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
      const [x, y] = [Math.min(...xs), Math.min(...ys)];
      return isInSight({ x, y, width: Math.max(...xs) - x + 1, height: Math.max(...ys) - y + 1 });
    })
    .map((routed) => ({ routed, side: sideOf(routed.link) }))
    .toSorted((a, b) => Number(!!a.side) - Number(!!b.side));
  const wire = ({ routed: { path, link }, side }: (typeof links)[number]): SVGTemplateResult =>
    svg`<path d=${path} fill="none" stroke=${side ? colours[side] : look.muted} stroke-width=${side ? 2.2 : 1.2}
      stroke-opacity=${side ? 1 : reach ? 0.4 : 0.75} stroke-dasharray=${link.isOfShownCopies ? nothing : "4 3"} data-reach=${side ?? nothing} />`;
  const bead = ({ routed: { link, middle }, side }: (typeof links)[number]): unknown => {
    const isCurrent = link.views.includes(step ?? -1);
    return link.views.length === 0
      ? nothing
      : svg`<circle cx=${middle.x} cy=${middle.y} r=${isCurrent ? 4.5 : 2.6} fill=${isCurrent ? look.accent : look.paper}
          stroke=${isCurrent ? look.accent : side ? colours[side] : look.muted} stroke-width="1.2" />`;
  };
  const isOnLink = plan.links.some(({ link }) => link.views.includes(step ?? -1));
  const current =
    step === undefined || isOnLink || !holdsStep(sheet.root.part, step)
      ? undefined
      : sheet.boxOf(step);
  const [frames, boxes] = [plan.frames.filter(isInSight), plan.boxes.filter(isInSight)];
  const drawn = boxes.map((placed) => {
    const [side] = sidesOf(plan, placed.box, reach);
    return boxFigure(
      placed,
      { colour: side && colours[side], isCurrent: placed.box === current },
      dressing,
    );
  });
  const badges = boxes.map((placed) => {
    const own = marksOn(sheet, placed.box, marks);
    return own.length > 0 ? badge(placed, own, look) : nothing;
  });
  const returns = boxes
    .filter(({ box }) => sheet.recurrent.has(box))
    .map((placed) => returnSign(placed, look));
  const tags = tagsOn(plan, collectives)
    .filter(isInSight)
    .map((tag) =>
      tagFigure(
        tag,
        plan,
        tag.collectives.some((one) => collectives?.isOnShow(one)),
        look,
      ),
    );
  const body = svg`${frames.map((frame) => frameFigure(frame, look))}${links.map(wire)}${drawn}${links.map(bead)}${frames.map((frame) => frameTab(frame, look))}${returns}${badges}${tags}`;
  return { width, height, body };
}
