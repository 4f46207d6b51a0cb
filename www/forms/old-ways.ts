// Says where a scene's code keeps to what version 1 did, and offers the library's own way.

import { type TemplateResult, html } from "lit";
import type { Listing } from "../scene/scene.js";
import type { Store } from "../state/store.js";

export function oldWays(store: Store, listing: Listing): TemplateResult[] {
  const offer = (key: "strict" | "random", notice: string, title: string): TemplateResult => {
    const drop = (): void => store.edit(({ [key]: _old, ...scene }) => scene, { refitFrom: 0 });
    return html`<p class="message">${notice}<button @click=${drop}>${title}</button></p>`;
  };
  const { strict, random } = store.scene;
  const ways: TemplateResult[] = [];
  if (strict === false && listing.wasExcused)
    ways.push(offer("strict", "This scene is set to go on all the same.", "Stop as it does"));
  if (random === "own" && listing.isSeeded && listing.hasRandom)
    ways.push(
      offer(
        "random",
        "This scene is set to keep Tilescope’s own random values after a seed.",
        "Draw the library’s",
      ),
    );
  return ways;
}
