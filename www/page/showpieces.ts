// The networks among the examples. Their scenes are fetched on first use.

import { withScene } from "../scene/edits.js";
import type { Scene } from "../scene/scene.js";
import type { Desk } from "./lessons/desk.js";

export const SHOWPIECES = {
  convnet: {
    short: "A ConvNet",
    title: "A ConvNet on a picture",
    note: "Edges, then corners, then a guess. Drop a photo on it.",
    hint: "Drop a photo on the page to try your own. The filters are set by construction, and only the last layer is trained.",
  },
  transformer: {
    short: "A transformer",
    title: "A transformer on your words",
    note: "Two layers of attention guess the next word of what you type.",
    hint: "Type any words, and repeat one. The weights are set by construction, and not trained.",
  },
  moons: {
    title: "Two moons",
    note: "A small network learns the border. Stop on a weight to see why it moved.",
    hint: "Drag a slider, or any number in the code, to train afresh beside the last curve.",
  },
  shapes: {
    title: "A ConvNet learns shapes",
    note: "Its filters start as noise, and learn from pictures that the program draws.",
    hint: "Scrub through the run to watch the filters form.",
  },
  sorting: {
    title: "A transformer learns to sort",
    note: "It trains here, from random weights. Try it on your own letters as it learns.",
    hint: "Type up to six letters, and scrub through the run to see the answer change.",
  },
  ring: {
    title: "An all-reduce, hop by hop",
    note: "Four devices add up their numbers round a ring.",
    hint: "Play the all-reduce, or step through its hops.",
  },
  megatron: {
    title: "Megatron’s two matrices",
    note: "Columns, then rows, on a 2×2 mesh. Each device shows its partial sums.",
    hint: "Select a cell of y to see the devices’ parts of it, or try another strategy.",
  },
  sevenBillion: {
    title: "Seven billion parameters",
    note: "A transformer on 64 devices, with shapes alone. What does each hold and send?",
    hint: "Pin this strategy, and choose another to stand beside it.",
  },
};
export type Showpiece = keyof typeof SHOWPIECES;

export const NAMES = Object.keys(SHOWPIECES) as Showpiece[];

export const BESIDE_FIRST_SCREEN = ["convnet", "transformer"] as const;

const fetched = (table: "SCENES" | "GLIMPSES", name: Showpiece): Promise<Scene | undefined> =>
  import("../showpieces/scenes.js").then(
    (module) => module[table][name],
    () => undefined,
  );

export const glimpseOf = (name: Showpiece): Promise<Scene | undefined> => fetched("GLIMPSES", name);

/** As one edit, so that Undo brings back what was there. */
export function openScene({ store, player, close }: Desk, shown: Scene): void {
  player.leave();
  store.edit((scene) => withScene(scene, shown));
  close();
}

export const openShowpiece = (desk: Desk, name: Showpiece): Promise<void> =>
  desk.store.prepare(async () => {
    const scene = await fetched("SCENES", name);
    if (scene) openScene(desk, scene);
    else desk.close();
    desk.store.notify(
      scene ? SHOWPIECES[name].hint : "That network could not be fetched. Reload to try again.",
    );
  });
