// Measures a playground, decides where its columns go, and tells the store how much room the stage has.

import { isFetchingEngine } from "../engine/engine.js";
import { STAGE_MARGIN } from "../figure/stage.js";
import type { Options } from "../forms/options.js";
import type { Player } from "../lessons/player.js";
import type { Store } from "../state/store.js";

/** Side columns give way when the stage would be narrower than this. */
const NARROWEST_STAGE = 440;
const SIDE_WIDTHS = { options: 238, code: 420, network: 330, inspector: 308 };
/** Below this, tensors stand in one column. */
const NARROWEST_ROW = 520;
const LEGEND_HEIGHT = 50;
/** On a phone, the height of the folded form over the stage and of the strip under it. */
const AROUND_A_NARROW_STAGE = 220;
/** A projector's text grows with a playground that is larger than this. */
const PROJECTOR = { width: 1280, height: 620 };

const printing = matchMedia("print");

/** The classes that say where the side columns go: on both sides, on one, or underneath. */
export type Columns = ("wide" | "one-sided" | "stacked" | "column")[];

export class Dimensions {
  /** The widths of the playground, the stage and the panel, and the height of the panel's column. */
  sizes = { host: 1280, stage: 640, panel: 300, column: 520, pixelRatio: devicePixelRatio };
  readonly #store: Store;
  readonly #player: Player;
  readonly #observer = new ResizeObserver(() => requestAnimationFrame(() => this.#measure()));
  #root: ParentNode | undefined;
  #isOwed = false;

  constructor(store: Store, player: Player) {
    [this.#store, this.#player] = [store, player];
  }

  /** Call after each draw. */
  updated(root: ParentNode): void {
    this.#root = root;
    if (this.#isOwed && !this.#store.isSlow) requestAnimationFrame(() => this.#measure());
    for (const element of root.querySelectorAll(".app, .stage, .panel"))
      this.#observer.observe(element);
  }

  disconnect(): void {
    this.#observer.disconnect();
  }

  columns({ isShown: hasOptions, hasCode }: Options): Columns {
    const { panel, aside, textScale, isNetwork, isProjected } = this.#store;
    if (this.sizes.host < NARROWEST_ROW) return ["stacked", "column"];
    const hasInspector = !!(panel ?? aside);
    const room = this.sizes.host / Math.max(1, textScale * 0.9) - NARROWEST_STAGE;
    const left = SIDE_WIDTHS[hasCode ? (isNetwork ? "network" : "code") : "options"];
    if (room >= (hasOptions ? left : 0) + (hasInspector ? SIDE_WIDTHS.inspector : 0))
      return ["wide"];
    // A network's map needs a column to itself, but a projected page cannot be scrolled to one below.
    const mayShareASide = hasOptions && hasInspector && (!isNetwork || isProjected);
    return mayShareASide && room >= SIDE_WIDTHS.inspector ? ["wide", "one-sided"] : ["stacked"];
  }

  #measure(): void {
    const [app, stage, panel] = [".app", ".stage", ".panel"].map((selector) =>
      this.#root?.querySelector<HTMLElement>(selector),
    );
    // A hidden slide has no size yet, and is measured when it is shown. Printing keeps the screen's layout.
    if (!app?.offsetWidth || !stage || printing.matches) return;
    // The "Working…" message shrinks the stage for a while. Fitting the stage to that would be more slow work.
    this.#isOwed =
      (this.#store.isSlow || isFetchingEngine()) && app.offsetWidth === this.sizes.host;
    if (this.#isOwed) return;
    // A slide may be scaled as a whole.
    const pixelRatio =
      Math.round((100 * devicePixelRatio * app.getBoundingClientRect().width) / app.offsetWidth) /
      100;
    this.sizes = {
      host: app.offsetWidth,
      stage: stage.offsetWidth,
      panel: panel?.offsetWidth ?? 300,
      column: panel?.parentElement?.offsetHeight ?? 520,
      pixelRatio,
    };
    const height = stage.offsetHeight - 2 * STAGE_MARGIN - LEGEND_HEIGHT * this.#store.textScale;
    this.#store.resize({
      width: stage.offsetWidth - 2 * STAGE_MARGIN - 2,
      height: app.offsetWidth < NARROWEST_ROW ? undefined : height,
      fold: app.offsetWidth < NARROWEST_ROW ? this.#fold(app) : undefined,
      pixelRatio,
      magnification: Math.max(
        1,
        Math.min(app.offsetWidth / PROJECTOR.width, app.offsetHeight / PROJECTOR.height),
      ),
    });
    this.#store.redraw();
  }

  /** How much of the stage a phone shows without scrolling, if its form is folded. A lesson is scrolled anyway. */
  #fold(app: HTMLElement): number | undefined {
    const [body = 0, middle = 0, stage = 0] = [".body", ".middle", ".stage"].map(
      (selector) => app.querySelector<HTMLElement>(selector)?.offsetTop,
    );
    const top = body + stage - middle;
    return this.#player.lesson
      ? undefined
      : document.documentElement.clientHeight - top - AROUND_A_NARROW_STAGE;
  }
}
