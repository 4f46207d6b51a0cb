// A mesh's collectives on a map: each on the link that it moves a tensor along, or on the box that hides it.

import { type SVGTemplateResult, svg } from "lit";
import { type Look, label } from "../figure/figure.js";
import { counted, textWidth } from "../layout/text.js";
import { holdsStep } from "../network/parts.js";
import type { ListedCollective } from "../scene/scene.js";
import type { Area, Placed, Plan } from "./plan.js";
import type { Point } from "./ranks.js";

const INITIALS: Record<string, string> = {
  all_gather: "AG",
  all_to_all: "AA",
  reduce_scatter: "RS",
  all_reduce: "AR",
};
const TAG = { height: 13, type: 9.5, gap: 1.5 };
/** More in one place and one pass are only counted. */
const MOST_NAMED = 2;

export interface Collectives {
  all: ListedCollective[];
  isOnShow(one: ListedCollective): boolean;
  show(one: ListedCollective): void;
  /** Whether something else on the page says why the one on show is needed. */
  isExplained: boolean;
}

export interface Tag extends Area {
  text: string;
  isBackward: boolean;
  collectives: ListedCollective[];
}

type Routed = Plan["links"][number];

export const nameOf = ({ call, name, title }: ListedCollective): string =>
  `${call.pass === "forward" ? "Forward" : "Backward"} ${name} of ${title} over ${call.over}`;

export function spokenTag({ collectives, isBackward }: Tag): string {
  const [first, ...others] = collectives as [ListedCollective, ...ListedCollective[]];
  return others.length === 0
    ? `${nameOf(first)}. ${first.call.why}`
    : `${counted(collectives.length, `${isBackward ? "backward" : "forward"} collective`)}, from ${first.name} of ${first.title}`;
}

/** None if its step is not on this sheet. One in a folded box that crosses no link stays with the box. */
function placeOf(plan: Plan, { call, isOfOperand }: ListedCollective): Routed | Placed | undefined {
  const [{ sheet, links, boxes }, { step, tensor }] = [plan, call];
  if (!holdsStep(sheet.root.part, step) || sheet.copyHiding(step)) return undefined;
  const box = sheet.boxOf(step);
  const isFolded = (box?.part?.parts.length ?? 0) > 0;
  const carries = ({ link }: Routed): boolean =>
    link.views.includes(step) ||
    (!isFolded && (isOfOperand ? link.to : link.from) === box && link.tensors.includes(tensor));
  const [link, ...others] = links.filter(carries);
  return link && others.length === 0 ? link : boxes.find((placed) => placed.box === box);
}

/** Where several links leave one box they run together, so each is marked near its end. */
function pointOn({ link, points }: Routed, { links, flow }: Plan): Point {
  const isAlone = links.every((other) => other.link === link || other.link.from !== link.from);
  const [near, far] = (isAlone ? points : points.toReversed()) as [Point, Point];
  const [along, aside] = flow === "down" ? (["y", "x"] as const) : (["x", "y"] as const);
  const length = Math.abs(far[along] - near[along]);
  const share = Math.min(0.5, (flow === "down" ? 17 : 36) / length);
  const eased = share * share * (3 - 2 * share);
  return {
    [along]: near[along] + (far[along] - near[along]) * share,
    [aside]: near[aside] + (far[aside] - near[aside]) * eased,
  } as unknown as Point;
}

const touches = (a: Area, b: Area): boolean =>
  a.x < b.x + b.width + 1 &&
  b.x < a.x + a.width + 1 &&
  a.y < b.y + b.height &&
  b.y < a.y + a.height;

function tagsOf(plan: Plan, all: ListedCollective[]): Tag[] {
  const tags: Tag[] = [];
  for (const [place, own] of Map.groupBy(all, (one) => placeOf(plan, one))) {
    if (!place) continue;
    const isCounted = "box" in place && (place.box.part?.parts.length ?? 0) > 0;
    const passes = [...Map.groupBy(own, ({ call }) => call.pass).values()].map((ofPass) =>
      (isCounted || ofPass.length > MOST_NAMED ? [ofPass] : ofPass.map((one) => [one])).map(
        (collectives) => {
          const { call } = collectives[0] as ListedCollective;
          const text =
            collectives.length > 1 ? `${collectives.length}` : (INITIALS[call.op] as string);
          const width = 13 + textWidth(text, 1.3 * TAG.type);
          return { text, width, collectives, isBackward: call.pass === "backward" };
        },
      ),
    );
    // Between the boxes of a band there is room for two short rows, and elsewhere for one long one.
    const rows = "link" in place && plan.flow === "across" ? passes : [passes.flat()];
    const widths = rows.map((row) =>
      row.reduce((sum, { width }) => sum + width + TAG.gap, -TAG.gap),
    );
    const [width, height] = [Math.max(...widths), rows.length * (TAG.height + TAG.gap)];
    const middle =
      "link" in place
        ? pointOn(place, plan)
        : {
            x: place.x + Math.max(place.width - width / 2 - 8, place.width / 2),
            y: place.y + place.height + 3,
          };
    const area = { x: middle.x - width / 2, y: middle.y - height / 2, width, height };
    const aside = plan.flow === "down" ? "x" : "y";
    for (let tries = 0; tries < 12 && tags.some((tag) => touches(tag, area)); tries++)
      area[aside] += 5;
    area.x = Math.max(0, Math.min(area.x, plan.width - width));
    area.y = Math.max(0, Math.min(area.y, plan.height - height));
    for (const [i, row] of rows.entries()) {
      let x = area.x + (width - (widths[i] ?? 0)) / 2;
      for (const tag of row) {
        tags.push({ ...tag, x, y: area.y + i * (TAG.height + TAG.gap), height: TAG.height });
        x += tag.width + TAG.gap;
      }
    }
  }
  return tags;
}

const known = new WeakMap<Plan, { all: ListedCollective[]; tags: Tag[] }>();

export function tagsOn(plan: Plan, collectives: Collectives | undefined): Tag[] {
  if (!collectives) return [];
  const { all } = collectives;
  if (known.get(plan)?.all !== all) known.set(plan, { all, tags: tagsOf(plan, all) });
  return known.get(plan)?.tags ?? [];
}

/** A forward one is filled and points with the flow. A backward one is hollow and points against it. */
export function tagFigure(
  { x, y, width, height, text, isBackward }: Tag,
  { flow }: Plan,
  isOnShow: boolean,
  look: Look,
): SVGTemplateResult {
  const colour = isBackward ? look.backward : look.accent;
  const ink = isBackward ? colour : look.paper;
  const turn = (flow === "down" ? 90 : 0) + (isBackward ? 180 : 0);
  return svg`${isOnShow ? svg`<rect x=${x - 2.5} y=${y - 2.5} width=${width + 5} height=${height + 5} rx=${height / 2 + 2.5} fill=${look.light} />` : ""}
    <rect x=${x} y=${y} width=${width} height=${height} rx=${height / 2} fill=${isBackward ? look.paper : colour} stroke=${colour} />
    <path d="M3 0L-2 3V-3z" transform="translate(${x + 6.5} ${y + height / 2}) rotate(${turn})" fill=${ink} />
    ${label(x + 4 + width / 2, y + height / 2, text, { size: TAG.type, fill: ink, anchor: "middle", bold: true })}`;
}
