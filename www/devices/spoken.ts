// The figure in words, for those who cannot see it.

import { type TemplateResult, html } from "lit";
import { counted } from "../layout/text.js";
import { type Device, type DevicesReport, type HeldCell, range } from "../scene/scene.js";

/** Past this many, the sentences about the figure have to do. */
const MOST_SPOKEN_DEVICES = 64;

function numbersOf({ held }: Device, { matrix: [rows, columns] }: DevicesReport): string {
  const cells = held?.cells ?? [];
  const word = (cell: HeldCell | null): string[] =>
    cell?.now.exact && !held?.pieces[cell.piece]?.isSpent ? [cell.now.exact] : [];
  const row = (i: number): string =>
    cells
      .slice(i * columns, (i + 1) * columns)
      .flatMap(word)
      .join(", ");
  return range(rows).map(row).filter(Boolean).join("; ");
}

function sentenceOf(device: Device, report: DevicesReport): string {
  const { number, first, block, bytes, held } = device;
  const spans = block.map(([begin, end], axis) =>
    end - begin === report.shape[axis] ? ":" : `${begin}:${end}`,
  );
  const part = spans.every((span) => span === ":") ? "all of it" : `[${spans.join(", ")}]`;
  const has =
    held?.sent === undefined
      ? `holds ${report.terms > 1 ? "partial sums for " : ""}${part} in ${counted(bytes, "byte")}${first === number ? "" : `, as device ${first} does`}`
      : `has sent ${counted(held.sent, "byte")}`;
  return [`Device ${number} ${has}`, numbersOf(device, report)].filter(Boolean).join(": ");
}

export const figureName = ({ heading, axes }: DevicesReport): string =>
  [heading, ...axes.map(({ name, caption }) => `${name} ${caption}`)].join(". ");

export const spokenDevices = (report: DevicesReport): TemplateResult =>
  html`<ul class="unseen" aria-label="What each device holds">
    ${report.devices.slice(0, MOST_SPOKEN_DEVICES).map((device) => html`<li>${sentenceOf(device, report)}</li>`)}
  </ul>`;
