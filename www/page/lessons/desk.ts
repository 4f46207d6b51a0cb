import type { LitElement } from "lit";
import type { Player } from "../../lessons/player.js";
import type { Store } from "../../state/store.js";

/** What the dialog's parts work on. */
export interface Desk {
  store: Store;
  player: Player;
  host: LitElement;
  close(): void;
}
