import { html, nothing } from "lit";
import { drawn, kept } from "../figure/figure.js";
import { paletteFor } from "../layout/palette.js";
import { tileColumns, tileSummary, tilesFigure } from "../figure/tiles.js";
import { type Control, select } from "../forms/form.js";
import { targetFields } from "../forms/target.js";
import { clamp } from "../scene/scene.js";
import type { Context } from "./context.js";

export function tilesPanel({ store, form, pointer, look }: Context, width: number): Control {
  const { frame } = store;
  const report = frame?.tiles;
  const info = frame?.overview.tensors.find(({ name }) => name === report?.tensor);
  if (!frame || !report || !info) return nothing;
  const tensors = frame.overview.tensors.map(({ name }) => name);
  const picked = tensors.find((name) => name === store.view.tilesOf) ?? "";
  const names = {
    "": picked ? "the selection" : `${report.tensor} (follows the selection)`,
    ...Object.fromEntries(tensors.map((name) => [name, name])),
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
  const [{ lights }, palette] = [pointer, paletteFor(frame.view.colouring, info.scale)];
  // Most edits leave the input's tiles as they were.
  const figure = kept([JSON.stringify(report), palette, width, ...lights.identity], look, () =>
    drawn(tilesFigure(report, palette, lights, width, look), `Tiles of ${report.tensor}`, "img"),
  );
  return html` ${form.row(
      "tiles of",
      [],
      select<string>("tensor on the tiles", names, picked, (name) =>
        store.look({ tilesOf: name || undefined }),
      ),
    )}
    <div
      class="figure tiles"
      tabindex="0"
      role="application"
      aria-label="Tile grid. Arrow keys choose a tile."
      @keydown=${keydown}
    >
      ${figure}
    </div>
    <p class="statistics">${tileSummary(report)}</p>
    ${report.warning ? html`<p class="error" role="status">${report.warning}</p>` : nothing}
    ${targetFields(form, report)}
    <details class="fold">
      <summary>Linear mapping of ${report.formulaFor}</summary>
      <table class="formula">
        ${report.formula.map(
          ({ name, working, result }) =>
            html`<tr>
              <th scope="row">${name}</th>
              <td>${working}</td>
              <td>= ${result}</td>
            </tr>`,
        )}
      </table>
    </details>`;
}
