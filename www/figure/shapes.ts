// The few shapes that cells are made of. Exports draw them as SVG. The stage paints them on a
// canvas, where a thousand cells cost a browser no layout.

import { type SVGTemplateResult, nothing, svg } from "lit";
import type { Box } from "../layout/grid.js";
import { FONT } from "../layout/text.js";
import { type TextStyle, baselineOf, label } from "./figure.js";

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
  | { kind: "path"; path: string; stroke: string; opacity: number; width: number }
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
    case "path":
      return svg`<path d=${shape.path} stroke=${shape.stroke} stroke-opacity=${shape.opacity} stroke-width=${shape.width} />`;
    case "text":
      return label(shape.x, shape.y, shape.text, shape.style);
  }
}

/** A canvas is slow to take a setting, even one that it has, so each is set only when it changes. */
export function painter(context: CanvasRenderingContext2D): (shape: Shape) => void {
  const settings: Partial<CanvasRenderingContext2D> = {};
  const set = <Key extends keyof CanvasRenderingContext2D>(
    key: Key,
    value: CanvasRenderingContext2D[Key],
  ): void => {
    if (settings[key] !== value) context[key] = settings[key] = value;
  };
  return (shape) => {
    set("globalAlpha", shape.kind === "path" ? shape.opacity : 1);
    if (shape.kind === "text") {
      const { size, fill, anchor, bold } = shape.style;
      set("font", `${bold ? 700 : 400} ${size}px ${FONT}`);
      set("fillStyle", fill);
      set("textAlign", anchor === "middle" ? "center" : anchor === "end" ? "right" : "left");
      context.fillText(shape.text, shape.x, baselineOf(shape.y, size));
    } else if (shape.kind === "path") {
      set("strokeStyle", shape.stroke);
      set("lineWidth", shape.width);
      context.stroke(new Path2D(shape.path));
    } else {
      const { box, radius, border, isDashed } = shape;
      const outline = (grown: number): void => {
        context.beginPath();
        const [x, y, width, height] = [
          box.x - grown,
          box.y - grown,
          box.width + 2 * grown,
          box.height + 2 * grown,
        ];
        if (radius > 0) context.roundRect(x, y, width, height, radius);
        else context.rect(x, y, width, height);
      };
      outline(border && !isDashed ? BORDER : 0);
      if (border && isDashed) {
        set("strokeStyle", border);
        set("lineWidth", BORDER);
        context.setLineDash(DASHES);
        context.stroke();
        context.setLineDash([]);
      } else if (border) {
        // Two fills are quicker than a fill and a stroke.
        set("fillStyle", border);
        context.fill();
        outline(0);
      }
      set("globalAlpha", shape.opacity);
      set("fillStyle", shape.fill);
      context.fill();
    }
  };
}
