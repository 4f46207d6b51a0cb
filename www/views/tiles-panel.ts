import { html, nothing } from "lit";
import { tileColumns, tileSummary } from "../figure/tiles.js";
import { type Control, select } from "../forms/form.js";
import type { OnDemand } from "../forms/on-demand.js";
import { targetFields, wayToAMesh } from "../forms/target.js";
import { paletteFor } from "../layout/palette.js";
import { tensorChoices } from "../scene/overview.js";
import { clamp } from "../scene/scene.js";
import { placedTitle } from "../scene/titles.js";
import type { Context } from "./context.js";
import type { ExchangePanel } from "./exchange-panel.js";
import type { TileGrid } from "./tile-grid.js";

/** The exchange is read best with the cells coloured by their tiles. */
function faceButton({ store }: Context): Control {
  const { exchange, colouring } = store.view;
  const recoloured = exchange ? (colouring === "tile" ? "value" : colouring) : "tile";
  const turn = (): void => store.look({ exchange: !exchange, colouring: recoloured });
  if (store.frame?.exercise || store.scene.steps.length === 0) return nothing;
  return html`<button
    class="face"
    title="What travels between tiles, and where to place tensors"
    aria-pressed=${exchange}
    @click=${turn}
  >
    Exchange
  </button>`;
}

export function tilesPanel(
  context: Context,
  width: number,
  grid: TileGrid,
  exchange: OnDemand<ExchangePanel>,
): Control {
  const { store, form, pointer } = context;
  const { frame } = store;
  const report = frame?.tiles;
  const info = store.tensor(report?.tensor);
  if (!frame || !report || !info) return nothing;
  const picked = store.tensor(store.view.tilesOf)?.name ?? "";
  const tensors = tensorChoices(frame.overview, frame.view.step, picked);
  const names = {
    "": picked ? "the selection" : `${report.title} (follows the selection)`,
    ...Object.fromEntries(tensors.map((one) => [one.name, placedTitle(one)])),
  };
  const keydown = (event: KeyboardEvent): void => {
    const columns = tileColumns(report);
    const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    const { selection } = store.view;
    const tile =
      selection && "tile" in selection ? clamp(selection.tile + by, 0, report.bytes.length - 1) : 0;
    pointer.pin({ tile });
  };
  const figure = grid.render(report, paletteFor(frame.view.colouring, info.scale), width, context);
  const formula = report.formula.map(
    ({ name, working, result }) =>
      html`<tr>
        <th scope="row">${name}</th>
        <td>${working}</td>
        <td>= ${result}</td>
      </tr>`,
  );
  const mapping = html`<p class="hint">
      Cells go to tiles in their flat order, in runs as even as the machine allows. ⌈ ⌉ rounds up,
      and ⌊ ⌋ rounds down.
    </p>
    <table class="formula mapping">
      ${formula}
    </table>`;
  const chooser = select<string>("tensor on the tiles", names, picked, (name) =>
    store.look({ tilesOf: name || undefined }),
  );
  const machine = store.isProjected
    ? targetFields(form, report)
    : html`${form.row("show", [], chooser)}${targetFields(form, report)}
      ${store.scene.steps.length > 1 ? nothing : wayToAMesh(form)}
      ${
        formula.length > 0
          ? html`<p><b>How ${report.formulaFor} is shared out</b></p>
              ${mapping}`
          : nothing
      }`;
  if (frame.exchange) {
    const settings = form.fold("machine", "Machine", targetFields(form, report), {
      paths: ["target"],
    });
    const traffic = frame.exchange;
    return html`${exchange.render((panel) => panel.render(context, traffic, width, faceButton(context)))}${frame.exercise || store.isProjected ? nothing : settings}`;
  }
  const hasOwnMachine = store.scene.target !== undefined && !store.isProjected;
  return html`<p class="lead">
      ${faceButton(context)}
      <b>Where ${report.title} lies.</b>
      ${form.isCurated ? nothing : "A tile is one of the many small processors of a Graphcore IPU, with a memory of its own."}
    </p>
    <div
      class="figure tiles"
      tabindex="0"
      role="application"
      aria-label="Tile grid. Arrow keys choose a tile."
      @keydown=${keydown}
    >
      ${figure}
    </div>
    <p class="hint">
      ${tileSummary(report)}
      ${report.aliases?.length ? "An alias repeats a cell, and takes no memory." : nothing}
    </p>
    ${report.warning ? html`<p class="error" role="status">${report.warning}</p>` : nothing}
    ${form.fold("machine", store.isProjected ? "Machine" : "Machine and mapping", machine, { paths: ["target"], isNeeded: hasOwnMachine })}${store.isProjected && formula.length > 0 ? form.fold("mapping", `How ${report.formulaFor} is shared out`, mapping) : nothing}${form.error("placement")}`;
}
