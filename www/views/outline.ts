// The graph in small: a live thumbnail of each tensor, joined by edges in which the trace shows.

import { type SVGTemplateResult, type TemplateResult, html, nothing, svg } from "lit";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import type { Thumbnail } from "../layout/frame.js";
import type { Lights } from "../figure/lights.js";
import { MAX_OUTLINED_STEPS, NODE, type OutlineNode, outlineOf } from "../layout/outline.js";
import { type Control, iconButton } from "../forms/form.js";
import { grouped } from "../layout/text.js";
import { stepOf } from "../engine/protocol.js";
import { stepsReading } from "../scene/graph.js";
import { labelOf, operatorOf } from "../scene/operators.js";
import { clamp, shapeText } from "../scene/scene.js";
import type { Context } from "./context.js";

/** More rings than this would only blot a thumbnail out. */
const MAX_RINGS = 48;

export function outline(context: Context): TemplateResult {
  const { store, pointer } = context;
  const { width, height, nodes, edges } = outlineOf(store.scene, store.view.step);
  const isLit = (name: string): boolean => !!pointer.lights.of(name)?.blocks.length;
  const paths = edges
    .map(({ from, to, path }) => ({ path, lit: isLit(from) && isLit(to) }))
    .toSorted((a, b) => Number(a.lit) - Number(b.lit))
    .map(({ path, lit }) => svg`<path d=${path} class=${lit ? "lit" : ""} />`);
  return html`<div class="outline" role="group" aria-label="Chain of steps">
    <div style="width: ${width}em; height: ${height}em">
      <svg class="edges" viewBox="0 0 ${width} ${height}" aria-hidden="true">${paths}</svg>
      ${repeat(
        nodes,
        ({ step, name }) => step ?? name,
        (one) => node(one, context),
      )}
    </div>
  </div>`;
}

/** Moves along a graph of which only a stretch is drawn. */
export function rail({ store }: Context): Control {
  const { length } = store.scene.steps;
  if (length <= MAX_OUTLINED_STEPS) return nothing;
  const at = Math.min(store.view.step, length - 1);
  const go = (step: number): void => store.look({ step, action: 0 });
  return html`<div class="tools rail">
    ${iconButton("←", "Previous step", () => go(at - 1), at > 0)}
    ${iconButton("→", "Next step", () => go(at + 1), at + 1 < length)}
    <input
      type="range"
      aria-label="Step on show"
      min="1"
      max=${length}
      .value=${live(`${at + 1}`)}
      @input=${({ target }: Event) => go((target as HTMLInputElement).valueAsNumber - 1)}
    />
    <small>Step ${grouped(at + 1)} of ${grouped(length)}</small>
  </div>`;
}

function node({ name, step, x, y }: OutlineNode, { store, pointer }: Context): TemplateResult {
  const { scene, view, frame, problem } = store;
  const made = scene.steps[step ?? -1];
  const title = made ? operatorOf(made).title : "input";
  const [shape, thumbnail] = [store.tensor(name)?.shape, frame?.thumbnails?.get(name)];
  const choose = (): void => {
    const readers = stepsReading(scene.steps, name);
    const reader =
      readers.toSorted((a, b) => Math.abs(a - view.step) - Math.abs(b - view.step))[0] ?? view.step;
    store.look(step === undefined ? { input: name, step: reader } : { step, action: 0 });
  };
  return html`<button
    class="node ${problem && step !== undefined && stepOf(problem) === step ? "wrong" : ""}"
    style="left: ${x}em; top: ${y}em; width: ${NODE.width}em; height: ${NODE.height}em"
    data-step=${step ?? nothing}
    aria-pressed=${step === undefined ? nothing : step === view.step}
    title="${name}, ${shape && shapeText(shape)}"
    @click=${choose}
  >
    <span class="unseen"
      >${step === undefined ? `Input ${name}` : `Step ${step + 1}: ${title}`}</span
    >
    ${thumbnail?.image ? picture(thumbnail, pointer.lights) : nothing}
    <span aria-hidden="true"
      ><span><b>${thumbnail?.name ?? name}</b> <small>${shape && shapeText(shape)}</small></span
      ><small>${made ? labelOf(made) : "input"}</small></span
    >
  </button>`;
}

function picture({ name, shape, image }: Thumbnail, lights: Lights): TemplateResult {
  const [columns = 1, rows = 1] = shape.toReversed();
  const [width, height] = [columns / rows, rows / columns].map(
    (share) => 100 * clamp(share, 0.3, 1),
  ) as [number, number];
  const [left, top] = [(100 - width) / 2, (100 - height) / 2];
  const rings = (lights.of(name)?.blocks ?? []).flatMap((block): SVGTemplateResult[] => {
    const [across = [[0, 1]], down = [[0, 1]]] = block.toReversed();
    return down.slice(0, MAX_RINGS).flatMap(([first = 0, last = 0]) =>
      across.slice(0, MAX_RINGS).map(
        ([begin = 0, end = 0]) =>
          svg`<rect x=${left + (begin / columns) * width} y=${top + (first / rows) * height}
            width=${Math.max(2, ((end - begin) / columns) * width)} height=${Math.max(2, ((last - first) / rows) * height)} />`,
      ),
    );
  });
  return html`<svg viewBox="0 0 100 100" aria-hidden="true">
    <image
      href=${image ?? ""}
      x=${left}
      y=${top}
      width=${width}
      height=${height}
      preserveAspectRatio="none"
    />
    <rect class="border" x=${left} y=${top} width=${width} height=${height} />
    <g class="lit">${rings.slice(0, MAX_RINGS)}</g>
  </svg>`;
}

/** Call after each draw. It scrolls only when another step comes on show. */
export function scrollOutline(root: ParentNode): void {
  const current = root.querySelector<HTMLElement>(".node[aria-pressed=true]");
  const box = current?.closest<HTMLElement>(".outline");
  const shown = `${current?.dataset.step} ${current?.offsetLeft}`;
  if (!current || !box || box.dataset.shown === shown) return;
  box.dataset.shown = shown;
  const slack = box.clientWidth - current.offsetWidth;
  // A stretch shifts with each step, so only its middle is a steady place.
  box.scrollLeft = root.querySelector(".rail")
    ? current.offsetLeft - slack / 2
    : clamp(box.scrollLeft, current.offsetLeft - slack + 40, current.offsetLeft - 40);
}
