// Moving about a graph: the arrows from step to step, and the way from the whole network down to a cell. None of it edits.

import { type TemplateResult, html, nothing } from "lit";
import { iconButton } from "../forms/form.js";
import { grouped } from "../layout/text.js";
import type { Network } from "../network/network.js";
import { type Part, type Place, pathTo, rootAt, wholeOf } from "../network/parts.js";
import { isOfStep } from "../scene/overview.js";
import { clamp } from "../scene/scene.js";
import { cellTitle } from "../scene/titles.js";
import type { Context } from "./context.js";

export function breadcrumb(
  network: Network,
  place: Place,
  go: (place: Place) => void,
  cell?: string,
): TemplateResult {
  const [path, root] = [pathTo(wholeOf(network), place.step), rootAt(network, place)];
  const crumb = (part: Part, level: number): TemplateResult => {
    const title = part.kind === "repeat" ? `× ${part.parts.length}` : part.title;
    return part.parts.length === 0
      ? html`<li>${title}</li>`
      : html`<li>
          <button
            aria-label="Map of ${title}"
            aria-current=${part === root}
            @click=${() => go({ step: place.step, level })}
          >
            ${title}
          </button>
        </li>`;
  };
  return html`<ol class="breadcrumb" aria-label="Where this step is">
    ${path.map(crumb)}${cell ? html`<li>${cell}</li>` : nothing}
  </ol>`;
}

export const stepArrows = (
  noun: "step" | "node",
  at: number,
  count: number,
  move: (by: number) => void,
): TemplateResult =>
  html`${iconButton("‹", `Previous ${noun}`, () => move(-1), at > 0)}
    ${iconButton("›", `Next ${noun}`, () => move(1), at + 1 < count)}
    <small>${noun === "step" ? "Step" : "Node"} ${grouped(at + 1)} of ${grouped(count)}</small>`;

export function whereabouts({ store, pointer }: Context, network: Network): TemplateResult {
  const [{ length }, { frame, view }] = [network.steps, store];
  const step = Math.min(view.step, length - 1);
  const move = (by: number): void =>
    store.look({ step: clamp(store.view.step + by, 0, length - 1), action: 0 });
  const { cell } = pointer.pinned;
  const info = store.tensor(cell?.tensor);
  const isHere = frame && cell && info && isOfStep(frame.overview, info, step);
  const hasPath = store.isNetwork || view.level > 0;
  const go = (place: Place): void =>
    store.look({ ...place, ...(store.isNetwork && store.shows("map") && { aside: "map" }) });
  return html`<div class="tools whereabouts">
    ${stepArrows("step", step, length, move)}
    ${hasPath ? breadcrumb(network, { step, level: view.level }, go, isHere ? cellTitle(info, cell.index) : undefined) : nothing}
  </div>`;
}
