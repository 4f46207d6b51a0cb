// Keeps what is lit in view, in tensors that are shown only in part.

import type { Focus } from "../layout/fitter.js";
import { type Axis, type Span, asDrawn, contains } from "../layout/grid.js";
import { isKernel, orderOf } from "../layout/window.js";
import { axesOf } from "../layout/axes.js";
import { MAX_BARS, RANKED_BARS } from "../layout/bars.js";
import { named, withId } from "../scene/overview.js";
import { type Overview, type TensorInfo, type Trace, positionOf, range } from "../scene/scene.js";
import type { View } from "../scene/view.js";
import type { Session } from "../wasm/page.js";
import { remembered } from "./sessions.js";

export function focusOn(view: View, overview: Overview, trace?: Trace): Focus {
  const cell = view.selection && "tensor" in view.selection ? view.selection : undefined;
  const selected = named(overview, cell?.tensor);
  // Of several lit slices, the one with the selection's own index is shown, so that sliders agree.
  const firstBlock = ({ name }: TensorInfo): [number, number][][] | undefined => {
    const lit = trace?.lit.find(({ tensor }) => tensor === name);
    return lit?.blocks[0] ?? lit?.read[0];
  };
  const firstLit = (info: TensorInfo): number[] | undefined =>
    firstBlock(info)?.map((runs, axis) => {
      const isAlike =
        selected?.shape.length === info.shape.length &&
        (selected === info || !isKernel(overview, view.step, info));
      const own = isAlike ? (cell?.index[axis] ?? -1) : -1;
      return contains([runs], [own]) ? own : (runs[0]?.[0] ?? 0);
    });
  const litPosition = (info: TensorInfo | undefined): number[] | undefined => {
    const index = info && firstLit(info);
    const drawn = { order: info && orderOf(overview, info) };
    return index && positionOf(asDrawn(drawn, index), asDrawn(drawn, info.shape));
  };
  const { sliding, inputs = [] } = overview.steps[view.step] ?? {};
  const [image = [], kernel = []] = sliding?.axisNames.map((own) => own.map(([at]) => at)) ?? [];
  /** A kernel shows the slice that meets the channel on show, since one slider stands for both. */
  const followed = (info: TensorInfo): number[] => {
    const [index, input] = [firstLit(info), withId(overview, inputs[0])];
    const [inward, across] = [kernel[sliding?.isTransposed ? 0 : 1], image.at(-1) ?? 0];
    if (!input || inward === undefined || info.subject.id !== inputs[1]) return index ?? [];
    const channel = firstLit(input)?.[across];
    if (channel === undefined || selected?.subject.id === info.subject.id) return index ?? [];
    return (index ?? info.shape.map(() => 0)).with(inward, channel % (info.shape[inward] || 1));
  };
  const axes = new Map<TensorInfo, Axis[]>();
  return {
    // A slider stays where it was put, and otherwise follows the selection.
    sliders(info) {
      const held = view.sliders[info.subject.id];
      return held?.length ? held : followed(info);
    },
    axes(info) {
      if (!axes.has(info)) axes.set(info, axesOf(info, overview, view));
      return axes.get(info) ?? [];
    },
    // Every map pans together, each offset so that its lit cell stands where the selected one does.
    centre(info) {
      const [own, anchor] = [litPosition(info), litPosition(selected)];
      return view.centre.map((at, side) =>
        own && anchor ? at + (own[side] ?? 0) - (anchor[side] ?? 0) : at,
      );
    },
  };
}

/** Where only the largest have bars, the selected cell follows them if it is not among them. */
export const barsOf =
  (session: Session, { selection }: View): Focus["bars"] =>
  ({ name, shape }: TensorInfo, ranges: Span[]) => {
    const len = shape.at(-1) ?? 0;
    if (len <= MAX_BARS) return range(len);
    const largest = remembered(session, ["largest", name, ranges], () => [
      ...session.largest({ tensor: name, ranges, colouring: "value" }, RANKED_BARS),
    ]);
    const cell = selection && "tensor" in selection ? selection : undefined;
    const chosen = cell?.tensor === name ? cell.index.at(-1) : undefined;
    return chosen === undefined || largest.includes(chosen) ? largest : [...largest, chosen];
  };
