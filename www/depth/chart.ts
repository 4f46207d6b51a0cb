// One version of a network, with depth running downward: its values, its gradients and its idle share.

import * as Plot from "@observablehq/plot";
import { nothing, svg } from "lit";
import { type Figure, type Look, label, moved } from "../figure/figure.js";
import { textWidth } from "../layout/text.js";
import type { Profile } from "../scene/profile.js";
import { clamp, range } from "../scene/scene.js";
import { FEWEST_LAYERS } from "./findings.js";
import { rowLabels } from "./names.js";
import { TYPE, plotted } from "./plotted.js";
import { MEASURES, type Measure, outlineOf } from "./profile.js";
import { ODDITIES, casesOf, measureName } from "./words.js";

/** Before the text's scale. */
const SIZES = { heading: 17, axis: 19, gap: 9, idle: 34, pitch: 30, abreast: 255 };
/** The axis spans at least these powers of ten, so that a steady network looks steady. */
const LEAST_SPAN = [-2.4, 1.5] as const;
/** A size has its full colour once it is this many powers of ten from where its pass began. */
const FULL_DRIFT = 1.5;

/** What versions that stand side by side have in common. */
export interface Scales {
  /** The ends of the axis, as powers of ten. */
  powers: [number, number];
  rows: number;
  /** The length of the longest name. */
  letters: number;
  measures: Measure[];
  hasIdle: boolean;
}

export interface Chart extends Figure {
  /** Where the rows lie: once, or once for each measure if those are one above the other. */
  bands: { top: number; height: number }[];
}

export function scalesOf(profiles: Profile[]): Scales {
  const rows = profiles.flatMap((profile) => profile.rows);
  const powers = rows
    .flatMap((row) => MEASURES.flatMap((measure) => row[measure]?.size || []))
    .map(Math.log10);
  const [least, most] = [Math.min(0, ...powers), Math.max(0, ...powers)];
  const margin = 0.04 * (most - least);
  return {
    powers: [
      Math.min(LEAST_SPAN[0], least - 1 - margin),
      Math.max(LEAST_SPAN[1], most + 0.7 + margin),
    ],
    rows: Math.max(...profiles.map((profile) => profile.rows.length)),
    letters: Math.max(...rows.map(({ name }) => name.length)),
    measures: MEASURES.filter((measure) => rows.some((row) => row[measure])),
    hasIdle: rows.some(({ idle }) => idle),
  };
}

const bandCount = ({ measures }: Scales, width: number, { textScale }: Look): number =>
  width < SIZES.abreast * textScale ? measures.length : 1;

export const roomyHeight = (scales: Scales, width: number, look: Look): number =>
  bandCount(scales, width, look) *
  look.textScale *
  (SIZES.heading +
    SIZES.axis +
    Math.min(scales.rows * SIZES.pitch, 440 / bandCount(scales, width, look)));

export const driftColours = ({
  accent,
  ties,
  ink,
}: Look): Record<"smaller" | "larger", string> => ({
  smaller: accent,
  larger: ties[0] ?? ink,
});

const powerText = (power: number): string =>
  Math.abs(power) <= 2
    ? String([0.01, 0.1, 1, 10, 100][power + 2])
    : `1e${power}`.replace("-", "−");

function ticksOf([least, most]: Scales["powers"], width: number, look: Look): number[] {
  const perPower = width / (most - least);
  const room = textWidth(powerText(Math.ceil(least)), TYPE * look.textScale) + 2;
  const interval =
    [1, 2, 3, 4, 5, 10, 20, 50, 100, 200].find((own) => own * perPower >= room) ?? 300;
  const first = Math.ceil(least / interval);
  // At an edge, a tick's number would run into that of the next chart.
  const isInside = (power: number): boolean =>
    Math.min(power - least, most - power) * perPower > room / 2 - 6;
  return range(Math.floor(most / interval) - first + 1)
    .map((i) => (first + i) * interval)
    .filter(isInside);
}

interface Room {
  width: number;
  /** The height of the rows alone. */
  height: number;
}

/** Row `i` lies between `i` and `i + 1`. */
const framing = ({ width, height }: Room, { rows }: Scales, { textScale }: Look) => ({
  width,
  height: height + SIZES.axis * textScale,
  marginBottom: SIZES.axis * textScale,
  y: { domain: [rows, 0], axis: null },
});

function sizesChart(
  { rows, grain, alike }: Profile,
  measure: Measure,
  scales: Scales,
  room: Room,
  look: Look,
): Figure {
  const [{ textScale }, [least, most], pitch] = [look, scales.powers, room.height / scales.rows];
  const points = rows.map((row, i) => {
    const { size, holds } = row[measure] ?? {};
    return {
      spread: row[measure],
      i,
      y: i + 0.5,
      power: size ? Math.log10(size) : NaN,
      size,
      holds,
    };
  });
  const sized = points.filter(({ size }) => size);
  // Drift is counted from where the pass enters the like layers. Weights do not follow from one another.
  const [begin, end] = alike && alike[1] - alike[0] >= FEWEST_LAYERS ? alike : [0, rows.length];
  const after = points.filter(({ i }) => (measure === "values" ? i >= begin : i < end));
  const start =
    grain === "weights"
      ? undefined
      : after.filter(({ size }) => size).at(measure === "values" ? 0 : -1)?.power;
  const colours = driftColours(look);
  const drift = (power: number): number =>
    clamp((power - (start ?? power)) / FULL_DRIFT, -1, 1) || 0;
  const colourAt = ({ power }: { power: number }): string =>
    colours[drift(power) < 0 ? "smaller" : "larger"];
  const ridges = points.flatMap(({ spread = {}, i, power: own }) =>
    outlineOf(spread)
      .filter(({ power }) => power >= least && power <= most)
      .map(({ power, height }) => ({
        i,
        x: power,
        y1: i + 0.92,
        y2: i + 0.92 - 0.84 * height,
        power: after.some((point) => point.i === i) ? own : NaN,
      })),
  );
  const ridge = { x: "x", y1: "y1", y2: "y2", z: "i", curve: "monotone-x" } as const;
  const strength = ({ power }: { power: number }): number => Math.abs(drift(power));
  const wedge = (side: "smaller" | "larger", from: number): Plot.Markish =>
    Plot.areaX(after, {
      y: "y",
      x1: from,
      x2: ({ power }) => Math[side === "smaller" ? "min" : "max"](power, from),
      fill: colours[side],
      fillOpacity: 0.16,
    });
  // Where rows are closer than lines of text, a word stands for those just under it too.
  const apart = (
    some: typeof points,
    text: (point: (typeof points)[number]) => unknown,
  ): typeof points =>
    some.reduce<typeof points>((kept, point) => {
      const last = kept.findLast((other) => text(other) === text(point));
      return last && (point.i - last.i) * pitch < TYPE * textScale ? kept : [...kept, point];
    }, []);
  const tag = { y: "y", fontWeight: 700, stroke: look.paper, strokeWidth: 3 };
  const ticks = ticksOf(scales.powers, room.width, look);
  const marks = [
    Plot.frame({ fill: look.paper, stroke: look.line, rx: 3 }),
    Plot.ruleX(ticks, { stroke: look.line, strokeOpacity: 0.6 }),
    start === undefined ? [] : [wedge("smaller", start), wedge("larger", start)],
    Plot.areaY(ridges, {
      ...ridge,
      fill: look.muted,
      fillOpacity: (own) => 0.34 * (1 - strength(own)),
    }),
    Plot.areaY(ridges, { ...ridge, fill: colourAt, fillOpacity: (own) => 0.8 * strength(own) }),
    start === undefined
      ? []
      : Plot.line(points, { x: "power", y: "y", stroke: look.ink, strokeWidth: 1.4 * textScale }),
    Plot.dot(sized, {
      x: "power",
      y: "y",
      fill: look.ink,
      r: clamp(pitch / 4, 1.1, 2.6 * textScale),
    }),
    Plot.text(
      apart(
        points.filter(({ size, holds }) => size === 0 && !holds),
        () => 0,
      ),
      { ...tag, text: () => "0", frameAnchor: "left", dx: 4, fill: colours.smaller },
    ),
    Plot.text(
      apart(
        points.filter(({ holds }) => holds),
        ({ holds }) => holds,
      ),
      {
        ...tag,
        text: ({ holds }) => ODDITIES[holds as keyof typeof ODDITIES],
        frameAnchor: "right",
        dx: -3,
        fill: ({ holds }) => (holds === "-inf" ? look.muted : look.wrong),
      },
    ),
    Plot.axisX(ticks, { tickFormat: powerText, tickSize: 3, tickPadding: 2, label: null }),
  ];
  return plotted(
    {
      ...framing(room, scales, look),
      x: { domain: scales.powers },
      opacity: { type: "identity" },
      marks,
    },
    look,
  );
}

/** A pale bar for the cells, and a solid one for the units. */
function idleChart({ rows }: Profile, scales: Scales, room: Room, look: Look): Figure {
  const bars = (of: "cells" | "units", fillOpacity: number): Plot.Markish =>
    Plot.rect(
      rows.flatMap(({ idle }, i) =>
        idle && (of === "cells" || casesOf(idle) > 1)
          ? [{ share: idle[of][0] / idle[of][1], y1: i + 0.2, y2: i + 0.8 }]
          : [],
      ),
      { x1: 0, x2: "share", y1: "y1", y2: "y2", fill: look.ties[1], fillOpacity },
    );
  const marks = [
    Plot.frame({ fill: look.paper, stroke: look.line, rx: 3 }),
    bars("cells", 0.35),
    bars("units", 1),
    Plot.axisX([1], {
      tickFormat: () => "100%",
      textAnchor: "end",
      tickSize: 3,
      tickPadding: 2,
      label: null,
    }),
  ];
  return plotted({ ...framing(room, scales, look), x: { domain: [0, 1] }, marks }, look);
}

function idleHeading({ rows }: Profile, isCramped: boolean): string {
  const kinds = new Set(rows.flatMap(({ idle }) => idle?.kind ?? []));
  if (kinds.size > 1) return "Idle";
  return kinds.has("dead") ? "Dead" : isCramped ? "Sat." : "Saturated";
}

function namesOf({ rows }: Profile, pitch: number, width: number, look: Look): unknown {
  const size = TYPE * look.textScale;
  const labels = rowLabels(
    rows.map(({ name }) => name),
    size / pitch,
    Math.floor(width / textWidth("n", size)),
  );
  return [...labels].map(([i, text]) =>
    label(width, (i + 0.5) * pitch, text, { size, fill: look.ink, anchor: "end" }),
  );
}

export function depthChart(
  profile: Profile,
  scales: Scales,
  { width, height }: Room,
  look: Look,
): Chart {
  const [{ textScale }, count] = [look, bandCount(scales, width, look)];
  const [heading, gap] = [SIZES.heading * textScale, SIZES.gap * textScale];
  const rowsHeight = height / count - heading - SIZES.axis * textScale;
  const pitch = rowsHeight / scales.rows;
  const groups = count === 1 ? [scales.measures] : scales.measures.map((measure) => [measure]);
  const namesWidth = Math.min(
    width * (count === 1 ? 0.27 : 0.36),
    textWidth("n", TYPE * textScale) * (scales.letters + 0.5),
  );
  const names = namesOf(profile, pitch, namesWidth, look);
  const idleWidth = scales.hasIdle ? Math.min(SIZES.idle * textScale, 0.15 * width) : 0;
  const left = namesWidth + gap / 2;
  const shared = width - 1 - left - (idleWidth && idleWidth + gap);
  const title = (
    x: number,
    text: string,
    fill = look.ink,
    anchor: "middle" | "end" = "middle",
  ): unknown =>
    label(x, heading / 2 - 1, text, { size: (TYPE + 0.5) * textScale, fill, anchor, bold: true });
  const band = (measures: Measure[], b: number): unknown => {
    const room = { width: (shared + gap) / measures.length - gap, height: rowsHeight };
    const panel = (measure: Measure, i: number): unknown => {
      const x = left + i * (room.width + gap);
      const arrow = profile.grain === "weights" ? "" : measure === "values" ? " ↓" : " ↑";
      return svg`${title(x + room.width / 2, measureName(profile.grain, measure) + arrow, measure === "values" ? look.ink : look.backward)}
        ${moved(x, heading, sizesChart(profile, measure, scales, room, look).body)}`;
    };
    const idle = (): unknown =>
      svg`${title(width - 1, idleHeading(profile, room.width < 112 * textScale), look.ties[1], "end")}
        ${moved(width - 1 - idleWidth, heading, idleChart(profile, scales, { ...room, width: idleWidth }, look).body)}`;
    const hasIdle = b === 0 && profile.rows.some((row) => row.idle);
    return moved(0, (b * height) / count, [
      moved(0, heading, names),
      measures.map(panel),
      hasIdle ? idle() : nothing,
    ]);
  };
  const bands = groups.map((_, b) => ({
    top: (b * height) / count + heading,
    height: pitch * profile.rows.length,
  }));
  return { width, height, body: svg`${groups.map(band)}`, bands };
}
