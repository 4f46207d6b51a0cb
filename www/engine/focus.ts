// Keeps what is lit in view, in tensors that are shown only in part.

import type { Focus } from "../layout/fit.js";
import { type TensorInfo, type Trace, positionOf } from "../scene/scene.js";
import type { View } from "../scene/view.js";

export function focusOn(
  view: View,
  trace: Trace | undefined,
  selected: TensorInfo | undefined,
): Focus {
  const firstLit = ({ name }: TensorInfo): number[] | undefined =>
    trace?.lit.find(({ tensor }) => tensor === name)?.blocks[0]?.map((runs) => runs[0]?.[0] ?? 0);
  const litPosition = (info: TensorInfo | undefined): number[] | undefined => {
    const index = info && firstLit(info);
    return index && positionOf(index, info.shape);
  };
  return {
    // A slider stays where it was put, and otherwise follows the selection.
    sliders(info) {
      const held = view.sliders[info.subject.id];
      return held?.length ? held : (firstLit(info) ?? []);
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
