// Controls for which part of the tensors is on show.

import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { type Picture, showsEveryStep } from "../layout/frame.js";
import { canShowAll } from "../layout/fit.js";
import { LEGIBLE, drawnAxes, extents } from "../layout/grid.js";
import type { Control } from "../forms/form.js";
import { range, sizeOf } from "../scene/scene.js";
import type { View } from "../scene/view.js";
import type { Context } from "./context.js";

/** Buttons that trade fitting the screen for seeing everything, and that undo pins. */
export function framing({ store }: Context): Control[] {
  const { frame, view } = store;
  const isPart = ({ info, grid, isPhoto }: Picture): boolean =>
    !isPhoto && (sizeOf(extents(grid)) < sizeOf(info.shape) || grid.cellWidth < LEGIBLE);
  const isCut = frame && (frame.stage.pictures.some(isPart) || !showsEveryStep(frame));
  const button = (applies: unknown, text: string, changes: Partial<View>): Control =>
    applies ? html`<button @click=${() => store.look(changes)}>${text}</button>` : nothing;
  return [
    button(
      view.showAll || (isCut && canShowAll(frame.overview.tensors)),
      view.showAll ? "Fit to screen" : "Show all",
      { showAll: !view.showAll },
    ),
    button(view.cellSize, "Unpin cell size", { cellSize: undefined }),
    button(view.colourLimit, "Unpin colour range", { colourLimit: undefined }),
  ];
}

/** One slider per held axis. Tensors that agree in rank and in that axis's size share it. */
export function sliders({ store }: Context): Control[] {
  const values =
    store.frame?.stage.pictures.filter(({ info }) => info.subject.role === "value") ?? [];
  const lastId = Math.max(
    store.view.sliders.length - 1,
    ...values.map(({ info }) => info.subject.id),
  );
  const groups = new Map<string, { axis: number; len: number; members: Picture[] }>();
  for (const picture of values) {
    for (const axis of drawnAxes(picture.grid).slice(0, picture.grid.sliders)) {
      const { length, [axis]: len = 1 } = picture.info.shape;
      const group = groups.get(`${length} ${axis} ${len}`) ?? { axis, len, members: [] };
      if (len > 1)
        groups.set(`${length} ${axis} ${len}`, { ...group, members: [...group.members, picture] });
    }
  }
  return [...groups.values()].map(({ axis, len, members }) => {
    const at = members[0]?.grid.ranges[axis]?.[0] ?? 0;
    const slide = ({ target }: Event): void => {
      const position = (target as HTMLInputElement).valueAsNumber;
      const held = range(lastId + 1).map((id) => {
        const member = members.find(({ info }) => info.subject.id === id);
        const positions = member?.grid.ranges
          .slice(0, Math.max(axis + 1, member.grid.sliders))
          .map(([begin]) => begin);
        return positions?.with(axis, position) ?? store.view.sliders[id] ?? [];
      });
      // The selection goes along, and so stays in view.
      const { selection } = store.view;
      const cell = selection && "tensor" in selection ? selection : undefined;
      const isCarried = members.some(
        ({ info }) => info.subject.id === store.tensor(cell?.tensor)?.subject.id,
      );
      const carried =
        cell && isCarried ? { ...cell, index: cell.index.with(axis, position) } : selection;
      store.look({ sliders: held, selection: carried });
    };
    const name = `${members.map(({ info }) => info.brief).join(", ")}: ${members[0]?.axisNames[axis] || `axis ${axis}`}`;
    const held = store.view.sliders[members[0]?.info.subject.id ?? 0]?.[axis];
    return html`<label class="inline slider"
      >${name}<input
        type="range"
        aria-label=${name}
        max=${len - 1}
        .value=${live(`${held ?? at}`)}
        @input=${slide}
      /><span>${at}</span></label
    >`;
  });
}
