// The networks that stand beside the first screen. Their scenes are fetched on first use.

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
};
export type Showpiece = keyof typeof SHOWPIECES;

export const NAMES = Object.keys(SHOWPIECES) as Showpiece[];

export const sceneOf = (name: Showpiece): Promise<Scene | undefined> =>
  import("../showpieces/scenes.js").then(
    ({ SCENES }) => SCENES[name],
    () => undefined,
  );

/** As one edit, so that Undo brings back what was there. */
export function openScene({ store, player, close }: Desk, shown: Scene): void {
  player.leave();
  store.edit((scene) => withScene(scene, shown));
  close();
}

export const openShowpiece = (desk: Desk, name: Showpiece): Promise<void> =>
  desk.store.prepare(async () => {
    const scene = await sceneOf(name);
    if (scene) openScene(desk, scene);
    else desk.close();
    desk.store.notify(
      scene ? SHOWPIECES[name].hint : "That network could not be fetched. Reload to try again.",
    );
  });
