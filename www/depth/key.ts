// What the marks of the chart stand for.

import { type SVGTemplateResult, svg } from "lit";
import { type Figure, type Look, flow, label } from "../figure/figure.js";
import { textWidth } from "../layout/text.js";
import type { Profile } from "../scene/profile.js";
import { driftColours } from "./chart.js";
import { TYPE } from "./plotted.js";
import { NOUNS, casesOf } from "./words.js";

export function keyOf(profiles: Profile[], width: number, look: Look): Figure {
  const [{ textScale }, rows] = [look, profiles.flatMap((profile) => profile.rows)];
  const entry = (mark: SVGTemplateResult | undefined, text: string): Figure => {
    const [size, x] = [TYPE * textScale, mark ? 14 * textScale : 0];
    const body = svg`<g transform="scale(${textScale})">${mark}</g>${label(x, 7 * textScale, text, { size, fill: look.muted })}`;
    return { width: x + 0.9 * textWidth(text, size), height: 14 * textScale, body };
  };
  const patch = (fill: string | undefined, opacity: number): SVGTemplateResult =>
    svg`<rect y="3" width="11" height="8" fill=${fill} fill-opacity=${opacity} />`;
  const { smaller, larger } = driftColours(look);
  const idle = rows.flatMap((row) => row.idle ?? []);
  const kinds = (some: typeof idle, dead: string, saturated: string): string =>
    [...new Set(some.map(({ kind }) => (kind === "dead" ? dead : saturated)))].join(" or ");
  const [cells, units] = [
    kinds(idle, "at 0", "saturated"),
    kinds(
      idle.filter((own) => casesOf(own) > 1),
      "dead",
      "always saturated",
    ),
  ];
  const entries = [
    entry(svg`<circle cx="7" cy="7" r="2.6" fill=${look.ink} />`, "size (RMS)"),
    rows.some(({ values }) => values.histogram) &&
      entry(
        svg`<path d="M0 11C5 11 5 3 7.5 3S9 11 12 11z" fill=${look.muted} fill-opacity="0.4" />`,
        "magnitudes",
      ),
    profiles[0]?.grain !== "weights" && [
      entry(patch(smaller, 0.8), "shrunk"),
      entry(patch(larger, 0.8), "grown"),
    ],
    cells && entry(patch(look.ties[1], 0.35), `cells ${cells}`),
    units && entry(patch(look.ties[1], 1), `units ${units}`),
    profiles.map(
      ({ title, stride, grain }) =>
        stride &&
        entry(
          undefined,
          `${profiles.length > 1 ? `${title}: ` : ""}one ${NOUNS[grain]} in ${stride} is shown`,
        ),
    ),
  ];
  return flow(entries.flat().filter((own) => !!own) as Figure[], width, [10 * textScale, 0]);
}
