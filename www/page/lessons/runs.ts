// A page that trains, away from a playground: its run as far as its iteration, and the figures of it.

import type { Client } from "../../engine/client.js";
import { ask } from "../../engine/engine.js";
import { type Outcome, ProblemError, isOver } from "../../engine/protocol.js";
import type { Figure, Look } from "../../figure/figure.js";
import type { Frame } from "../../layout/frame.js";
import type { Scene } from "../../scene/scene.js";
import { type View, hiddenParts } from "../../scene/view.js";
import { weightAt } from "../../scene/weights.js";
import type { RunSoFar } from "../../time/run.js";

async function answer<T>(question: Parameters<typeof ask<T>>[0]): Promise<T> {
  const { value, problem } = (await ask(question)) as Outcome<T>;
  if (problem) throw new ProblemError(problem);
  return value;
}

/** Without an iteration a run may be endless, so it gets only its brief start. */
export async function trainAsFarAs(client: Client, scene: Scene): Promise<RunSoFar | undefined> {
  if (scene.code === undefined || scene.values === false) return undefined;
  const goal = scene.iteration === "after" ? Infinity : (scene.iteration ?? 0) + 1;
  for (;;) {
    const soFar = await answer((api) => api.train(client.request(scene), goal));
    if (!soFar || isOver(soFar.status) || soFar.status.iterations >= goal) return soFar;
  }
}

async function curvesFigure(
  soFar: RunSoFar,
  { training, view }: Frame,
  look: Look,
): Promise<Figure | undefined> {
  if (!training) return undefined;
  const [{ curvesExport }, { isLogarithmic, linesOf }] = await Promise.all([
    import("../../time/export.js"),
    import("../../time/lines.js"),
  ]);
  const [{ status }, { shown, readings }] = [soFar, training];
  const lines = linesOf({ soFar, previous: undefined }, view, look);
  const at = shown === "after" ? status.iterations - 1 : shown;
  return curvesExport(
    { lines, isLog: isLogarithmic(lines, view), status, at, readings },
    shown,
    look,
  );
}

export async function learningPictures(client: Client, scene: Scene, view: View) {
  const [{ fit, landscape }, { withNames }] = await Promise.all([
    answer((api) => api.learning(client.request(scene))),
    import("../../learning/words.js"),
  ]);
  return { fit: fit && withNames(fit, view), landscape };
}

/** The Update panel if the page opens on it, and else any pictures of learning. */
async function asideFigure(
  client: Client,
  scene: Scene,
  frame: Frame,
  look: Look,
): Promise<Figure | undefined> {
  const [{ view, offers, training }, hidden] = [frame, hiddenParts(frame.view)];
  const cell = weightAt(frame, view.selection) ?? weightAt(frame, view.weight);
  if (view.aside === "update" && cell && !hidden.includes("update")) {
    const report = await answer((api) => api.update(client.request(scene), cell));
    const last = Math.max(report.iteration, (training?.iterations ?? 1) - 1);
    return (await import("../../update/export.js")).updateExport(report, last, look);
  }
  if (!offers?.learning || hidden.includes("learning")) return undefined;
  const { fit, landscape } = await learningPictures(client, scene, view);
  return (await import("../../learning/export.js")).learningExport(fit, landscape, look);
}

/** What the page shows of the run, at the iteration of `frame`. */
export async function runFigures(
  client: Client,
  scene: Scene,
  [soFar, frame]: [RunSoFar, Frame],
  look: Look,
): Promise<Figure[]> {
  const shown = { ...scene, iteration: frame.training?.shown };
  return [
    hiddenParts(frame.view).includes("time") ? undefined : await curvesFigure(soFar, frame, look),
    await asideFigure(client, shown, frame, look),
  ].filter((figure) => figure !== undefined);
}
