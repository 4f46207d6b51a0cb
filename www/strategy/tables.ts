// The Sizes panel's figures, with a column for each strategy.

import { type TemplateResult, html, nothing } from "lit";
import type { Control } from "../forms/form.js";
import { PALETTES } from "../layout/palette.js";
import { bytesText, counted, grouped, roundCount } from "../layout/text.js";
import type { DeviceMemory, Sent, Sizes, Times } from "../scene/scene.js";
import { secondsText } from "./amounts.js";

export interface Column {
  title: string;
  /** Its mesh, and whatever else sets it apart. */
  detail: string;
  sizes: Sizes;
  times: Times;
}

const KINDS: [keyof DeviceMemory, string][] = [
  ["weights", "weights"],
  ["gradients", "gradients"],
  ["optimizer", "optimiser"],
  ["inputs", "data and buffers"],
  ["activations", "activations kept"],
  ["gathered", "largest gathered"],
];

const COLLECTIVES: Record<Sent["op"], string> = {
  all_gather: "all-gather",
  all_to_all: "all-to-all",
  reduce_scatter: "reduce-scatter",
  all_reduce: "all-reduce",
};
const PHASES: Sent["phase"][] = ["forward", "backward", "update"];

const colourOf = (kind: number): string => PALETTES.tile(kind).fill;

interface Amount {
  value: number;
  text: string;
  /** The calculation, shown before the figure in small type. */
  working?: string;
  exact?: string;
}

const inBytes = (value: number, working?: string): Amount => ({
  value,
  text: bytesText(value),
  exact: `${grouped(value)} bytes`,
  working,
});

/** A sum's smaller side stands out. */
function row(title: unknown, figures: (Amount | undefined)[], kind = ""): TemplateResult {
  const isLess = (own: Amount): boolean =>
    figures.some((other) => other && own.value < other.value && own.text !== other.text);
  const cell = (own: Amount | undefined): TemplateResult =>
    html`<td class=${kind && own && isLess(own) ? "less" : ""} title=${own?.exact ?? nothing}>
      ${own?.working ? html`<small>${own.working}</small>` : nothing}
      <span>${own?.text ?? "–"}</span>
    </td>`;
  return html`<tr class=${kind}>
    <th scope="row">${title}</th>
    ${figures.map(cell)}
  </tr>`;
}

function table(name: string, path: string, columns: Column[], rows: unknown): TemplateResult {
  const isFirst = path === "sizes.memory";
  const heading = ({ title, detail }: Column): TemplateResult =>
    columns.length > 1
      ? html`<b>${title}</b>${isFirst ? html`<br />${detail}` : nothing}`
      : html`<span class="unseen">${title}</span>`;
  return html`<table class="figures" aria-label=${name} data-path=${path}>
    <tr>
      <th scope="col"><b>${name}</b></th>
      ${columns.map((own) => html`<th scope="col">${heading(own)}</th>`)}
    </tr>
    ${rows}
  </table>`;
}

/** All on one scale. */
export function memoryBars(columns: Column[]): Control {
  const most = Math.max(...columns.map(({ sizes }) => sizes.memory.total));
  const bar = ({ title, sizes: { memory } }: Column): TemplateResult =>
    html`${columns.length > 1 ? html`<small>${title}</small>` : nothing}
      <div>
        ${KINDS.map(([kind], i) => html`<i style="width: ${(100 * memory[kind]) / most}%; background: ${colourOf(i)}"></i>`)}
      </div>`;
  return most > 0
    ? html`<div class="memory-bars" aria-hidden="true">${columns.map(bar)}</div>`
    : nothing;
}

function perParameter({ perParameter: own }: Sizes): Amount | undefined {
  if (!own) return undefined;
  const [text, [formula, among = 1] = []] = [grouped(own.bytes), own.formula ?? undefined];
  const sign = Number(text) === own.bytes ? "=" : "≈";
  const working = formula && `(N = ${grouped(among)}) ${formula} ${sign}`;
  return { value: own.bytes, text, working };
}

export function memoryTable(columns: Column[]): TemplateResult {
  const all = columns.map(({ sizes }) => sizes);
  const of = (kind: keyof DeviceMemory): Amount[] => all.map(({ memory }) => inBytes(memory[kind]));
  const kinds = KINDS.map(([kind, title], i) =>
    row(html`<i style="background: ${colourOf(i)}"></i>${title}`, of(kind)),
  );
  const parameters = all[0]?.parameters ?? 0;
  const state = [
    kinds.slice(0, 3),
    row("those three", of("state"), "part"),
    row(
      html`bytes a parameter
        <small title=${grouped(parameters)}>of ${roundCount(parameters)}</small>`,
      all.map(perParameter),
      "part",
    ),
  ];
  const rows = [parameters > 0 ? state : [], kinds.slice(3), row("in all", of("total"), "whole")];
  return table("A device holds", "sizes.memory", columns, rows);
}

const keyOf = ({ phase, op, over }: Sent): string => `${phase} ${op} ${over}`;

export function trafficTable(columns: Column[]): TemplateResult {
  const all = columns.map(({ sizes }) => sizes);
  const kinds = new Map(all.flatMap(({ traffic }) => traffic.map((own) => [keyOf(own), own])));
  const rows = [...kinds.values()]
    .toSorted((a, b) => PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase))
    .map((kind) => {
      const found = all.map(({ traffic }) => traffic.find((own) => keyOf(own) === keyOf(kind)));
      return row(
        html`<small>${kind.phase}</small> ${COLLECTIVES[kind.op]} <small>over ${kind.over}</small>`,
        found.map((own) => own && inBytes(own.bytes, counted(own.count, "call"))),
      );
    });
  const sum = all.map(({ sent }) => inBytes(sent));
  return table("A device sends", "sizes.traffic", columns, [rows, row("in all", sum, "whole")]);
}

export function timeTable(columns: Column[]): Control {
  const of = (key: "computing" | "sending" | "overlapped" | "inTurn", title: string, kind = "") => {
    const all = columns.flatMap(({ times, sizes }) => {
      const working = key === "computing" ? `${roundCount(sizes.operations)} FLOP` : undefined;
      const value = times[key];
      return typeof value === "number" ? { value, text: secondsText(value), working } : [];
    });
    return all.length === columns.length ? [row(title, all, kind)] : [];
  };
  const rows = [
    ...of("computing", "computing"),
    ...of("sending", "sending"),
    ...of("overlapped", "if they overlap", "whole"),
    ...of("inTurn", "if they do not", "part"),
  ];
  return rows.length > 0 ? table("A step takes", "sizes.time", columns, rows) : nothing;
}
