// The gallery's pictures. Each is its scene, run by the engine and drawn in the present theme.

import { Client } from "../engine/client.js";
import { askForFrame } from "../engine/frames.js";
import { toDataUrl, withPortableImages } from "../figure/export.js";
import { type Figure, type Look, padded } from "../figure/figure.js";
import { Lights } from "../figure/lights.js";
import { tensorsFigure } from "../figure/stage.js";
import { type Frame, hasCells } from "../layout/frame.js";
import { isGradient, named } from "../scene/overview.js";
import type { Scene } from "../scene/scene.js";
import { readView, selectedTensor } from "../scene/view.js";
import { learningPictures, trainAsFarAs } from "./lessons/runs.js";

const ROOM = { width: 460, height: 250, textScale: 1 };

const drawn = new WeakMap<Scene, { paper: string; image: Promise<string> }>();
/** They take turns, so that the first are on show while the rest are made. */
let queue: Promise<unknown> = Promise.resolve();

/** Many pictures are made at once, so a run goes no further than this. */
const LATEST_ITERATION = 40;

/** The data under the network's answers, or else the path over the loss. */
async function learningOf(client: Client, scene: Scene, look: Look): Promise<Figure | undefined> {
  const early = {
    ...scene,
    iteration: Math.min(Number(scene.iteration) || Infinity, LATEST_ITERATION),
  };
  const soFar = await trainAsFarAs(client, early);
  if (!soFar) return undefined;
  const iteration = Math.min(early.iteration, soFar.status.iterations - 1);
  const { fit, landscape } = await learningPictures(
    client,
    { ...scene, iteration },
    readView(scene.view),
  );
  const small = { ...look, textScale: 1 };
  if (landscape) {
    const { groundOf, landscapeFigure } = await import("../learning/landscape.js");
    return landscapeFigure(landscape, groundOf(landscape, ROOM, small), small);
  }
  const { fitFigure, plotOf } = await import("../learning/fit.js");
  return fit && fitFigure(fit, plotOf(fit, ROOM, small), small);
}

async function draw(scene: Scene, look: Look): Promise<string> {
  const [client, view] = [new Client(), readView(scene.view)];
  const learnt =
    view.aside === "learning" && (await learningOf(client, scene, look).catch(() => undefined));
  if (learnt) {
    client.release();
    return toDataUrl(padded(learnt, 6));
  }
  const hiding = async (...hide: string[]): Promise<Frame | undefined> => {
    const request = { view: { ...view, hide, omit: [] }, room: ROOM, panels: [] };
    return (await askForFrame(() => ({ ...client.request(scene), ...request })))?.value;
  };
  // Gradients are drawn only where one is selected.
  const forward = await hiding("backward", "compare");
  const selected = named(forward?.overview, selectedTensor(view.selection));
  const frame = selected && isGradient(selected) ? await hiding("compare") : forward;
  client.release();
  if (!frame || !hasCells(frame)) return "";
  const lights = new Lights(frame.view.selection, frame.trace);
  return toDataUrl(
    padded(tensorsFigure(withPortableImages(frame), lights, { ...look, textScale: 1 }), 6),
  );
}

/** As a data URL, which is empty if the scene is refused or has no tensor. */
export function previewOf(scene: Scene, look: Look): Promise<string> {
  const known = drawn.get(scene);
  if (known?.paper === look.paper) return known.image;
  const image = queue.then(() => draw(scene, look));
  drawn.set(scene, { paper: look.paper, image });
  return (queue = image);
}
