// Where each tensor of a step lies, with a picture of its blocks.

import { type TemplateResult, html, nothing } from "lit";
import { select } from "../forms/form.js";
import { withPlacement } from "../scene/graph.js";
import type { Placement } from "../scene/scene.js";
import type { Context } from "./context.js";

const KINDS = { automatic: "automatic", linear: "linear", split: "split", tile: "one tile" };
type Kind = keyof typeof KINDS;

const kindOf = (placement: Placement | undefined): Kind =>
  typeof placement === "object"
    ? "tile" in placement
      ? "tile"
      : "split"
    : (placement ?? "automatic");

function fieldsOf(name: string, { store, form }: Context): TemplateResult {
  const { placement: all = {} } = store.scene;
  const [placement, path] = [Object.hasOwn(all, name) ? all[name] : undefined, `placement.${name}`];
  const { shape = [], brief = name } = store.tensor(name) ?? {};
  const set = (to: unknown, group?: string): void =>
    store.edit((scene) => withPlacement(scene, name, to as Placement | undefined), { group });

  // A new split halves the first axis that can be, if there is a second tile.
  const halved =
    (store.frame?.tiles?.bytes.length ?? 1) > 1 ? shape.findIndex((len) => len > 1) : -1;
  const starts: Record<Kind, Placement | undefined> = {
    automatic: undefined,
    linear: "linear",
    split: { split: shape.map((_, axis) => (axis === halved ? 2 : 1)) },
    tile: { tile: 0 },
  };
  const { split, tile }: { split?: unknown[]; tile?: unknown } =
    typeof placement === "object" && !("shard" in placement) ? placement : {};
  const parts = split?.map((count, axis) =>
    form.number({
      path: `${path}.split[${axis}]`,
      label: `parts of ${brief} on axis ${axis}`,
      value: count,
      set: (typed) => set({ split: split.with(axis, typed) }, `${path} ${axis}`),
    }),
  );
  const tileField = (): TemplateResult =>
    form.number({
      path: `${path}.tile`,
      label: `tile of ${brief}`,
      value: tile,
      set: (typed) => set({ tile: typed }, path),
    });
  const image = store.frame?.layouts?.get(name);
  return html`<div class="row placed" data-path=${path}>
      <span class="name" aria-hidden="true">${brief}</span>
      <span class="blocks">${image ? html`<img src=${image} alt="" />` : nothing}</span>
      ${select(`placement of ${brief}`, KINDS, kindOf(placement), (kind) => set(starts[kind]))}
      ${parts?.map((part, axis) => html`${axis > 0 ? "×" : ""}${part}`)}
      ${tile === undefined ? nothing : tileField()}
    </div>
    ${form.error(path)}`;
}

export function placementFields(context: Context): TemplateResult {
  const { store, form } = context;
  const own = store.frame?.exchange?.placeable ?? [];
  const isBlamed = (name: string): boolean =>
    store.problem?.path.split(/[.[]/, 2).join(".") === `placement.${name}`;
  const names = new Set([...own, ...Object.keys(store.scene.placement ?? {}).filter(isBlamed)]);
  const hint = html`<p class="hint aside">
    A split cuts each axis into that many parts, and deals the blocks to tiles 0, 1, 2 and so on.
  </p>`;
  return html`<div data-path="placement">${[...names].map((name) => fieldsOf(name, context))}</div>
    ${form.error("placement")} ${hint}`;
}
