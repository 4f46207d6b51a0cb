import { producerOf, readersOf } from "../scene/overview.js";
import { sizeOf } from "../scene/scene.js";
import { selectedTensor } from "../scene/view.js";
import type { Store } from "./store.js";

/** Selects a tensor's first cell, at the step that makes it or first reads it. */
export function showTensor(store: Store, name: string | undefined): void {
  const [info, overview, { view }] = [store.tensor(name), store.frame?.overview, store];
  // With shapes alone there is no cell to select.
  const step = store.frame?.survey && name !== undefined ? store.network?.maker(name) : undefined;
  if (step !== undefined) store.look({ step });
  if (!info || !overview) return;
  const { id } = info.subject;
  const [producer, readers] = [producerOf(overview, id), readersOf(overview, id)];
  const isOnShow =
    producer === view.step || readers.includes(view.step) || overview.steps.length < 2;
  if (isOnShow && selectedTensor(view.selection) === name) return;
  const selection =
    sizeOf(info.shape) > 0 ? { tensor: info.name, index: info.shape.map(() => 0) } : undefined;
  store.look({ step: producer ?? readers[0] ?? view.step, selection, sliders: [], action: 0 });
}
