// A figure in layers: its cells on a canvas, where they cost a browser no layout, and the rest as
// SVG over that.

import { type TemplateResult, html } from "lit";
import type { Figure } from "../figure/figure.js";
import { FONT } from "../layout/text.js";

/** Only the layers' box follows the figure's size, since a resized SVG lays out all its text again. */
export const layered = (
  { width, height, body }: Figure,
  { role, name, between }: { role: "group" | "img"; name: string; between?: unknown },
): TemplateResult =>
  html`<div
    class="layers"
    role=${role}
    aria-label=${name}
    style="width: ${Math.ceil(width)}px; height: ${Math.ceil(height)}px"
  >
    <canvas aria-hidden="true"></canvas>
    ${between}
    <svg class="drawing" role="none" width="1" height="1" font-family=${FONT}>${body}</svg>
  </div>`;
