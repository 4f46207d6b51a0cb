// Play as a looping GIF, for slides.

import { ask } from "../engine/engine.js";
import { type Export, compose, toCanvas } from "../figure/export.js";
import type { Look } from "../figure/figure.js";
import { Lights } from "../figure/lights.js";
import { type Frame, windowsOf } from "../layout/frame.js";
import { sweepOf } from "../layout/sweep.js";
import type { Store } from "../state/store.js";
import { SWEEP_INTERVAL_MS } from "../state/sweep.js";

const MAX_FRAMES = 48;
const MAX_SIDE = 1400;

/** An exercise has none, since its traces would tell the answer. */
export const canAnimate = (frame: Frame): boolean =>
  !frame.exercise && sweepOf(frame, 1).length > 0;

export async function toGif(
  store: Store,
  frame: Frame,
  chosen: Export[],
  look: Look,
): Promise<Blob> {
  const request = store.request();
  const figures = await Promise.all(
    sweepOf(frame, MAX_FRAMES).map(async (cell) => {
      const trace = (
        await ask((api) => api.trace(request, frame.view, cell, windowsOf(frame.stage.pictures)))
      )?.value;
      return compose(frame, chosen, new Lights(cell, trace), look);
    }),
  );
  // The arithmetic may take more lines in one frame than in another.
  const [width, height] = (["width", "height"] as const).map((side) =>
    Math.max(...figures.map((figure) => figure[side])),
  ) as [number, number];
  const scale = Math.min(1.5, MAX_SIDE / Math.max(width, height));
  const canvases = await Promise.all(
    figures.map((figure) => toCanvas({ ...figure, width, height }, scale)),
  );
  const { encode } = await import("modern-gif");
  return encode({
    format: "blob",
    width: canvases[0]?.width ?? 1,
    height: canvases[0]?.height ?? 1,
    frames: canvases.map((data) => ({ data, delay: SWEEP_INTERVAL_MS })),
  });
}
