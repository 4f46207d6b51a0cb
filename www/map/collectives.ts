// A mesh's collectives on a map: each on the link that it moves a tensor along, or on the box that hides it.

import { type SVGTemplateResult, svg } from "lit";
import { type Look, label } from "../figure/figure.js";
import { counted, textWidth } from "../layout/text.js";
import { holdsStep } from "../network/parts.js";
import { type ListedCollective, clamp, range } from "../scene/scene.js";
import type { Area, Flow, PlacedBox, Plan } from "./plan.js";
import type { Point } from "./ranks.js";

const INITIALS: Record<string, string> = {
  all_gather: "AG",
  all_to_all: "AA",
  reduce_scatter: "RS",
  all_reduce: "AR",
};
const TAG = { height: 14, type: 11, gap: 1.5, clearance: 10 };
/** In pixels, how far a tag moves aside to clear another. */
const FURTHEST_NUDGE = 80;
/** More in one place and one pass are only counted. */
const MOST_NAMED = 2;

export interface Collectives {
  all: ListedCollective[];
  isOnShow(one: ListedCollective): boolean;
  show(one: ListedCollective, tag: Element): void;
  /** Whether something else on the page says why the one on show is needed. */
  isExplained: boolean;
}

export interface Tag extends Area {
  text: string;
  isBackward: boolean;
  collectives: ListedCollective[];
}

type Routed = Plan["links"][number];

export const collectiveName = ({ call, name, title }: ListedCollective): string =>
  `${call.pass === "forward" ? "Forward" : "Backward"} ${name} of ${title} over ${call.over}`;

export function spokenTag({ collectives, isBackward }: Tag): string {
  const [first, ...others] = collectives as [ListedCollective, ...ListedCollective[]];
  return others.length === 0
    ? `${collectiveName(first)}. ${first.call.why}`
    : `${counted(collectives.length, `${isBackward ? "backward" : "forward"} collective`)}, from ${first.name} of ${first.title}`;
}

/** None if its step is not on this sheet. One in a folded box that crosses no link stays with the box. */
function placeOf(
  plan: Plan,
  { call, isOfOperand }: ListedCollective,
): Routed | PlacedBox | undefined {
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
function pointOn({ link, points }: Routed, { links, flow }: Plan, distance: number): Point {
  const isAlone = links.every((other) => other.link === link || other.link.from !== link.from);
  const [near, far] = (isAlone ? points : points.toReversed()) as [Point, Point];
  const [along, aside] = flow === "down" ? (["y", "x"] as const) : (["x", "y"] as const);
  const length = Math.abs(far[along] - near[along]);
  const share = Math.min(0.5, distance / length);
  const eased = share * share * (3 - 2 * share);
  return {
    [along]: near[along] + (far[along] - near[along]) * share,
    [aside]: near[aside] + (far[aside] - near[aside]) * eased,
  } as unknown as Point;
}

/** Tags keep a pixel or two apart. */
const crowds = (a: Area, b: Area): boolean =>
  a.x < b.x + b.width + 4 &&
  b.x < a.x + a.width + 4 &&
  a.y < b.y + b.height + 2 &&
  b.y < a.y + a.height + 2;

/** Lays out the tags of one place side by side from x = 0. */
function rowOf(own: ListedCollective[], isCounted: boolean): Tag[] {
  const groups = [...Map.groupBy(own, ({ call }) => call.pass).values()].flatMap((ofPass) =>
    isCounted || ofPass.length > MOST_NAMED ? [ofPass] : ofPass.map((one) => [one]),
  );
  let x = 0;
  return groups.map((collectives) => {
    const { call } = collectives[0] as ListedCollective;
    const text = collectives.length > 1 ? `${collectives.length}` : (INITIALS[call.op] as string);
    const [width, isBackward] = [13 + textWidth(text, 1.3 * TAG.type), call.pass === "backward"];
    x += width + TAG.gap;
    return {
      x: x - width - TAG.gap,
      y: 0,
      width,
      height: TAG.height,
      text,
      collectives,
      isBackward,
    };
  });
}

const lengthOf = (row: Tag[]): number => Math.max(0, ...row.map(({ x, width }) => x + width));

/** The length of link that its tags need. */
export function roomForTags(all: ListedCollective[], flow: Flow): number {
  if (flow === "down") return TAG.height + 2 * TAG.clearance;
  const onLinks = Map.groupBy(all, ({ call }) => call.tensor).values();
  const longest = [...onLinks].reduce(
    (most, own) => Math.max(most, lengthOf(rowOf(own, false))),
    0,
  );
  return longest + 1.5 * TAG.clearance;
}

function tagsOf(plan: Plan, all: ListedCollective[]): Tag[] {
  const [tags, room, aside]: [Tag[], number, "x" | "y"] = [
    [],
    roomForTags(all, plan.flow),
    plan.flow === "down" ? "x" : "y",
  ];
  for (const [place, own] of Map.groupBy(all, (one) => placeOf(plan, one))) {
    if (!place) continue;
    const row = rowOf(own, "box" in place && (place.box.part?.parts.length ?? 0) > 0);
    const [width, height] = [lengthOf(row), TAG.height];
    const middle =
      "link" in place
        ? pointOn(place, plan, room / 2)
        : {
            x: place.x + Math.max(place.width - width / 2 - 4, place.width / 2),
            y: place.y + place.height + 5,
          };
    const wanted = { x: middle.x - width / 2, y: middle.y - height / 2, width, height };
    const tries = range(2 * FURTHEST_NUDGE).map((i) => {
      const area = { ...wanted, [aside]: wanted[aside] + (i % 2 ? 1 : -1) * Math.ceil(i / 2) };
      return Object.assign(area, {
        x: clamp(area.x, 0, plan.width - width),
        y: clamp(area.y, 0, plan.height - height),
      });
    });
    const { x, y } = tries.find((area) => !tags.some((tag) => crowds(tag, area))) ?? wanted;
    for (const tag of row) tags.push({ ...tag, x: x + tag.x, y });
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
