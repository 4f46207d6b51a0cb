// The clear buttons that lie over a map's picture. In order, they are its text form.

import { type TemplateResult, html, nothing } from "lit";
import { overlaps } from "../layout/boxes.js";
import { type Part, depthOf, holdsStep, mainStepOf, rootAt } from "../network/parts.js";
import type { ListedCollective } from "../scene/scene.js";
import { spokenFacts, spokenName } from "./captions.js";
import { spokenTag, tagsOn } from "./collectives.js";
import { marksOn, sidesOf } from "./figure.js";
import { type MapState, lookInside } from "./moves.js";
import { type Area, COUNTER_WIDTH, type PlacedBox, type Plan, tabWidth } from "./plan.js";

const at = ({ x, y, width, height }: Area): string =>
  `--x: ${x}; --y: ${y}; --width: ${width}; --height: ${height}`;

export function boxButtons(
  state: MapState,
  plan: Plan,
  placed: PlacedBox,
  isCurrent: boolean,
  isFocused: boolean,
  choose: () => void,
): TemplateResult {
  const { box, x, y, width, height } = placed;
  const [{ part }, { sheet }] = [box, plan];
  const words = {
    sources: "The selected cell comes from here.",
    readers: "The selected cell goes here.",
  };
  const marks = marksOn(sheet, box, state.marks).map(({ badge }) => `Marked ${badge}.`);
  const facts = [
    spokenFacts(sheet, box),
    ...sidesOf(plan, box, state.reach).map((side) => words[side]),
    ...marks,
  ];
  const opener = (whole: Part): TemplateResult =>
    html`<button
      class="opener"
      tabindex="-1"
      style=${at({ x: x + width - 9, y: y + height / 2 - 9, width: 18, height: 18 })}
      aria-label="Look inside ${spokenName(sheet, box)}"
      title="Look inside"
      @click=${() => lookInside(state, whole)}
    ></button>`;
  return html`<li>
    <button
      class="node"
      style=${at(placed)}
      tabindex=${isFocused ? 0 : -1}
      data-step=${part?.kind === "step" ? part.begin : nothing}
      aria-label=${spokenName(sheet, box)}
      aria-pressed=${part ? isCurrent : nothing}
      title=${facts.join(" ")}
      @click=${choose}
    ></button>
    ${part?.parts.length ? opener(part) : nothing}
  </li>`;
}

/** The keys reach these steps by the arrows over the stage. */
export function beads(
  { network, go }: MapState,
  { links, sheet }: Plan,
  near: Area | undefined,
): unknown {
  return links.map(({ link: { views }, middle }) => {
    const area = { x: middle.x - 7, y: middle.y - 7, width: 14, height: 14 };
    const [step, title] = [
      views[0],
      views
        .toReversed()
        .map((k) => network.step(k).label)
        .join(", "),
    ];
    if (step === undefined || (near && !overlaps(area, near))) return nothing;
    return html`<span
      class="bead"
      style=${at(area)}
      title=${title}
      @click=${() => go({ step, level: depthOf(sheet.root.part) })}
    ></span>`;
  });
}

/**
 * A button that stands for several collectives goes to each in turn. `point` is told which is under
 * the pointer or has the focus.
 */
export function tagButtons(
  { collectives }: MapState,
  plan: Plan,
  near: Area | undefined,
  point: (one: ListedCollective | undefined) => void,
): unknown {
  const tags = tagsOn(plan, collectives).filter((tag) => !near || overlaps(tag, near));
  return tags.map((tag) => {
    const shown = tag.collectives.findIndex((one) => collectives?.isOnShow(one));
    const next = tag.collectives[(shown + 1) % tag.collectives.length] as ListedCollective;
    const show = ({ target }: Event): unknown => collectives?.show(next, target as Element);
    return html`<button
      class="collective"
      style=${at(tag)}
      aria-label=${spokenTag(tag)}
      title=${spokenTag(tag)}
      @click=${show}
      @pointerenter=${() => point(next)}
      @focus=${() => point(next)}
      @pointerleave=${() => point(undefined)}
      @blur=${() => point(undefined)}
    ></button>`;
  });
}

export function frameButtons(
  state: MapState,
  { frame, title: { x: titleAt, y } }: Plan["frames"][number],
): TemplateResult {
  const [{ part, shown }, width] = [frame, tabWidth(frame)];
  const own = part === shown ? width : width - COUNTER_WIDTH;
  const turner = (by: number, label: string, x: number): TemplateResult => {
    const copy = part.parts[part.parts.indexOf(shown) + by];
    const offset =
      (holdsStep(shown, state.place.step) ? state.place.step : mainStepOf(state.network, shown)) -
      shown.begin;
    const turn = (): unknown =>
      copy &&
      state.go({ step: copy.begin + offset, level: depthOf(rootAt(state.network, state.place)) });
    return html`<button
      class="turner"
      style=${at({ x, y: y - 10, width: 22, height: 20 })}
      aria-label="${label} of ${part.title}"
      title=${label}
      aria-disabled=${!copy}
      @click=${turn}
    >
      ${by < 0 ? "‹" : "›"}
    </button>`;
  };
  return html`<button
      class="tab"
      style=${at({ x: titleAt, y: y - 9, width: own, height: 18 })}
      aria-label="Look inside ${shown.title}"
      title="Look inside"
      @click=${() => lookInside(state, shown)}
    ></button>
    ${part === shown ? nothing : [turner(-1, "Previous copy", titleAt + own), turner(1, "Next copy", titleAt + width - 22)]}`;
}
