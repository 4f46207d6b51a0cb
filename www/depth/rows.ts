// The tensors that the chart has a row for.

import { type Grain, MOST_ROWS } from "../scene/profile.js";
import { type Layer, type Step, range } from "../scene/scene.js";
import { type Ending, endingsOf } from "./layers.js";
import { rowName, turnOf, unviewed } from "./row-names.js";
import type { Spine } from "./spine.js";

export interface Row extends Layer {
  name: string;
  /** The step that shows it. */
  step: number;
  /** The first step after those that it stands for. */
  end: number;
  /** Layers of one kind have the same value here. */
  kind?: string;
}

function rowsAt(spine: Spine, endings: Ending[], first = 0, areLayers = false): Row[] {
  const { network } = spine;
  return endings.map(({ step, end, block }, i) => {
    const begin = endings[i - 1]?.end ?? first;
    const neighbours = [endings[i - 1], endings[i + 1]].map((other) => other?.step ?? -1);
    return {
      tensor: network.result(step),
      name: (areLayers && turnOf(spine, step, neighbours)) || rowName(network, step, neighbours),
      step,
      end,
      steps: range(end - begin)
        .map((j) => begin + j)
        .filter((k) => k === step || spine.flows(network.result(k)))
        .map((k) => [k, spine.unitAxis(k)]),
      kind: `${network.step(step).label} ${!block}`,
    };
  });
}

/** A tensor that the step reads, as it was before any views of it. */
function operandRow({ network }: Spine, operand: string, step: number): Row {
  const tensor = unviewed(network, operand);
  return { tensor, name: network.facts(tensor).title, step, end: step + 1, steps: [] };
}

/** What goes into the step of the spine that begins the first row. */
function entryRows(spine: Spine, begin: number): Row[] {
  const { network, steps, source } = spine;
  const before = steps[steps.indexOf(begin) - 1];
  const row = operandRow(
    spine,
    before === undefined ? (source ?? "") : network.result(before),
    begin,
  );
  const step = network.maker(row.tensor);
  if (!spine.isFloat(row.tensor)) return [];
  if (step === undefined) return [{ ...row, step: steps[0] as number, end: 0 }];
  return [{ ...row, name: rowName(network, step, [begin]), step, end: step + 1 }];
}

function stepRows(spine: Spine): Row[] {
  const { network } = spine;
  const all = range(network.steps.length);
  const hasProducts = all.some((k) => spine.isProduct(k));
  const endings = all
    .filter((k) => network.step(k).role !== "view" && spine.isFloat(network.result(k)))
    .filter((k) => !hasProducts || spine.flows(network.result(k)))
    .map((step) => ({ step, end: step + 1 }));
  return [...entryRows(spine, spine.steps[0] ?? 0), ...rowsAt(spine, endings)];
}

function layerRows(spine: Spine, steps: readonly Step[]): Row[] {
  const { begin, endings } = endingsOf(spine, steps);
  return endings.length > 1
    ? [...entryRows(spine, begin), ...rowsAt(spine, endings, begin, true)]
    : [];
}

function weightRows(spine: Spine): Row[] {
  const rows = range(spine.network.steps.length).flatMap((k) =>
    spine.weightsOf(k).map((name) => operandRow(spine, name, k)),
  );
  const uses = Map.groupBy(rows, ({ tensor }) => tensor);
  return [...uses.values()]
    .map(([first]) => first as Row)
    .filter(({ tensor }) => spine.isFloat(tensor));
}

/** Rows of one name are counted. */
function numbered(rows: Row[]): Row[] {
  for (const namesakes of Map.groupBy(rows, ({ name }) => name).values())
    if (namesakes.length > 1)
      for (const [i, row] of namesakes.entries())
        row.name += /\d$/.test(row.name) ? ` (${i + 1})` : ` ${i}`;
  return rows;
}

/** The rows at each grain. A grain that the network lacks has no rows. */
export const depthRows = (spine: Spine, steps: readonly Step[]): Record<Grain, Row[]> => ({
  layers: numbered(layerRows(spine, steps)),
  steps: numbered(stepRows(spine)),
  weights: numbered(weightRows(spine)),
});

/** Picks rows at even intervals, always including the last. */
export function everyNthRow(all: Row[]): { rows: Row[]; stride: number } {
  const stride = Math.max(1, Math.ceil(all.length / MOST_ROWS));
  return { rows: all.filter((_, i) => (all.length - 1 - i) % stride === 0), stride };
}
