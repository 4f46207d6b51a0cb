// The row on show, in full.

import { type TemplateResult, html, nothing } from "lit";
import { type Look, drawn } from "../figure/figure.js";
import { shortNumber } from "../layout/text.js";
import type { Grain } from "../scene/profile.js";
import type { LayerReport, Statistics } from "../scene/scene.js";
import { HISTOGRAM_HEIGHT, histogramOf } from "./histogram.js";
import { MEASURES, type Measure, finiteCells } from "./profile.js";
import { ODDITIES, idleText, measureName, percent } from "./words.js";

const GAP = 14;

/** The cells that no histogram has a bin for. */
function leftOut({ cells, zeros, nans, infinities, minusInfinities }: Statistics): string[] {
  const counts = [
    [zeros, "0"],
    [nans, ODDITIES.nan],
    [infinities, ODDITIES.inf],
    [minusInfinities, ODDITIES["-inf"]],
  ] as const;
  return counts
    .filter(([count]) => count > 0)
    .map(([count, what]) => `${percent([count, cells])} are ${what}`);
}

export function detailOf(
  name: string,
  grain: Grain,
  report: LayerReport,
  width: number,
  look: Look,
): TemplateResult {
  const side = (measure: Measure): unknown => {
    const own = report[measure];
    if (!own) return nothing;
    const [heading, fill] = [
      measureName(grain, measure),
      measure === "values" ? look.muted : look.backward,
    ];
    const words = `Histogram of ${heading.toLowerCase()}, from ${shortNumber(own.least)} to ${shortNumber(own.greatest)}`;
    const isFinite = finiteCells(own) > 0;
    const notes = [...leftOut(own), ...(isFinite ? [`mean ${shortNumber(own.mean)}`] : [])].join(
      ", ",
    );
    return html`<div>
      <p>${heading}${isFinite ? html`: size <b>${shortNumber(own.size)}</b>` : nothing}</p>
      <div style="height: ${HISTOGRAM_HEIGHT * look.textScale}px">
        ${own.values.counts.length > 0 ? drawn(histogramOf(own, (width - GAP) / 2 - 1, fill, look), words) : nothing}
      </div>
      <p title=${notes}>${notes}</p>
    </div>`;
  };
  return html`<div
    class="detail"
    role="group"
    aria-label="The row on show"
    style="column-gap: ${GAP}px"
  >
    <p><b>${name}</b> ${report.idle ? idleText(report.idle) : nothing}</p>
    ${MEASURES.map(side)}
  </div>`;
}
