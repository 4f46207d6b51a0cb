// The tensors before and after, forward and backward, with their arrows and legend.

import { type SVGTemplateResult, svg } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Arrow } from "../layout/arrange.js";
import type { Frame } from "../layout/frame.js";
import { textWidth } from "../layout/text.js";
import { isOn, labelOf } from "../scene/operators.js";
import { isGradient, isOfStep } from "../scene/overview.js";
import type { Step } from "../scene/scene.js";
import { type Figure, type Look, label, padded, stack, withTextScale } from "./figure.js";
import { flatOrderFigure } from "./flat-order.js";
import { legend } from "./legend.js";
import type { Lights } from "./lights.js";
import { meetingFigure } from "./meeting.js";
import { tensorFigure } from "./tensor.js";
import { tiesFigure } from "./ties.js";
import { windowFigure } from "./window.js";

export const STAGE_MARGIN = 6;

type Manner = Parameters<typeof tensorFigure>[4];

export function tensorsFigure(frame: Frame, lights: Lights, outer: Look, manner?: Manner): Figure {
  const { stage, view, steps, overview } = frame;
  const look = withTextScale(outer, stage.textScale);
  const { formula = "", picture: kind } = overview.steps[view.step] ?? {};
  const meetings = stage.meetings.map((meeting, pass) =>
    meetingFigure(meeting, pass === 0 ? formula : "gradients", stage.pictures, lights, look),
  );
  const reshaped = stage.pictures.filter(
    ({ info }) => kind === "order" && !isGradient(info) && isOfStep(overview, info, view.step),
  );
  const isAtMeeting = stage.meetings[0]?.names[2] === lights.cell?.tensor;
  const body = svg`
    <g aria-hidden="true">${stage.arrows.map((one) => arrow(one, steps, stage.width, look))}${meetings}</g>
    ${repeat(
      stage.pictures,
      ({ info }) => info.name,
      (picture) => tensorFigure(picture, view.colouring, lights, look, manner),
    )}
    ${reshaped.map((picture) => flatOrderFigure(picture, look))}
 ${windowFigure(lights.trace?.stop, stage.pictures, look)}
    ${tiesFigure(stage.pictures, lights, !isAtMeeting && !lights.trace?.stop, look)}`;
  return { width: stage.width, height: stage.height, body };
}

export function stageFigure(
  frame: Frame,
  lights: Lights,
  width: number,
  look: Look,
  manner?: Manner,
): Figure {
  const { stage } = frame;
  const key = legend(
    stage.pictures.filter(({ isBlank }) => !isBlank),
    frame,
    Math.max(width - 2 * STAGE_MARGIN, stage.width),
    look,
  );
  return padded(
    stack([tensorsFigure(frame, lights, look, manner), key], 12, "middle"),
    STAGE_MARGIN,
  );
}

function arrow(
  joint: Arrow,
  steps: readonly Step[],
  stageWidth: number,
  look: Look,
): SVGTemplateResult {
  const [[x1, y1], [x2, y2]] = [joint.from, joint.to];
  const [x, y] = [(x1 + x2) / 2, (y1 + y2) / 2];
  if (joint.kind === "sign" || joint.kind === "equals") {
    return label(x, y, joint.kind === "sign" ? joint.text : x1 === x2 ? "↓" : "→", {
      size: 22 * look.textScale,
      fill: look.muted,
      anchor: "middle",
    });
  }
  const [dx, dy, step] = [Math.sign(x2 - x1), Math.sign(y2 - y1), steps[joint.step] as Step];
  const backward =
    step.op === "dropout" && isOn(step, "training") ? "gradient, same mask" : "gradient";
  const formula = joint.kind === "forward" ? joint.formula : undefined;
  const text = formula ?? (joint.kind === "forward" ? labelOf(step) : backward);
  const style = {
    size: (!dy && Math.abs(x2 - x1) < 60 * look.textScale ? 11 : 12) * look.textScale,
    fill: look.muted,
  };
  // A short arrow carries its first word above it and the rest below.
  const [above = "", ...below] = formula || Math.abs(x2 - x1) > 160 ? [text] : text.split(" ");
  const words = dy
    ? label(x + 12, y, text, style)
    : [above, below.join(" ")].map((part, i) =>
        label(x, y + (i ? 13 : -13) * look.textScale, part, { ...style, anchor: "middle" }),
      );
  const head = `M${x2 - 7 * dx - 5 * dy} ${y2 - 7 * dy - 5 * dx}L${x2} ${y2}L${x2 - 7 * dx + 5 * dy} ${y2 - 7 * dy + 5 * dx}`;
  const drawn = svg`<path d="M${x1} ${y1}L${x2} ${y2}${head}" fill="none" stroke=${look.muted} stroke-width="1.75" stroke-linecap="round" stroke-linejoin="round" />${words}`;
  // In a narrow column, an arrow steps aside to make room for its words.
  const aside = dy ? Math.min(x - 8, x + 14 + textWidth(text, style.size) - stageWidth) : 0;
  return aside > 0 ? svg`<g transform="translate(${-aside} 0)">${drawn}</g>` : drawn;
}
