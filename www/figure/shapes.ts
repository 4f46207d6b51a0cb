// The few shapes that cells are made of. Exports draw them as SVG. The page paints them on a
// canvas, where a thousand cells cost a browser no layout.

import { type SVGTemplateResult, nothing, svg } from "lit";
import type { Box } from "../layout/grid.js";
import { FONT } from "../layout/text.js";
import { type TextStyle, baselineOf, label } from "./figure.js";

export type Line = [x1: number, y1: number, x2: number, y2: number];

export type Shape =
  | {
      kind: "box";
      box: Box;
      radius: number;
      fill: string;
      opacity: number;
      border?: string;
      isDashed: boolean;
    }
  | { kind: "lines"; lines: Line[]; stroke: string; opacity: number; width: number }
  | { kind: "text"; x: number; y: number; text: string; style: TextStyle };

const BORDER = 0.75;
const DASHES = [2, 3];

export function asSvg(shape: Shape): SVGTemplateResult {
  switch (shape.kind) {
    case "box": {
      const { box, radius, fill, opacity, border, isDashed } = shape;
      return svg`<rect x=${box.x} y=${box.y} width=${box.width} height=${box.height} rx=${radius} fill=${fill}
        fill-opacity=${opacity < 1 ? opacity : nothing} stroke=${border ?? nothing} stroke-width=${border ? BORDER : nothing}
        stroke-dasharray=${isDashed ? DASHES.join(" ") : nothing} />`;
    }
    case "lines": {
      const path = shape.lines.map(([x1, y1, x2, y2]) => `M${x1} ${y1}L${x2} ${y2}`).join("");
      return svg`<path d=${path} stroke=${shape.stroke} stroke-opacity=${shape.opacity} stroke-width=${shape.width} />`;
    }
    case "text":
      return label(shape.x, shape.y, shape.text, shape.style);
  }
}

/** A canvas is slow to take a setting, even one that it has, so a layer's like shapes are painted together. */
export function paintShapes(context: CanvasRenderingContext2D, layers: Shape[][]): void {
  const settings: Partial<CanvasRenderingContext2D> = {};
  const set: Setter = (key, value) => {
    if (settings[key] !== value) context[key] = settings[key] = value;
  };
  for (const shapes of layers) {
    const boxes = shapes.filter((shape) => shape.kind === "box");
    context.setLineDash(DASHES);
    for (const box of boxes) paintBorder(context, set, box);
    context.setLineDash([]);
    for (const { box, radius, fill, opacity } of boxes) {
      set("globalAlpha", opacity);
      set("fillStyle", fill);
      fillBox(context, box, radius, 0);
    }
    for (const shape of shapes) if (shape.kind === "lines") paintLines(context, set, shape);
    for (const shape of shapes) if (shape.kind === "text") paintText(context, set, shape);
  }
}

type Setter = <Key extends keyof CanvasRenderingContext2D>(
  key: Key,
  value: CanvasRenderingContext2D[Key],
) => void;

type Painter<Kind> = (
  context: CanvasRenderingContext2D,
  set: Setter,
  shape: Extract<Shape, { kind: Kind }>,
) => void;

function fillBox(context: CanvasRenderingContext2D, box: Box, radius: number, grown: number): void {
  const { x, y, width, height } = box;
  if (radius === 0)
    return context.fillRect(x - grown, y - grown, width + 2 * grown, height + 2 * grown);
  context.beginPath();
  context.roundRect(x - grown, y - grown, width + 2 * grown, height + 2 * grown, radius);
  context.fill();
}

const paintBorder: Painter<"box"> = (context, set, { box, radius, border, isDashed }) => {
  if (!border) return;
  set("globalAlpha", 1);
  if (isDashed) {
    set("strokeStyle", border);
    set("lineWidth", BORDER);
    context.beginPath();
    context.roundRect(box.x, box.y, box.width, box.height, radius);
    context.stroke();
  } else {
    // A larger box underneath is quicker than a stroke.
    set("fillStyle", border);
    fillBox(context, box, radius, BORDER);
  }
};

const paintLines: Painter<"lines"> = (context, set, { lines, stroke, opacity, width }) => {
  set("globalAlpha", opacity);
  set("strokeStyle", stroke);
  set("lineWidth", width);
  context.beginPath();
  for (const line of lines) {
    context.moveTo(line[0], line[1]);
    context.lineTo(line[2], line[3]);
  }
  context.stroke();
};

const paintText: Painter<"text"> = (context, set, { x, y, text, style }) => {
  const { size, fill, anchor, bold } = style;
  set("globalAlpha", 1);
  set("font", `${bold ? 700 : 400} ${size}px ${FONT}`);
  set("fillStyle", fill);
  set("textAlign", anchor === "middle" ? "center" : anchor === "end" ? "right" : "left");
  context.fillText(text, x, baselineOf(y, size));
};
