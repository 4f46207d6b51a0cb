// A figure is plain SVG made from data: literal colours, no classes and no handlers. The page and
// the exports draw the very same ones; the page finds what was pointed at by `data-` attributes.

import { type SVGTemplateResult, type TemplateResult, html, svg } from "lit";
import { guard } from "lit/directives/guard.js";
import { FONT, wrapText } from "../layout/text.js";

export interface Figure {
  width: number;
  height: number;
  body: SVGTemplateResult;
}

/** The colours of the current theme, and the size of text, where 1 is normal. */
export interface Look {
  paper: string;
  raised: string;
  ink: string;
  muted: string;
  line: string;
  light: string;
  accent: string;
  wrong: string;
  /** The colour of a gradient's name. */
  backward: string;
  /** One tie for each term of a sum. */
  ties: string[];
  textScale: number;
}

export function readLook(element: Element, textScale: number): Look {
  const style = getComputedStyle(element);
  return lookOf((name) => style.getPropertyValue(`--${name}`).trim(), textScale);
}

/** `colour` gives a variable of the theme. */
export function lookOf(colour: (name: string) => string, textScale: number): Look {
  return {
    paper: colour("paper"),
    raised: colour("raised"),
    ink: colour("ink"),
    muted: colour("muted"),
    line: colour("line"),
    light: colour("light"),
    accent: colour("accent"),
    wrong: colour("wrong"),
    backward: colour("backward"),
    ties: colour("ties").split(/\s+/),
    textScale,
  };
}

const resized = new WeakMap<Look, Look>();

/** The same look for as long as the size stays, so that what is kept stays too. */
export function withTextScale(look: Look, textScale: number): Look {
  if (look.textScale === textScale) return look;
  if (resized.get(look)?.textScale !== textScale) resized.set(look, { ...look, textScale });
  return resized.get(look) as Look;
}

/** Draws a figure, and leaves it be until the look or one of `depends` changes. */
export const cached = (depends: unknown[], look: Look, draw: () => unknown): unknown =>
  guard([...depends, look], draw);

export function drawn({ width, height, body }: Figure, name: string): TemplateResult {
  return html`<svg
    width=${Math.ceil(width)}
    height=${Math.ceil(height)}
    viewBox="0 0 ${Math.ceil(width)} ${Math.ceil(height)}"
    font-family=${FONT}
    role="img"
    aria-label=${name}
  >
    ${body}
  </svg>`;
}

export const moved = (x: number, y: number, body: unknown): SVGTemplateResult =>
  svg`<g transform="translate(${x} ${y})">${body}</g>`;

export interface TextStyle {
  size: number;
  fill: string;
  anchor?: "start" | "middle" | "end";
  bold?: boolean;
}

/** Not every SVG program honours `dominant-baseline`. */
export const baselineOf = (middle: number, size: number): number => middle + size * 0.35;

/** Text whose middle line is at `y`. */
export function label(
  x: number,
  y: number,
  text: string,
  { size, fill, anchor = "start", bold }: TextStyle,
): SVGTemplateResult {
  return svg`<text x=${x} y=${baselineOf(y, size)} font-size=${size} fill=${fill} text-anchor=${anchor} font-weight=${bold ? 700 : 400}>${text}</text>`;
}

export function paragraphs(texts: string[], width: number, style: TextStyle): Figure {
  const lines = texts.flatMap((text) => wrapText(text, style.size, width));
  const pitch = style.size * 1.4;
  return {
    width,
    height: lines.length * pitch,
    body: svg`${lines.map((line, i) => label(0, (i + 0.5) * pitch, line, style))}`,
  };
}

export function stack(figures: Figure[], gap: number, align: "start" | "middle" = "start"): Figure {
  const width = Math.max(0, ...figures.map((figure) => figure.width));
  let y = -gap;
  const parts = figures.map((figure) => {
    y += gap + figure.height;
    return moved(
      align === "middle" ? (width - figure.width) / 2 : 0,
      y - figure.height,
      figure.body,
    );
  });
  return { width, height: Math.max(0, y), body: svg`${parts}` };
}

/** Left to right, starting a new line when `width` runs out. */
export function flow(figures: Figure[], width: number, [across, down]: [number, number]): Figure {
  let [x, y, lineHeight, widest] = [0, 0, 0, 0];
  const parts = figures.map((figure) => {
    if (x > 0 && x + figure.width > width + 0.5) [x, y, lineHeight] = [0, y + lineHeight + down, 0];
    const part = moved(x, y, figure.body);
    widest = Math.max(widest, x + figure.width);
    lineHeight = Math.max(lineHeight, figure.height);
    x += figure.width + across;
    return part;
  });
  return { width: widest, height: y + lineHeight, body: svg`${parts}` };
}

export function padded({ width, height, body }: Figure, by: number): Figure {
  return { width: width + 2 * by, height: height + 2 * by, body: moved(by, by, body) };
}
