// A chart of Observable Plot as a figure.

import * as Plot from "@observablehq/plot";
import { svg } from "lit";
import type { Figure, Look } from "../figure/figure.js";

export const TYPE = 11;

/** A figure has no classes or styles, so that its export looks the same in any program. */
export function plotted(options: Plot.PlotOptions & Omit<Figure, "body">, look: Look): Figure {
  const drawn = Plot.plot({ margin: 0, color: { type: "identity" }, ...options });
  const parts = [...drawn.children].filter(({ localName }) => localName !== "style");
  for (const part of drawn.querySelectorAll("[aria-label]")) part.removeAttribute("aria-label");
  const body = svg`<g color=${look.muted} fill=${look.muted} font-size=${TYPE * look.textScale} text-anchor="middle">${parts}</g>`;
  return { width: options.width, height: options.height, body };
}
