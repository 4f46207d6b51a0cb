// A page that trains, away from a playground: its run as far as its iteration, and the figures of it.

import type { Client } from "../../engine/client.js";
import { ask } from "../../engine/engine.js";
import { type Outcome, ProblemError, isOver } from "../../engine/protocol.js";
import type { Figure, Look } from "../../figure/figure.js";
import type { Frame } from "../../layout/frame.js";
import type { Scene } from "../../scene/scene.js";
import { type View, hiddenParts } from "../../scene/view.js";
import { weightAt } from "../../scene/weights.js";
import type { Course } from "../../time/run.js";

async function answer<T>(question: Parameters<typeof ask<T>>[0]): Promise<T> {
  const { value, problem } = (await ask(question)) as Outcome<T>;
  if (problem) throw new ProblemError(problem);
  return value;
}

/** Without an iteration a run may be endless, so it gets only its brief start. */
export async function trainAsFarAs(client: Client, scene: Scene): Promise<Course | undefined> {
  if (scene.code === undefined || scene.values === false) return undefined;
  const goal = scene.iteration === "after" ? Infinity : (scene.iteration ?? 0) + 1;
  for (;;) {
    const course = await answer((api) => api.train(client.request(scene), goal));
    if (!course || isOver(course.status) || course.status.iterations >= goal) return course;
  }
}

async function curvesFigure(
  course: Course,
  { training, view }: Frame,
  look: Look,
): Promise<Figure | undefined> {
  if (!training) return undefined;
  const [{ exported }, { isLogarithmic, linesOf }] = await Promise.all([
    import("../../time/export.js"),
    import("../../time/lines.js"),
  ]);
  const [{ status }, { shown, readings }] = [course, training];
  const lines = linesOf({ course, previous: undefined }, view, look);
  const at = shown === "after" ? status.iterations - 1 : shown;
  return exported({ lines, isLog: isLogarithmic(lines, view), status, at, readings }, shown, look);
}

export async function learningPictures(client: Client, scene: Scene, view: View) {
  const [{ fit, landscape }, { named }] = await Promise.all([
    answer((api) => api.learning(client.request(scene))),
    import("../../learning/words.js"),
  ]);
  return { fit: fit && named(fit, view), landscape };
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
    return (await import("../../update/export.js")).exported(report, last, look);
  }
  if (!offers?.learning || hidden.includes("learning")) return undefined;
  const { fit, landscape } = await learningPictures(client, scene, view);
  return (await import("../../learning/export.js")).exported(fit, landscape, look);
}

/** What the page shows of the run, at the iteration of `frame`. */
export async function runFigures(
  client: Client,
  scene: Scene,
  [course, frame]: [Course, Frame],
  look: Look,
): Promise<Figure[]> {
  const shown = { ...scene, iteration: frame.training?.shown };
  return [
    hiddenParts(frame.view).includes("time") ? undefined : await curvesFigure(course, frame, look),
    await asideFigure(client, shown, frame, look),
  ].filter((figure) => figure !== undefined);
}
