// Play, or a run, as a looping GIF, for slides.

import { ask } from "../engine/engine.js";
import { type Export, compose, toCanvas } from "../figure/export.js";
import type { Figure } from "../figure/figure.js";
import { Lights } from "../figure/lights.js";
import { type Frame, windowsOf } from "../layout/frame.js";
import { sweepOf } from "../layout/sweep.js";
import { SWEEP_INTERVAL_MS } from "../state/sweep.js";
import type { Context } from "../views/context.js";

const MAX_FRAMES = 48;
const MAX_SIDE = 1400;
/** How long a run takes, how long each of its pictures may stay, and how long its last does. */
const RUN_MS = { whole: 6000, longest: 500, last: 1500 };

/** An exercise has none, since its traces would tell the answer. */
export const canAnimate = (frame: Frame): boolean =>
  !frame.exercise && sweepOf(frame, 1).length > 0;

export async function toGif(
  { store, look, devicesFigure }: Context,
  frame: Frame,
  chosen: Export[],
): Promise<Blob> {
  const request = store.request();
  const figures = await Promise.all(
    sweepOf(frame, MAX_FRAMES).map(async (cell) => {
      const trace = (
        await ask((api) => api.trace(request, frame.view, cell, windowsOf(frame.stage.pictures)))
      )?.value;
      const lights = new Lights(cell, trace);
      return compose(frame, chosen, lights, look, {
        tiles: frame.devices && devicesFigure(lights),
      });
    }),
  );
  return encoded(figures, () => SWEEP_INTERVAL_MS);
}

/**
 * Takes the page through evenly chosen iterations, and back to where it was. `draw` gives nothing while
 * a panel is still asking the worker. It gives up if the code changes, or once `isWanted` is false.
 */
export async function runToGif(
  { store, time }: Context,
  draw: () => Figure | undefined,
  isWanted: (done: number, count: number) => boolean,
): Promise<Blob | undefined> {
  const [{ iteration: named, code }, { iteration: shown }] = [store.scene, store];
  const { iterations = 1 } = store.frame?.training ?? {};
  const count = Math.min(MAX_FRAMES, iterations);
  const figures: Figure[] = [];
  const visit = async (iteration: number): Promise<Figure | undefined> => {
    store.showIteration(iteration);
    await time.drawn();
    return draw() ?? time.drawn().then(draw);
  };
  // The last comes first, so that the colour scales know how far they have to reach.
  await visit(iterations - 1);
  let done = 0;
  for (; done < count && isWanted(done, count) && store.scene.code === code; done++) {
    // oxlint-disable-next-line no-await-in-loop -- the page shows one iteration at a time.
    const figure = await visit(Math.round((done * (iterations - 1)) / Math.max(1, count - 1)));
    if (figure) figures.push(figure);
  }
  if (store.scene.code === code)
    store.showIteration(named, typeof shown === "number" ? shown : undefined);
  if (done < count || figures.length === 0) return undefined;
  const delay = Math.min(RUN_MS.longest, RUN_MS.whole / count);
  return encoded(figures, (i) => (i + 1 < figures.length ? delay : RUN_MS.last));
}

async function encoded(figures: Figure[], delayOf: (frame: number) => number): Promise<Blob> {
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
    frames: canvases.map((data, i) => ({ data, delay: delayOf(i) })),
  });
}
