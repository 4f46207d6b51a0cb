// Keeps what is lit in view, in tensors that are shown only in part.

import type { Focus } from "../layout/fit.js";
import { asDrawn, contains } from "../layout/grid.js";
import { isKernel, orderOf } from "../layout/window.js";
import { labelsOf } from "../layout/labels.js";
import { named } from "../scene/overview.js";
import { type Overview, type TensorInfo, type Trace, positionOf } from "../scene/scene.js";
import type { View } from "../scene/view.js";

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
  return {
    // A slider stays where it was put, and otherwise follows the selection.
    sliders(info) {
      const held = view.sliders[info.subject.id];
      return held?.length ? held : (firstLit(info) ?? []);
    },
    labels: (info) => labelsOf(info, overview, view),
    // Every map pans together, each offset so that its lit cell stands where the selected one does.
    centre(info) {
      const [own, anchor] = [litPosition(info), litPosition(selected)];
      return view.centre.map((at, side) =>
        own && anchor ? at + (own[side] ?? 0) - (anchor[side] ?? 0) : at,
      );
    },
  };
}
