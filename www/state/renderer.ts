// Asks the worker for frames, and knows all that a frame depends on beside its scene.

import { Client } from "../engine/client.js";
import { askForFrame } from "../engine/frames.js";
import type { Outcome } from "../engine/protocol.js";
import type { Room } from "../layout/fitter.js";
import type { Frame } from "../layout/frame.js";
import type { Progress, Scene } from "../scene/scene.js";
import { PANELS, type View, asideOfNetwork, openPanel, readView } from "../scene/view.js";
import type { Preferences } from "./preferences.js";
import { Workbook } from "./workbook.js";

/** The size of a projector's text on a screen of 1280×720. */
const PROJECTED = 1.3;

/** The stage's room, and how many times larger than 1280×720 the playground is. */
export type Space = Omit<Room, "textScale"> & { magnification: number };

export class Renderer {
  readonly client = new Client();
  room: Space = { width: 640, height: 480, magnification: 1 };
  wantsEveryPanel = false;
  /** How far the worker has got with the latest frame. */
  progress: Progress | undefined;
  /** Whether an exercise shows its answer, which it does only until it is left. */
  isRevealed = false;
  /** The iteration to show while the scene names none. */
  followed: number | undefined;
  readonly #preferences: Pick<Preferences, "settings">;
  readonly #progressed: () => void;

  constructor(preferences: Pick<Preferences, "settings">, progressed: () => void) {
    [this.#preferences, this.#progressed] = [preferences, progressed];
  }

  /** The size of text in figures, where 1 is normal. */
  textScale({ projector }: View): number {
    return projector || this.#preferences.settings.projector
      ? PROJECTED * this.room.magnification
      : 1;
  }

  render(
    scene: Scene,
    { refitFrom, ...asking }: { signal: AbortSignal; last?: Frame; refitFrom?: number },
  ): Promise<Outcome<Frame> | undefined> {
    const view = readView(scene.view);
    const room = { ...this.room, textScale: this.textScale(view) };
    const panels = PANELS.filter((panel) => this.wantsEveryPanel || panel === openPanel(view));
    const attempt = view.ask && { ...new Workbook(scene).current, isRevealed: this.isRevealed };
    const yieldsToMap = !this.wantsEveryPanel && !view.ask && asideOfNetwork(view) !== "panel";
    this.progress = undefined;
    const frame = askForFrame(
      () => ({
        ...this.client.request(scene),
        view,
        room,
        panels,
        yieldsToMap,
        refitFrom,
        attempt,
        followed: this.followed,
      }),
      asking,
    );
    return this.client.watching(frame, (progress) => {
      this.progress = progress;
      this.#progressed();
    });
  }
}
