// Saves chosen panels as a figure, after a preview of the very file.

import { html, nothing } from "lit";
import { ask } from "../engine/engine.js";
import {
  EXPORTS,
  type Export,
  WHOLES,
  compose,
  toDataUrl,
  toPng,
  toSvg,
} from "../figure/export.js";
import type { Figure } from "../figure/figure.js";
import { type Control, type Typed, checkbox, reason } from "../forms/form.js";
import { CELL_SIZES, unusableKeys } from "../scene/view.js";
import type { Context } from "../views/context.js";
import { canAnimate, runToGif, toGif } from "./animation.js";
import { download } from "../lessons/download.js";

const PINS = {
  colourLimit: { name: "Colour range ±", rule: "the colour range takes a number above 0" },
  cellSize: {
    name: "Cell size in pixels",
    rule: `the cell size runs from ${CELL_SIZES[0]} to ${CELL_SIZES[1]} pixels`,
  },
};

/** Whether the scene has this to export. */
function isOffered({ store, mapFigure }: Context, part: Export): boolean {
  if (part === "memory" || part === "step") return !store.isOnMesh;
  if (part === "map") return !!mapFigure();
  if (part === "curves") return !!store.frame?.training;
  return (
    (part !== "depth" && part !== "learning" && part !== "update") || store.asides.includes(part)
  );
}

/** The figure, and whether every panel of it is there yet. */
function composed(
  context: Context,
  chosen: Export[],
): { figure: Figure; isReady: boolean } | undefined {
  const {
    store: { frame },
    pointer,
    look,
  } = context;
  const makers = {
    curves: () => context.time.figure(look),
    learning: context.learningFigure,
    update: context.updateFigure,
    map: context.mapFigure,
    depth: context.depthFigure,
  };
  const wholes = WHOLES.filter((part) => chosen.includes(part) && isOffered(context, part)).map(
    (part): [Export, Figure | undefined] => [part, makers[part]()],
  );
  if (frame?.overview.mesh && !frame.exercise && chosen.includes("tiles"))
    wholes.push(["tiles", context.devicesFigure(pointer.pinned)]);
  return (
    frame && {
      figure: compose(frame, chosen, pointer.pinned, look, Object.fromEntries(wholes)),
      isReady: chosen.length > 0 && wholes.every(([, figure]) => figure),
    }
  );
}

export class FigureExport {
  #ticked: Set<Export> | undefined;
  #isAnimating = false;
  /** While a run is being drawn, how far that has got. Without it, the drawing stops. */
  #filming: { progress: string } | undefined;

  /** Until a box is ticked, a run has its curves beside its picture. */
  #chosen({ store }: Context): Set<Export> {
    const picture = store.aside === "learning" ? "learning" : "tensors";
    return this.#ticked ?? new Set(store.frame?.training ? ["curves", picture] : ["tensors"]);
  }

  #runButtons(context: Context, chosen: Export[], isReady: boolean): Control {
    const { store } = context;
    const film = async (): Promise<void> => {
      const filming = (this.#filming = { progress: "" });
      const draw = (): Figure | undefined => {
        const made = composed(context, chosen);
        return made?.isReady ? made.figure : undefined;
      };
      try {
        const gif = await runToGif(context, draw, (done, count) => {
          filming.progress = ` at ${done + 1} of ${count}`;
          return this.#filming === filming;
        });
        if (gif) download(gif, "tilescope-run.gif");
      } finally {
        if (this.#filming === filming) stop();
      }
    };
    const stop = (): void => {
      this.#filming = undefined;
      store.redraw();
    };
    const saveCsv = async (): Promise<void> => {
      const text = (await ask((api) => api.curvesAsCsv(store.request())))?.value;
      if (text) download(new Blob([text], { type: "text/csv" }), "tilescope-curves.csv");
    };
    return html`<div class="tools">
      <button
        class="primary"
        title="These panels over the whole run, as a loop"
        ?disabled=${!isReady && !this.#filming}
        @click=${this.#filming ? stop : film}
      >
        ${this.#filming ? `Stop drawing${this.#filming.progress}` : "Save the run as GIF"}
      </button>
      <button @click=${saveCsv}>Save curves as CSV</button>
    </div>`;
  }

  render(context: Context): Control {
    const { store, form } = context;
    const { frame } = store;
    if (!frame) return nothing;
    const map = context.mapFigure();
    if (!store.hasTensors && !map)
      return reason(
        `${frame.survey ? "this scene has shapes alone" : "the code makes no tensor"}, so there is no figure to export`,
      );
    const ticked = this.#chosen(context);
    const chosen: Export[] = store.hasTensors
      ? [...ticked].filter((part) => isOffered(context, part))
      : ["map"];
    const { figure, isReady } = composed(context, chosen) as { figure: Figure; isReady: boolean };
    const name = ["tilescope", ...frame.steps.map(({ op }) => op).slice(0, 4)].join("-");
    const tick = ([part, text]: [string, string]): Control =>
      checkbox(
        part === "tiles" && store.isOnMesh ? "Devices" : text,
        ticked.has(part as Export),
        (on) => {
          (this.#ticked = ticked)[on ? "add" : "delete"](part as Export);
          store.redraw();
        },
      );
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
    const sweeps = chosen.some((part) => !WHOLES.some((whole) => whole === part));
    const saveGif = async (): Promise<void> => {
      this.#isAnimating = true;
      store.redraw();
      try {
        download(await toGif(context, frame, [...ticked]), `${name}.gif`);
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
                .filter(([part]) => isOffered(context, part as Export))
                .map(tick)
            : "With shapes alone, there is the map."
        }
      </fieldset>
      <div class="row">${pin("colourLimit")}${pin("cellSize")}</div>
      <p class="hint">
        Fill these in to pin them, so that several figures can be compared.
        ${store.isOnMesh ? "The devices show the form and the hop that their panel does." : "The lowering step is the one open in Steps."}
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
          ?disabled=${!sweeps || !canAnimate(frame) || this.#isAnimating}
          @click=${saveGif}
        >
          ${this.#isAnimating ? "Drawing…" : "Save GIF"}
        </button>
      </div>
      ${frame.training ? this.#runButtons(context, chosen, isReady) : nothing}`;
  }
}
