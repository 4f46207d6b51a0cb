// Saves chosen panels as a figure, after a preview of the very file.

import { html, nothing } from "lit";
import { EXPORTS, type Export, compose, toDataUrl, toPng, toSvg } from "../figure/export.js";
import { type Control, type Typed, checkbox, reason } from "../forms/form.js";
import { CELL_SIZES, unusableKeys } from "../scene/view.js";
import type { Context } from "../views/context.js";
import { canAnimate, toGif } from "./animation.js";
import { download } from "../lessons/download.js";

const PINS = {
  colourLimit: { name: "Colour range ±", rule: "the colour range takes a number above 0" },
  cellSize: {
    name: "Cell size in pixels",
    rule: `the cell size runs from ${CELL_SIZES[0]} to ${CELL_SIZES[1]} pixels`,
  },
};

export class FigureExport {
  readonly #chosen = new Set<Export>(["tensors"]);
  #isAnimating = false;

  render(context: Context): Control {
    const { store, form, pointer, look } = context;
    const { frame } = store;
    if (!frame) return nothing;
    const map = context.mapFigure();
    if (!store.hasTensors && !map)
      return reason(
        `${frame.survey ? "this scene has shapes alone" : "the code makes no tensor"}, so there is no figure to export`,
      );
    const chosen: Export[] = store.hasTensors ? [...this.#chosen] : ["map"];
    const isOffered = (part: string): boolean =>
      part === "map" ? !!map : part !== "depth" || store.asides.includes("depth");
    const wantsDepth = chosen.includes("depth") && isOffered("depth");
    const depth = wantsDepth ? context.depthFigure() : undefined;
    const isReady = chosen.length > 0 && !!depth === wantsDepth;
    const figure = compose(frame, chosen, pointer.pinned, look, { map, depth });
    const name = ["tilescope", ...frame.steps.map(({ op }) => op).slice(0, 4)].join("-");
    const tick = ([part, text]: [string, string]): Control =>
      checkbox(text, this.#chosen.has(part as Export), (on) => {
        this.#chosen[on ? "add" : "delete"](part as Export);
        store.redraw();
      });
    const now = {
      colourLimit: frame.stage.pictures[0]?.info.scale.limit,
      cellSize: Math.round(frame.stage.pictures[0]?.grid.cellWidth ?? 0),
    };
    const pin = (key: keyof typeof PINS): Control => {
      const set = (value: Typed | undefined): void => store.look({ [key]: value });
      const field = form.optional({
        path: `view.${key}`,
        label: PINS[key].name,
        value: Object(store.scene.view)[key],
        placeholder: `auto: ${Number(now[key]?.toPrecision(3))}`,
        set,
      });
      return html`<label class="stacked"
        >${PINS[key].name}${field}${unusableKeys(store.scene.view).includes(`view.${key}`) ? reason(PINS[key].rule) : nothing}</label
      >`;
    };
    const saveGif = async (): Promise<void> => {
      this.#isAnimating = true;
      store.redraw();
      try {
        download(await toGif(store, frame, [...this.#chosen], look), `${name}.gif`);
      } finally {
        this.#isAnimating = false;
        store.redraw();
      }
    };
    return html` <fieldset class="ticks">
        <legend>Panels</legend>
        ${
          store.hasTensors
            ? Object.entries(EXPORTS)
                .filter(([part]) => isOffered(part))
                .map(tick)
            : "With shapes alone, there is the map."
        }
      </fieldset>
      <div class="row">${pin("colourLimit")}${pin("cellSize")}</div>
      <p class="hint">
        Fill these in to pin them, so that several figures can be compared. The lowering step is the
        one open in Steps.
      </p>
      <img class="preview" alt="Preview of the figure" src=${toDataUrl(figure)} />
      <div class="tools">
        <button
          class="primary"
          ?disabled=${!isReady}
          @click=${() => download(new Blob([toSvg(figure)], { type: "image/svg+xml" }), `${name}.svg`)}
        >
          Save SVG
        </button>
        <button
          class="primary"
          ?disabled=${!isReady}
          @click=${async () => download(await toPng(figure), `${name}.png`)}
        >
          Save PNG
        </button>
        <button
          class="primary"
          title="Play, as a loop"
          ?disabled=${this.#chosen.size === 0 || !canAnimate(frame) || this.#isAnimating}
          @click=${saveGif}
        >
          ${this.#isAnimating ? "Drawing…" : "Save GIF"}
        </button>
      </div>`;
  }
}
