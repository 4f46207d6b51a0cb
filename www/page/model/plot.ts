// A bar for each node in the order in which they run: its error or, with nothing to compare, its magnitude.

import { type TemplateResult, html, svg } from "lit";
import type { NodeReport } from "../../../package/readers.js";
import { clamp } from "../../scene/scene.js";
import { type Findings, brief, errorText } from "./findings.js";

/** In powers of ten, from the foot of the plot to its top. */
const SCALES = { error: [-8, 0], magnitude: [-3, 5] } as const;

export function plot(
  nodes: NodeReport[],
  findings: Findings,
  measure: keyof typeof SCALES,
  open: (node: NodeReport) => void,
): TemplateResult {
  const [least, most] = SCALES[measure];
  const points = nodes.flatMap((node) => {
    const [summary, match] = [findings.summary(node), findings.match(node)];
    if (measure === "error")
      return match ? [{ node, size: match.error ?? Infinity, text: errorText(match) }] : [];
    const size =
      summary?.nan || summary?.infinite
        ? Infinity
        : Math.max(0, ...(summary?.range ?? []).map(Math.abs));
    return summary?.dtype.includes("float")
      ? [{ node, size, text: size === Infinity ? "not finite" : `up to ${brief(size)}` }]
      : [];
  });
  const bars = points.map(({ node, size, text }, i) => {
    const height = clamp((Math.log10(size) - least) / (most - least), 0.02, 1);
    return svg`<g class=${findings.isFlagged(node) ? "flagged" : ""} @click=${() => open(node)}>
      <title>${node.name}: ${text}</title>
      <rect x=${i} width="1" height="1" fill="transparent" />
      <rect x=${i + 0.1} y=${1 - height} width="0.8" height=${height} fill="currentColor" /></g>`;
  });
  const title =
    measure === "error"
      ? "Each matched node’s error, as a share of its largest value"
      : "Each node’s largest magnitude";
  return html`<figure class="plot">
    <span aria-hidden="true"
      ><small>${brief(10 ** most)}</small><small>${brief(10 ** least)}</small></span
    >
    <svg
      viewBox="0 0 ${Math.max(points.length, 24)} 1"
      preserveAspectRatio="none"
      role="img"
      aria-label=${title}
    >
      ${bars}
    </svg>
    <figcaption class="hint">
      ${title}, from the first to the last. Click a bar to open its node.
    </figcaption>
  </figure>`;
}
