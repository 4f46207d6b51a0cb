// How the tensors of a convolution or a pool are laid out: as pictures of their spatial axes,
// with the pads drawn around the one that the window lies on.

import { producerOf, readersOf } from "../scene/overview.js";
import { type Overview, type Sliding, type TensorInfo, range, sizeOf } from "../scene/scene.js";
import type { Grid, Span } from "./grid.js";

/** A wider border would only take room from the cells. */
const MAX_DRAWN_PADS = 6;

/** Whether a tensor is the kernel of this step, or the kernel's gradient. */
export const isKernel = ({ steps }: Overview, step: number, { subject }: TensorInfo): boolean =>
  !!steps[step]?.sliding && steps[step].inputs[1] === subject.id;

/** The ids of the tensor that a step's window lies on, and of the one with a cell for each stop. */
export function endsOfWindow(
  { steps }: Overview,
  step: number,
): { under: number; stops: number } | undefined {
  const info = steps[step];
  if (!info?.sliding) return undefined;
  const {
    sliding,
    result,
    inputs: [first = 0],
  } = info;
  return sliding.isTransposed ? { under: result, stops: first } : { under: first, stops: result };
}

/** The axes that it slides along, less a last one that a kernel one cell deep leaves apart. */
export const slidingAxes = ({ axes }: Sliding): Sliding["axes"] =>
  axes.length === 3 && axes[2]?.span === 1 && axes[2].stride === 1 ? axes.slice(0, 2) : axes;

/** Past this many blocks of one cell, they are better read as a matrix. */
const MAX_LONE_CELLS = 8;

/** Many 1×1 images, as after a global pool or in a pointwise kernel, are drawn by their other axes. */
export function orderOf(overview: Overview, info: TensorInfo): Grid["order"] {
  const [order, { shape, subject }] = [spatialLast(overview, info), info];
  const axes = order ?? range(shape.length);
  const isLone = axes.slice(-2).every((axis) => shape[axis] === 1);
  const isUnderWindow = (): boolean =>
    [producerOf(overview, subject.id) ?? -1, ...readersOf(overview, subject.id)].some(
      (step) => endsOfWindow(overview, step)?.under === subject.id,
    );
  return isLone && sizeOf(shape) > MAX_LONE_CELLS && !isUnderWindow()
    ? axes.toSorted((a, b) => Number(shape[a] !== 1) - Number(shape[b] !== 1))
    : order;
}

/** The spatial axes come last, so that channels stand side by side wherever they are stored. */
function spatialLast(overview: Overview, info: TensorInfo): Grid["order"] {
  const { id } = info.subject;
  const isWindowed = (k: number): boolean => {
    const { sliding, inputs = [], result } = overview.steps[k] ?? {};
    return !!sliding && (id === result || inputs.slice(0, 2).includes(id));
  };
  const step = [producerOf(overview, id) ?? -1, ...readersOf(overview, id)].find(isWindowed) ?? -1;
  const sliding = overview.steps[step]?.sliding;
  if (!sliding) return undefined;
  const spatial = slidingAxes(sliding).map(({ axis }, i) =>
    isKernel(overview, step, info) ? (sliding.kernelAxes[i] ?? axis) : axis,
  );
  const order = [...range(info.shape.length).filter((axis) => !spatial.includes(axis)), ...spatial];
  return order.length === info.shape.length && order.some((axis, i) => axis !== i)
    ? order
    : undefined;
}

export function padsAround(
  overview: Overview,
  steps: number[],
  info: TensorInfo,
  order = range(info.shape.length),
): Grid["border"] {
  const step = steps.find((k) => endsOfWindow(overview, k)?.under === info.subject.id);
  const sliding = overview.steps[step ?? -1]?.sliding;
  const along = (axis?: number): Span =>
    sliding?.axes.find((own) => own.axis === axis)?.pads ?? [0, 0];
  const [rows, columns] = [along(order.at(-2)), along(order.at(-1))];
  const widest = Math.max(...rows, ...columns);
  const text = (info.subject.role === "value" && sliding?.padText) || "";
  return widest > 0 && widest <= MAX_DRAWN_PADS ? { rows, columns, text } : undefined;
}

/** The stop whose window is centred nearest a cell that it lies on. Other axes stay as in `from`. */
export function stopNear(
  sliding: Sliding,
  cell: number[],
  from: number[],
  stops: number[],
): number[] {
  return from.map((kept, axis) => {
    const along = sliding.axes.find((own) => own.axis === axis);
    if (!along) return kept;
    const stop = Math.round(
      ((cell[axis] ?? 0) + along.pads[0] - (along.span - 1) / 2) / along.stride,
    );
    return Math.max(0, Math.min(stop, (stops[axis] ?? 1) - 1));
  });
}
