// Where each box, frame and link of a sheet goes. It is worked out from the top down, and a band is that turned on its side.

import { clamp } from "../scene/scene.js";
import { type Caption, captionOf, frameTitle, sizeOfBox, titleWidth } from "./captions.js";
import { type End, type Point, type Ranked, type RankedBlock, inRanks } from "./ranks.js";
import {
  type Link,
  type MapBox,
  type MapFrame,
  type MapMember,
  type Sheet,
  isFrame,
} from "./sheet.js";

export type Flow = "down" | "across";

export interface Area extends Point {
  width: number;
  height: number;
}

export interface Plan {
  sheet: Sheet;
  flow: Flow;
  width: number;
  height: number;
  boxes: (Area & { box: MapBox; caption: Caption })[];
  /** Each comes before those inside it. Its title stands at the end that is further from its spine. */
  frames: (Area & { frame: MapFrame; title: Point })[];
  links: { link: Link; path: string; points: Point[]; middle: Point }[];
}

export type PlacedBox = Plan["boxes"][number];

const GAPS = { down: { between: 14, beside: 12 }, across: { between: 22, beside: 7 } };
/** Around the whole, and inside a frame: before and after the ranks, and on their two sides. */
const MARGINS = { down: [10, 10, 10, 12], across: [10, 12, 9, 6] } as const;
const PADDING = { down: [26, 10, 10, 12], across: [12, 14, 15, 6] } as const;
/** The room that a repeat's title takes for its count and its arrows. */
export const COUNTER_WIDTH = 76;

interface Arranged extends RankedBlock {
  ranks: Ranked;
  /** Where its ranks begin. */
  inset: Point;
  /** By link, the number of its edge in this frame. */
  edges: Map<Link, number>;
}

export const tabWidth = (frame: MapFrame): number =>
  titleWidth(frameTitle(frame)) + 12 + (frame.part === frame.shown ? 0 : COUNTER_WIDTH);

class Planner {
  readonly #sheet: Sheet;
  readonly #flow: Flow;
  readonly #gap: (typeof GAPS)[Flow];
  readonly #captions: Map<MapBox, Caption>;
  /** The frames around each box from the outermost, and then the box. */
  readonly #paths = new Map<MapBox, MapMember[]>();
  readonly #sizes: Map<MapBox, [width: number, height: number]>;
  readonly #linksIn = new Map<MapMember, Link[]>();
  readonly #arranged = new Map<MapFrame, Arranged>();
  readonly #areas = new Map<MapMember, Area>();

  constructor(sheet: Sheet, flow: Flow, shortestLink: number) {
    [this.#sheet, this.#flow] = [sheet, flow];
    this.#gap = { ...GAPS[flow], between: Math.max(GAPS[flow].between, shortestLink) };
    this.#captions = new Map(sheet.boxes.map((box) => [box, captionOf(sheet, box)]));
    this.#sizes = new Map(
      [...this.#captions].map(([box, caption]) => [box, sizeOfBox(caption, box)]),
    );
    if (flow === "down") this.#alignChains();
    const note = (member: MapMember, outer: MapMember[]): void => {
      this.#linksIn.set(member, []);
      if (isFrame(member)) for (const inner of member.members) note(inner, [...outer, member]);
      else this.#paths.set(member, [...outer, member]);
    };
    note(sheet.root, []);
    for (const link of sheet.links)
      for (const frame of this.#framesOn(link)) this.#linksIn.get(frame)?.push(link);
  }

  /** The frames that a link leaves, the one that holds both its ends, and those that it enters. */
  #framesOn({ from, to }: Link): MapFrame[] {
    const [up = [], down = []] = [from, to].map(
      (box) => this.#paths.get(box)?.slice(0, -1) as MapFrame[],
    );
    const shared = up.findLastIndex((frame, depth) => frame === down[depth]);
    return [...up.slice(shared).toReversed(), ...down.slice(shared + 1)];
  }

  #blockOf(member: MapMember): RankedBlock {
    if (isFrame(member)) {
      const { width, height, anchor } = this.#arrange(member);
      return { width, height, anchor };
    }
    const size = this.#sizes.get(member) as [number, number];
    const [width, height] = this.#flow === "down" ? size : [size[1], size[0]];
    return { width, height, anchor: 0, isSum: this.#captions.get(member)?.isSum };
  }

  /** Boxes that stand one under another with nothing beside them get one width, which is calmer. */
  #alignChains(): void {
    const { links } = this.#sheet;
    const degrees = new Map<string, number>();
    for (const key of links.flatMap(({ from, to }) => [`from ${from.key}`, `to ${to.key}`]))
      degrees.set(key, (degrees.get(key) ?? 0) + 1);
    const isChain = ({ from, to }: Link): boolean =>
      degrees.get(`from ${from.key}`) === 1 &&
      degrees.get(`to ${to.key}`) === 1 &&
      [from, to].every((box) => box.part && !this.#captions.get(box)?.isSum);
    const chained = links.filter(isChain);
    for (const { from, to } of [...chained, ...chained.toReversed()]) {
      const [a, b] = [from, to].map((box) => this.#sizes.get(box)) as [
        [number, number],
        [number, number],
      ];
      a[0] = b[0] = Math.max(a[0], b[0]);
    }
  }

  /** A title must not hide where the links from several boxes go. */
  #isTitledBelow(frame: MapFrame): boolean {
    const sources = (this.#linksIn.get(frame) ?? []).map(({ from }) => from);
    const outer = new Set(sources.filter((box) => !this.#paths.get(box)?.includes(frame)));
    return this.#flow === "down" && outer.size > 1;
  }

  #arrange(frame: MapFrame): Arranged {
    const flow = this.#flow;
    const endOf = (box: MapBox, otherwise: End): End => {
      const path = this.#paths.get(box) ?? [];
      return path.includes(frame)
        ? frame.members.indexOf(path[path.indexOf(frame) + 1] as MapMember)
        : otherwise;
    };
    const [numbers, edges, ends]: [Map<string, number>, Map<Link, number>, [End, End][]] = [
      new Map(),
      new Map(),
      [],
    ];
    for (const link of this.#linksIn.get(frame) ?? []) {
      const pair: [End, End] = [endOf(link.from, "top"), endOf(link.to, "bottom")];
      // Links from one box run together until they must part.
      const key = `${link.from.key} ${pair[1]}`;
      if (!numbers.has(key)) numbers.set(key, ends.push(pair) - 1);
      edges.set(link, numbers.get(key) as number);
    }
    const blocks = frame.members.map((member) => this.#blockOf(member));
    const ranks = inRanks({ blocks, edges: ends, gap: this.#gap, isStraight: flow === "across" });
    const isRoot = frame === this.#sheet.root;
    const [first, last, left, right] = (isRoot ? MARGINS : PADDING)[flow];
    const [before, after] = this.#isTitledBelow(frame) ? [last, first] : [first, last];
    const least = isRoot ? 0 : tabWidth(frame) + 30;
    const width = Math.max(left + ranks.width + right, flow === "down" ? least : 0);
    const height = Math.max(before + ranks.height + after, flow === "down" ? 0 : least);
    const anchor = left + ranks.width / 2 + ranks.anchor - width / 2;
    const arranged = { width, height, anchor, ranks, edges, inset: { x: left, y: before } };
    this.#arranged.set(frame, arranged);
    return arranged;
  }

  #place(member: MapMember, area: Area): void {
    this.#areas.set(member, area);
    if (!isFrame(member)) return;
    const { ranks, inset } = this.#arranged.get(member) as Arranged;
    for (const [i, inner] of member.members.entries()) {
      const { width, height } = (
        isFrame(inner) ? this.#arranged.get(inner) : this.#blockOf(inner)
      ) as RankedBlock;
      const middle = ranks.middles[i] as Point;
      const [x, y] = [
        area.x + inset.x + middle.x - width / 2,
        area.y + inset.y + middle.y - height / 2,
      ];
      this.#place(inner, { x, y, width, height });
    }
  }

  /** Where a link leaves or meets a box, on its way to or from `other`. */
  #port(box: MapBox, other: Point, side: 0 | 1): Point & { isSideways?: boolean } {
    const { x, y, width, height } = this.#areas.get(box) as Area;
    const [middle, away] = [x + width / 2, other.x - x - width / 2];
    if (this.#captions.get(box)?.isSum && Math.abs(away) > width)
      return { x: middle + (Math.sign(away) * width) / 2, y: y + height / 2, isSideways: true };
    // A link runs straight where it can, and otherwise meets the nearer half of the box.
    const reach = this.#captions.get(box)?.isSum
      ? 0
      : Math.abs(away) < width / 2 - 8
        ? width
        : width / 5;
    return { x: middle + clamp(away, -reach, reach), y: y + side * height };
  }

  #passesIn(frame: MapFrame, link: Link): Point[] {
    const [{ ranks, inset, edges }, { x, y }] = [
      this.#arranged.get(frame) as Arranged,
      this.#areas.get(frame) as Area,
    ];
    const route = ranks.routes[edges.get(link) ?? -1] ?? [];
    return route.map((point) => ({ x: x + inset.x + point.x, y: y + inset.y + point.y }));
  }

  /** Links from one box enter a frame together, by the way of the one that goes furthest, and part under its title. */
  #entry(frame: MapFrame, link: Link): Point[] {
    if (this.#paths.get(link.from)?.includes(frame)) return [];
    const together = (this.#linksIn.get(frame) ?? []).filter(({ from }) => from === link.from);
    const [pass] = together.flatMap((own) => this.#passesIn(frame, own));
    const { y } = this.#areas.get(frame) as Area;
    return pass && this.#flow === "down" && !this.#isTitledBelow(frame)
      ? [y, y + 9].map((own) => ({ x: pass.x, y: own }))
      : [];
  }

  #route(link: Link): Plan["links"][number] {
    const passes = this.#framesOn(link).flatMap((frame) => [
      ...this.#entry(frame, link),
      ...this.#passesIn(frame, link),
    ]);
    const [from, to] = [link.from, link.to].map((box) => {
      const { x, y, width } = this.#areas.get(box) as Area;
      return { x: x + width / 2, y, width };
    }) as [Point & { width: number }, Point & { width: number }];
    // Between neighbours, the narrower box decides where the link runs.
    const start = this.#port(
      link.from,
      passes[0] ?? (from.width < to.width ? this.#port(link.to, from, 0) : to),
      1,
    );
    const end = this.#port(link.to, passes.at(-1) ?? start, 0);
    const points = [start, ...passes, end];
    const at = (x: number, y: number): string =>
      (this.#flow === "down" ? [x, y] : [y, x]).map((n) => n.toFixed(1)).join(" ");
    const curves = points.slice(1).map((next, i) => {
      const last = points[i] as Point;
      const [leavesSideways, endsSideways] = [
        i === 0 && start.isSideways,
        next === end && end.isSideways,
      ];
      if (leavesSideways && !endsSideways) return `Q${at(next.x, last.y)} ${at(next.x, next.y)}`;
      if (endsSideways) return `Q${at(last.x, next.y)} ${at(next.x, next.y)}`;
      const half = (last.y + next.y) / 2;
      return `C${at(last.x, half)} ${at(next.x, half)} ${at(next.x, next.y)}`;
    });
    const [a, b] = points.slice(0, 2) as [Point, Point];
    const middle = start.isSideways ? b : { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
    const path = `M${at(start.x, start.y)}${curves.join("")}`;
    return {
      link,
      path,
      points: points.map((point) => this.#turned(point)),
      middle: this.#turned(middle),
    };
  }

  #turned({ x, y }: Point): Point {
    return this.#flow === "down" ? { x, y } : { x: y, y: x };
  }

  #areaOf(member: MapMember): Area {
    const { width, height, ...corner } = this.#areas.get(member) as Area;
    const size = this.#turned({ x: width, y: height });
    return { ...this.#turned(corner), width: size.x, height: size.y };
  }

  plan(): Plan {
    const [sheet, flow] = [this.#sheet, this.#flow];
    this.#place(sheet.root, { x: 0, y: 0, ...this.#blockOf(sheet.root) });
    const { width, height } = this.#areaOf(sheet.root);
    const placed = (frame: MapFrame): Plan["frames"][number] => {
      const area = this.#areaOf(frame);
      const last = this.#areaOf(frame.members.at(-1) as MapMember);
      const leaning = this.#isTitledBelow(frame)
        ? last.x + last.width / 2 - area.x - area.width / 2
        : (this.#arranged.get(frame)?.anchor ?? 0);
      const isAtEnd = flow === "down" && leaning < -1;
      const x = area.x + (isAtEnd ? area.width - tabWidth(frame) - 8 : 8);
      return {
        ...area,
        frame,
        title: { x, y: area.y + (this.#isTitledBelow(frame) ? area.height : 0) },
      };
    };
    return {
      sheet,
      flow,
      width,
      height,
      boxes: sheet.boxes.map((box) => ({
        ...this.#areaOf(box),
        box,
        caption: this.#captions.get(box) as Caption,
      })),
      frames: sheet.frames.toReversed().map(placed),
      links: sheet.links.map((link) => this.#route(link)),
    };
  }
}

export const planOf = (sheet: Sheet, flow: Flow, shortestLink = 0): Plan =>
  new Planner(sheet, flow, shortestLink).plan();
