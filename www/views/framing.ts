// Controls for which part of the tensors is on show.

import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { type Frame, type Picture, showsEveryStep } from "../layout/frame.js";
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
  const bars = html`<button
    aria-pressed=${view.bars}
    title="Draw probabilities as bars"
    @click=${() => store.look({ bars: !view.bars })}
  >
    Bars
  </button>`;
  return [
    frame?.hasShares ? bars : nothing,
    button(
      view.showAll || (isCut && canShowAll(frame.overview.tensors)),
      view.showAll ? "Fit to screen" : "Show all",
      { showAll: !view.showAll },
    ),
    button(view.cellSize, "Unpin cell size", { cellSize: undefined }),
    button(view.colourLimit, "Unpin colour range", { colourLimit: undefined }),
  ];
}

interface Held {
  picture: Picture;
  axis: number;
}

interface Slider {
  /** Such as `head`, if its axis has a name. */
  name?: string;
  len: number;
  members: Held[];
}

/** A convolution's kernel has an axis for the channels of each side, and moves with both. */
function sideOf({ overview, view }: Frame, { picture, axis }: Held): string | undefined {
  const { sliding, inputs = [], result } = overview.steps[view.step] ?? {};
  const [image = [], kernel = []] = sliding?.axisNames.map((own) => own.map(([at]) => at)) ?? [];
  if (kernel.length < 2) return undefined;
  const { id } = picture.info.subject;
  const [inward, outward] = sliding?.isTransposed ? kernel : kernel.toReversed();
  const isAlong = (own: number | undefined, ofKernel: number | undefined): boolean =>
    id === inputs[1] ? axis === ofKernel : id === own && axis === image.at(-1);
  if (isAlong(inputs[0], inward)) return "channel";
  return isAlong(result, outward) ? "filter" : undefined;
}

/** Axes of one size share a slider if they have the same name, or else the same place. */
function slidersOf(frame: Frame): Slider[] {
  const groups = new Map<string, Slider>();
  for (const picture of frame.stage.pictures) {
    const { info, grid } = picture;
    if (info.subject.role !== "value") continue;
    for (const axis of drawnAxes(grid).slice(0, grid.sliders)) {
      const [held, len = 1] = [{ picture, axis }, info.shape[axis]];
      const side = sideOf(frame, held);
      const name = side ?? grid.axes?.[axis]?.name;
      const place = `${info.shape.length} ${axis} ${len}`;
      const namesake = [...groups].find(
        ([, other]) =>
          name &&
          other.name === name &&
          other.len === len &&
          other.members.every((one) => one.picture !== picture),
      );
      const key = namesake?.[0] ?? (side ? `${side} ${len}` : place);
      const { members = [], name: first = name } = groups.get(key) ?? {};
      if (len > 1) groups.set(key, { name: first, len, members: [...members, held] });
    }
  }
  return [...groups.values()];
}

export function sliders({ store }: Context): Control[] {
  const all = store.frame ? slidersOf(store.frame) : [];
  return all.map(({ name, len, members }) => {
    const { picture: first, axis: firstAxis } = members[0] as Held;
    const withId = (id: number | undefined): Held | undefined =>
      members.find(({ picture }) => picture.info.subject.id === id);
    const slide = ({ target }: Event): void => {
      const position = (target as HTMLInputElement).valueAsNumber;
      const ids = members.map(({ picture }) => picture.info.subject.id);
      const held = range(Math.max(store.view.sliders.length - 1, ...ids) + 1).map((id) => {
        const { picture, axis = 0 } = withId(id) ?? {};
        const count = Math.max(axis + 1, picture?.grid.sliders ?? 0);
        const positions = picture?.grid.ranges
          .slice(0, count)
          .map(([begin], own) => store.view.sliders[id]?.[own] ?? begin);
        return positions?.with(axis, position) ?? store.view.sliders[id] ?? [];
      });
      // The selection goes along, and so stays in view.
      const { selection } = store.view;
      const cell = selection && "tensor" in selection ? selection : undefined;
      const carrier = withId(store.tensor(cell?.tensor)?.subject.id);
      const carried =
        cell && carrier ? { ...cell, index: cell.index.with(carrier.axis, position) } : selection;
      store.look({ sliders: held, selection: carried });
    };
    const owners = members.map(({ picture }) => picture.info.brief).join(", ");
    const whole = `${owners}: ${name || `axis ${firstAxis}`}`;
    const isClear =
      all.length === 1 || (name && all.filter((one) => one.name === name).length === 1);
    const at = first.grid.ranges[firstAxis]?.[0] ?? 0;
    const word = first.grid.axes?.[firstAxis]?.labels?.[at];
    return html`<label class="inline slider"
      >${isClear ? name || `axis ${firstAxis}` : whole}<input
        type="range"
        aria-label=${whole}
        aria-valuetext=${word ?? nothing}
        max=${len - 1}
        .value=${live(`${store.view.sliders[first.info.subject.id]?.[firstAxis] ?? at}`)}
        @input=${slide}
      /><span>${word ?? at}</span></label
    >`;
  });
}
