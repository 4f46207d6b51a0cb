// The controls that only a convolution or a pool has.

import { type TemplateResult, html, nothing } from "lit";
import { slidingAxes } from "../layout/window.js";
import { inputNamed, operandsOf, withTensor } from "../scene/graph.js";
import {
  type OpName,
  type Sliding,
  type TensorSpec,
  indexOf,
  offsetOf,
  range,
  same,
  sizeOf,
} from "../scene/scene.js";
import { type Control, type Typed, select } from "./form.js";
import { type StepForm, headings } from "./step-form.js";

const AMOUNTS = "amounts";
const OWN = "as typed";

/** Three taps a side, for one axis and for two. */
const PRESETS: Record<string, number[]>[] = [
  { identity: [0, 1, 0], blur: [0.25, 0.5, 0.25], difference: [-1, 0, 1], sharpen: [-1, 3, -1] },
  {
    identity: [0, 0, 0, 0, 1, 0, 0, 0, 0],
    blur: [1, 2, 1, 2, 4, 2, 1, 2, 1].map((weight) => weight / 16),
    sharpen: [0, -1, 0, -1, 5, -1, 0, -1, 0],
    "all edges": [-1, -1, -1, -1, 8, -1, -1, -1, -1],
    "vertical edges": [1, 0, -1, 2, 0, -2, 1, 0, -1],
    "horizontal edges": [1, 2, 1, 0, 0, 0, -1, -2, -1],
    emboss: [-2, -1, 0, -1, 1, 1, 0, 1, 2],
  },
];
const MAX_PRESET_CELLS = 4096;

const slidingOf = ({ form: { store } }: StepForm<OpName>): Sliding | undefined =>
  store.frame?.overview.steps[store.view.step]?.sliding;

/** Each channel is filtered apart, unless all of them meet in one. */
function kernelOf(weights: number[], shape: number[], spatial: number[]): TensorSpec {
  const mixed = range(shape.length).filter((axis) => !spatial.includes(axis) && shape[axis] !== 1);
  const weight = (offset: number): number => {
    const index = indexOf(offset, shape);
    const tap = offsetOf(
      spatial.map((axis) => index[axis] ?? 0),
      spatial.map(() => 3),
    );
    return new Set(mixed.map((axis) => index[axis])).size > 1 ? 0 : (weights[tap] ?? 0);
  };
  return { dtype: "float32", shape, data: range(sizeOf(shape)).map(weight) };
}

export function kernelPresets(given: StepForm<OpName>): Control {
  const [{ form }, { store }, sliding] = [given, given.form, slidingOf(given)];
  const name = String(operandsOf(store.scene.steps, store.view.step)[1]);
  const isGiven = store.frame?.listing?.given.includes(name) ?? true;
  const [kernel, spatial] = [
    isGiven ? inputNamed(store.scene, name) : undefined,
    sliding?.kernelAxes.slice(0, slidingAxes(sliding).length) ?? [],
  ];
  const shape =
    store.tensor(name)?.shape.map((len, axis) => (spatial.includes(axis) ? 3 : len)) ?? [];
  const presets = Object.entries(PRESETS[spatial.length - 1] ?? {});
  if (!kernel || presets.length === 0 || sizeOf(shape) > MAX_PRESET_CELLS) return nothing;
  const kernels = new Map(
    presets.map(([title, weights]) => [title, kernelOf(weights, shape, spatial)]),
  );
  const [current = OWN] = [...kernels].find(([, { data }]) => same(data, kernel.data)) ?? [];
  const choose = (title: string): void => {
    const chosen = kernels.get(title);
    if (chosen)
      store.edit((scene) => withTensor(scene, name, chosen), { refitFrom: store.view.step });
  };
  return html`${form.row("weights", [], select("kernel preset", [...new Set([current, ...kernels.keys()])], current, choose))}
    <p class="hint aside">
      Double-click a weight to change it. Drag over the input to move the window.
    </p>`;
}

/** A word, or a pair of amounts for each axis. The amounts start from what the word gave. */
export function padsField(words: string[], given: StepForm<OpName>): TemplateResult {
  const { form, step, path, axes, set } = given;
  const [pads = "valid", sliding] = [
    Object(step).pads as string | [Typed, Typed][] | undefined,
    slidingOf(given),
  ];
  const setPads = (to: unknown, key?: string): void => set({ pads: to } as never, key);
  const choose = (word: string): void =>
    setPads(
      word === AMOUNTS
        ? (sliding?.axes.map((axis) => axis.pads) ?? [])
        : word === "valid"
          ? undefined
          : word,
    );
  const pairs = typeof pads === "string" ? [] : pads;
  const amounts = pairs.map((pair, i) => {
    const name = axes[sliding?.axes[i]?.axis ?? i] ?? `axis ${i}`;
    const side = (word: string, end: 0 | 1): TemplateResult =>
      form.number({
        path: `${path}.pads[${i}][${end}]`,
        label: `${name} ${word}`,
        value: pair[end],
        set: (amount) =>
          setPads(pairs.with(i, end ? [pair[0], amount] : [amount, pair[1]]), `${i} ${word}`),
      });
    return form.row(name, [`${path}.pads[${i}]`], side("before", 0), side("after", 1));
  });
  return html`${form.row("pads", [], select("pads", [...words, AMOUNTS], typeof pads === "string" ? pads : AMOUNTS, choose))}
  ${amounts.length > 0 ? headings("before", "after") : nothing}${amounts}${form.error(`${path}.pads`)}`;
}

/** The size of the result, worked out for each axis. */
export function sizing(given: StepForm<OpName>): Control {
  const sliding = given.form.store.problem ? undefined : slidingOf(given);
  if (!sliding) return nothing;
  const formula = sliding.isTransposed
    ? "(cells − 1)×stride + window − pads"
    : "⌊(cells + pads − window) ÷ stride⌋ + 1";
  return html`<div class="sizing" role="group" aria-label="Size of the result">
    <p class="hint">The result’s size is ${formula}:</p>
    ${slidingAxes(sliding).map(({ axis, sizing: working }) => html`<p><span class="name">${given.axes[axis]}:</span> ${working}</p>`)}
  </div>`;
}
