// The versions on show as one figure, with their titles, their findings and the key.

import { type Figure, type Look, flow, paragraphs, stack } from "../figure/figure.js";
import type { Profile } from "../scene/profile.js";
import { type Scales, depthChart, roomyHeight } from "./chart.js";
import { findingsOf } from "./findings.js";
import { keyOf } from "./key.js";

const WIDTH = 440;

export function depthExport(profiles: Profile[], scales: Scales, look: Look): Figure {
  const width = WIDTH * look.textScale;
  const text = (lines: string[], size: number, bold = false): Figure =>
    paragraphs(lines, width, { size: size * look.textScale, fill: look.ink, bold });
  const version = (profile: Profile): Figure =>
    stack(
      [
        text([profiles.length > 1 ? profile.title : "Depth"], 15, true),
        depthChart(profile, scales, { width, height: roomyHeight(scales, width, look) }, look),
        text(findingsOf(profile), 12),
      ],
      6,
    );
  const versions = flow(profiles.map(version), Infinity, [28, 0]);
  return stack([versions, keyOf(profiles, versions.width, look)], 8);
}
