// Makes a file's tensor one of the scene's inputs.

import { isImage } from "../../package/readers.js";
import { ask } from "../engine/engine.js";
import { type Outcome, invalid } from "../engine/protocol.js";
import { isKernel } from "../layout/window.js";
import { withInput } from "../scene/edits.js";
import { withTensor } from "../scene/graph.js";
import { withPhoto } from "../scene/photo.js";
import { type Scene, type TensorSpec, same } from "../scene/scene.js";
import { givenAs, supplanting, usedInputs } from "../scene/supplanting.js";
import type { Store } from "../state/store.js";

/** It goes to the input on show, unless one is `wanted`. Gives sentences on what was done. */
export async function place(
  store: Store,
  fileName: string,
  tensor: TensorSpec,
  wanted?: string,
): Promise<Outcome<{ input: string; notices: string[] }>> {
  await store.idle();
  const isPhoto = isImage(fileName) && tensor.shape.length === 3;
  const { steps, input: old } = store.scene;
  const [shape, wasMatrix] = [tensor.shape.map(Number), old?.shape.length === 2];
  const fit = isPhoto ? await ask((api) => api.fitToPhoto(steps, shape, wasMatrix)) : undefined;
  if (fit?.problem) return { problem: fit.problem };
  // An edit may have come in the meantime.
  if (!same(store.scene.steps, steps)) return place(store, fileName, tensor, wanted);
  const { scene, frame, view } = store;
  const listing = scene.code?.startsWith(frame?.listing?.code ?? "") ? frame?.listing : undefined;
  // Code need not have an x, though code that fails may be waiting for one.
  const used = listing && !store.problem ? usedInputs(listing) : [];
  const isChosen = view.input !== "x" || used.includes(view.input);
  const shown = isChosen ? view.input : (used[0] ?? view.input);
  const [overview, chosen] = [frame?.overview, store.tensor(shown)];
  // Editing a weight chooses the kernel, but a photograph is meant for the window to slide over.
  const isForWindow = isPhoto && overview && chosen && isKernel(overview, view.step, chosen);
  const input = wanted ?? (isForWindow ? (used[0] ?? "x") : shown);
  const put = (now: Scene, name: string): Scene => {
    if (name !== "x") return withTensor(now, name, tensor);
    return fit?.value ? withPhoto(now, tensor, fit.value) : withInput(now, tensor);
  };

  const given = listing ? givenAs(scene, listing, input) : input;
  if (given !== undefined) {
    store.edit((now) => put(now, given), { refitFrom: 0 });
    const isPlain = given === "x" && !wanted && !listing;
    return {
      value: {
        input: given,
        notices: isPlain ? [] : [`${fileName} is now ${listing ? given : store.title(given)}.`],
      },
    };
  }
  const way = listing && supplanting(scene, listing, input);
  if (!way) {
    const reason = `the code makes ${store.title(input)} itself, and not in one assignment of its own. Choose another input, or have the code read a name that it does not assign`;
    return { problem: invalid(reason) };
  }
  store.edit((now) => put(way.change(now), way.variable), { refitFrom: 0 });
  const notices = [`${fileName} is now ${way.variable}, so line ${way.line} is a comment.`];
  return { value: { input: way.variable, notices } };
}
