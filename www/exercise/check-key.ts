// Marks an exercise's own answer, before an author gives it to anyone.

import { Client } from "../engine/client.js";
import { ask } from "../engine/engine.js";
import type { Scene } from "../scene/scene.js";
import { type View, readView, taskOf } from "../scene/view.js";
import { weightAt } from "../scene/weights.js";
import type { Store } from "../state/store.js";

/** Why the exercise cannot be solved, or is solved already. A scene that is no exercise has no flaw. */
export async function flawOf(scene: Scene): Promise<string | undefined> {
  const [client, view] = [new Client(), readView(scene.view)];
  const task = taskOf(view);
  if (!task) return undefined;
  const outcome = await ask((api) =>
    task.ask === "update"
      ? api.checkUpdate(client.request(scene), { weight: view.weight, decimals: task.decimals })
      : api.checkKey(client.request(scene), task, view.calls),
  );
  client.release();
  return outcome?.problem?.reason;
}

/** Sets the scene on show as an exercise, and tells its author of any flaw. */
export async function setExercise(store: Store, changes: Partial<View>): Promise<void> {
  if (changes.ask === "update") {
    // It is about the weight and the iteration on show.
    const { frame, view } = store;
    const shown = frame?.training?.shown;
    if (typeof shown === "number") store.showIteration(shown);
    store.look({ weight: weightAt(frame, view.selection) ?? view.weight });
  }
  store.look(changes);
  await store.idle();
  const scene = store.authoredScene;
  const flaw = store.frame?.exercise && (await flawOf(scene));
  if (flaw && scene === store.authoredScene) store.notify(`This is no fair exercise: ${flaw}.`);
}
