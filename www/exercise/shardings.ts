// The chips with which a student shards each tensor. An answer is a placement's JSON, or empty for a copy.

import { type TemplateResult, html } from "lit";
import type { OnDemand } from "../forms/on-demand.js";
import type { Frame } from "../layout/frame.js";
import { named } from "../scene/overview.js";
import type { Placement } from "../scene/scene.js";
import type { Chips } from "../strategy/chips.js";
import type { Paper } from "./blanks.js";

function placementIn(answer: string | undefined, shape: number[] = []): Placement {
  return answer ? JSON.parse(answer) : { shard: shape.map(() => null) };
}

export function shardingChips(
  paper: Paper,
  chips: OnDemand<Chips>,
  { overview }: Frame,
): TemplateResult {
  const { placed: names = [] } = paper.exercise;
  const placement = Object.fromEntries(
    names.map((name, i) => [name, placementIn(paper.answers[i], named(overview, name)?.shape)]),
  );
  const place = (name: string, to: Placement | undefined): void =>
    paper.write(names.indexOf(name), to ? JSON.stringify(to) : "");
  return html`<div class="to-shard">
    ${chips.render((own) => own.render({ names, placement, place }))}
  </div>`;
}
