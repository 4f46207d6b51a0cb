// The mesh as a grid of tiles, each with what its device holds. The page and the exports draw the same one.

import { type SVGTemplateResult, nothing, svg } from "lit";
import { keyed } from "lit/directives/keyed.js";
import {
  type Figure,
  type Look,
  cached,
  flow,
  label,
  moved,
  paragraphs,
  stack,
} from "../figure/figure.js";
import type { Lights } from "../figure/lights.js";
import type { Frame } from "../layout/frame.js";
import { paletteFor } from "../layout/palette.js";
import { grouped, textWidth } from "../layout/text.js";
import { named } from "../scene/overview.js";
import type { DevicesReport } from "../scene/scene.js";
import { type MeshArrangement, type MeshRoom, type Tile, arrange } from "./arrangement.js";
import { outerSides } from "./blocks.js";
import { Cells, type PlacedCell } from "./cells.js";
import { SIGNS, arrows, receiverOf, signs } from "./links.js";
import { tileGround, tileLights, tileTargets } from "./tile.js";

const EXPORTED_ROOM = { width: 520, height: 440, tallest: 720 };

/** What each mesh axis does to the tensor, and which way it runs. */
function key(
  { axes, terms }: DevicesReport,
  at: MeshArrangement,
  width: number,
  look: Look,
): Figure {
  const size = 12 * look.textScale;
  const entry = (strong: string, rest: string): Figure => ({
    width: textWidth(`${strong} ${rest}`, size * 0.97),
    height: size * 1.3,
    body: svg`<text y=${size} font-size=${size} fill=${look.muted}><tspan font-weight="700" fill=${look.ink}>${strong}</tspan> ${rest}</text>`,
  });
  const entries = [...at.down, ...at.across].map((over) => {
    const { name, size: all, drawn, role, caption } = axes[over] as DevicesReport["axes"][number];
    const way = at.isWound ? "" : at.down.includes(over) ? "↓ " : "→ ";
    const sign = SIGNS[role] ? ` (${SIGNS[role]})` : "";
    const part = drawn < all ? `; the first ${drawn} of ${grouped(all)} are drawn` : "";
    return entry(way + name, caption + sign + part);
  });
  const dots = terms > 1 && at.detail === "numbers" ? [entry("•", "a term of the sum")] : [];
  return flow([...entries, ...dots], width, [10 * look.textScale, 0]);
}

/** The positions along the mesh's axes, by name where there is room. */
function rulers({ axes }: DevicesReport, at: MeshArrangement, look: Look): unknown {
  if (!at.ruler) return nothing;
  const style = { size: 11 * look.textScale, fill: look.muted, anchor: "middle" } as const;
  const words = ({ device }: Tile, along: number[], room: number): string =>
    [
      along.map((over) => `${axes[over]?.name} = ${device.position[over]}`).join(", "),
      along.map((over) => device.position[over]).join(","),
    ].find((text) => textWidth(text, style.size) < room + at.gap - 6) ?? "";
  return at.tiles.map((tile) => {
    const { x, y, width, height } = tile.box;
    return svg`${tile.row === 0 ? label(x + width / 2, at.ruler / 2, words(tile, at.across, width), style) : nothing}
      ${tile.column === 0 ? svg`<g transform="translate(${at.ruler / 2} ${y + height / 2}) rotate(-90)">${label(0, 0, words(tile, at.down, height), style)}</g>` : nothing}`;
  });
}

export class MeshFigure {
  readonly arrangement: MeshArrangement;
  readonly #report: DevicesReport;
  readonly #look: Look;
  readonly #key: Figure;
  readonly #cells: Cells;

  constructor({ overview, view }: Frame, report: DevicesReport, room: MeshRoom, look: Look) {
    [this.#report, this.#look] = [report, look];
    const at = (this.arrangement = arrange(report, room, look.textScale));
    const scale =
      view.colouring === "tile" ? undefined : named(overview, report.form.tensor)?.scale;
    this.#cells = new Cells(report, at, scale && paletteFor("value", scale), look);
    this.#key = key(report, at, room.width, look);
  }

  #outline(cells: PlacedCell[], isDashed: boolean): unknown {
    const [path, { accent, paper, textScale }] = [
      outerSides(cells.map(({ box }) => box)),
      this.#look,
    ];
    const weight = textScale * (this.arrangement.detail === "numbers" ? 1 : 0.6);
    return path
      ? svg`<g fill="none" stroke-linecap="round"><path d=${path} stroke=${paper} stroke-width=${(isDashed ? 2 : 3.4) * weight} />
        <path d=${path} stroke=${accent} stroke-width=${(isDashed ? 1.2 : 2.2) * weight} stroke-dasharray=${isDashed ? "3 4" : nothing} /></g>`
      : nothing;
  }

  /** What has just come has a firm outline, and what has just left a dashed one. */
  #held(tile: Tile, isMoving: boolean): SVGTemplateResult {
    const [cells, all] = [this.#cells, this.#cells.on(tile)];
    const come = all.filter(({ piece }) => piece.isNew);
    const before = come.flatMap((cell) =>
      cell.before && isMoving
        ? [{ ...cell, now: cell.before, piece: { ...cell.piece, terms: [] } }]
        : [],
    );
    const gone = all.filter(({ piece }) => piece.sentTo !== undefined);
    return svg`${cells.figure([...all.filter(({ piece }) => !piece.isNew), ...before])}${this.#outline(gone, true)}
      <g class=${isMoving ? "arriving" : nothing}>${cells.figure(come)}${this.#outline(come, false)}</g>`;
  }

  #flight(tile: Tile): unknown {
    const to = receiverOf(tile, this.arrangement);
    if (!to) return nothing;
    const sent = this.#cells
      .on(tile)
      .filter(({ piece }) => piece.sentTo !== undefined)
      .map((cell) => Object.assign({}, cell, { piece: { ...cell.piece, isSpent: false } }));
    return svg`<g class="travelling" style="--across: ${to.box.x - tile.box.x}px; --down: ${to.box.y - tile.box.y}px">
      ${this.#cells.figure(sent)}${this.#outline(sent, false)}</g>`;
  }

  /** With `isMoving`, the latest hop's cells fly to their places as it appears. */
  draw(lights: Lights, isMoving = false): Figure {
    const [report, at, look, cells] = [this.#report, this.arrangement, this.#look, this.#cells];
    const { tiles, width, height } = at;
    const still = (): unknown =>
      svg`${rulers(report, at, look)}${tiles.map((tile) => tileGround(tile, report, at, look))}
        ${signs(report, at, look)}
        ${keyed(
          report.hops?.hop,
          svg`${tiles.map((tile) => this.#held(tile, isMoving))}${isMoving ? tiles.map((tile) => this.#flight(tile)) : nothing}`,
        )}
        ${arrows(report, at, look)}${tiles.map((tile) => tileTargets(tile, cells.on(tile), report.form.tensor))}`;
    const body = svg`${cached([this, isMoving], look, still)}${tiles.map((tile) => tileLights(tile, cells.on(tile), report, lights, look))}`;
    const all = Math.max(width, this.#key.width);
    const centred = (part: Figure): Figure => ({
      width: all,
      height: part.height,
      body: moved((all - part.width) / 2, 0, part.body),
    });
    return stack([this.#key, { width, height, body }].map(centred), 2);
  }
}

/** With its heading and its sentences, for a file or for paper. */
export function devicesExport(frame: Frame, lights: Lights, look: Look): Figure | undefined {
  const [report, scale] = [frame.devices, look.textScale];
  if (!report) return undefined;
  const { width, height, tallest } = EXPORTED_ROOM;
  const room = { width: width * scale, height: height * scale, tallest: tallest * scale };
  const figure = new MeshFigure(frame, report, room, look).draw(lights);
  const text = (lines: (string | undefined)[], size: number, bold = false): Figure =>
    paragraphs(lines.filter((line) => !!line) as string[], Math.max(figure.width, 340 * scale), {
      size: size * scale,
      fill: look.ink,
      bold,
    });
  const { heading, sentence, summary, hops, lack } = report;
  const hop = hops?.hop === undefined ? "" : `: hop ${hops.hop} of ${hops.count}`;
  const notes = [hops && `${hops.sentence} ${hops.sent}`, sentence, hop ? "" : summary, lack];
  return stack([text([heading + hop], 15, true), figure, text(notes, 12)], 6);
}
