// What the one selection lights up, wherever a cell is drawn.

import type { CellRef, Lit, TensorInfo, Trace } from "../scene/scene.js";
import type { Selection } from "../scene/view.js";
import { contains } from "../layout/grid.js";

export type Light = "selected" | "lit" | undefined;

/** In a network, a trace lights thousands of tensors. */
const litByName = new WeakMap<Trace, Map<string, Lit>>();

export class Lights {
  readonly cell: CellRef | undefined;
  readonly tile: number | undefined;
  /** On a mesh, it takes the place of `tile`, and the trace has its cells. */
  readonly device: number | undefined;
  readonly route: { from: number; tile: number } | undefined;
  readonly trace: Trace | undefined;

  constructor(selection?: Selection, trace?: Trace) {
    this.cell = selection && "tensor" in selection ? selection : undefined;
    const { tile, from } =
      selection && !("tensor" in selection) ? selection : { tile: undefined, from: undefined };
    this.device = trace?.device;
    this.tile = from === undefined && this.device === undefined ? tile : undefined;
    this.route = from === undefined || tile === undefined ? undefined : { from, tile };
    this.trace = trace;
  }

  /** What a figure that shows these lights depends on. */
  get identity(): unknown[] {
    return [this.cell, this.tile, this.trace];
  }

  of(tensor: string): Lit | undefined {
    const { trace } = this;
    if (!trace) return undefined;
    const lit =
      litByName.get(trace) ?? new Map(trace.lit.toReversed().map((one) => [one.tensor, one]));
    litByName.set(trace, lit);
    return lit.get(tensor);
  }

  /** The index of the selected cell, if it is one of this tensor's. A photograph has no axis for its channels. */
  selectedIn({ name, shape }: TensorInfo): number[] | undefined {
    return this.cell?.tensor === name ? this.cell.index.slice(0, shape.length) : undefined;
  }

  /** The light on something that lies on `tile` and stands for these cells. */
  on(cells: CellRef[], tile: number): Light {
    const isSelected = ({ tensor, index }: CellRef): boolean =>
      tensor === this.cell?.tensor && index.join() === this.cell.index.join();
    if (cells.some(isSelected)) return "selected";
    const isLit = ({ tensor, index }: CellRef): boolean =>
      this.of(tensor)?.blocks.some((block) => contains(block, index)) ?? false;
    return tile === this.tile || cells.some(isLit) ? "lit" : undefined;
  }
}
