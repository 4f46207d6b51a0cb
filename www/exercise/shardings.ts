// The chips with which a student shards each tensor. An answer is a placement's JSON, or empty for a copy.

import { type TemplateResult, html } from "lit";
import type { Frame } from "../layout/frame.js";
import { named } from "../scene/overview.js";
import type { Placement } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import { Fetched } from "../strategy/fetched.js";
import type { Chips } from "../strategy/parts.js";
import type { Paper } from "./blanks.js";

const made = new WeakMap<Store, Fetched<Chips>>();

/** They outlast a draw, and the page is busy while they are. */
export function chipsOf(store: Store): Fetched<Chips> {
  const chips = made.get(store) ?? new Fetched(store, (parts) => new parts.Chips(store));
  made.set(store, chips);
  return chips;
}

function placementIn(answer: string | undefined, shape: number[] = []): Placement {
  return answer ? JSON.parse(answer) : { shard: shape.map(() => null) };
}

export function shardingChips(paper: Paper, store: Store, { overview }: Frame): TemplateResult {
  const { placed: names = [] } = paper.exercise;
  const placement = Object.fromEntries(
    names.map((name, i) => [name, placementIn(paper.answers[i], named(overview, name)?.shape)]),
  );
  const place = (name: string, to: Placement | undefined): void =>
    paper.write(names.indexOf(name), to ? JSON.stringify(to) : "");
  return html`<div class="to-shard">
    ${chipsOf(store).render((chips) => chips.render({ names, placement, place }))}
  </div>`;
}
