// A model's nodes, grouped by their modules. A search lists them flat.

import { type TemplateResult, html, nothing } from "lit";
import type { NodeReport } from "../../../package/readers.js";
import { badge } from "../../compare/panel.js";
import type { Part } from "../../engine/models.js";
import type { Control } from "../../forms/form.js";
import { counted } from "../../layout/text.js";
import { shapeText } from "../../scene/scene.js";
import { MAX_ROWS, type Search, searchBox, searchable } from "../listing.js";
import { type Findings, brief, errorText } from "./findings.js";
import { type Feeder, needField } from "./inputs.js";

export interface TreeActions {
  findings: Findings;
  /** None while the graph's own inputs are asked for, since all else may follow from them. */
  feeder: Feeder | undefined;
  open(name: string, part: Part): void;
  redraw(): void;
}

export class Tree {
  readonly #unfolded = new Set<string>();

  reveal({ modules }: NodeReport): void {
    for (const module of modules) this.#unfolded.add(module);
  }

  render(nodes: NodeReport[], search: Search, actions: TreeActions): TemplateResult {
    const isFlat = search.text.trim() || nodes.every(({ modules }) => modules.length === 0);
    const list = isFlat
      ? searchable("node", nodes, search, (node) => row(node, node.name, actions), nothing)
      : html`<ul class="listing">
          ${this.#level(nodes, 0, actions)}
        </ul>`;
    return html`${searchBox("node", nodes.length, search)}${list}`;
  }

  /** A module stands where its first node does. One with a single node is shown as that node. */
  #level(nodes: NodeReport[], depth: number, actions: TreeActions): TemplateResult[] {
    const groups = new Map<unknown, NodeReport[]>();
    for (const node of nodes) {
      const key = node.modules[depth] ?? node;
      groups
        .set(key, groups.get(key) ?? [])
        .get(key)
        ?.push(node);
    }
    const outer = nodes[0]?.modules[depth - 1];
    const within = (module: string): string =>
      outer && module.startsWith(`${outer}.`) ? module.slice(outer.length + 1) : module;
    const rows = [...groups].slice(0, MAX_ROWS).map(([module, members]) => {
      const node = members[0] as NodeReport;
      if (typeof module !== "string")
        return html`<li>${row(node, node.name.split("/").at(-1) ?? "", actions)}</li>`;
      if (members.length === 1) return html`<li>${row(node, within(module), actions)}</li>`;
      const isUnfolded = this.#unfolded.has(module);
      const toggle = (): void => {
        if (!this.#unfolded.delete(module)) this.#unfolded.add(module);
        actions.redraw();
      };
      const flagged = members.filter((member) => actions.findings.isFlagged(member)).length;
      return html`<li class="module">
        <button class="unfold" aria-expanded=${isUnfolded} @click=${toggle}>
          <b>${within(module)}</b> <small>${counted(members.length, "node")}</small>
          ${flagged > 0 ? html`<span class="refused">${flagged} flagged</span>` : nothing}
        </button>
        <button aria-label="Open ${module}" @click=${() => actions.open(module, { module })}>
          Open
        </button>
        ${
          isUnfolded
            ? html`<ul class="listing">
                ${this.#level(members, depth + 1, actions)}
              </ul>`
            : nothing
        }
      </li>`;
    });
    const hidden = groups.size - MAX_ROWS;
    return hidden > 0 ? [...rows, html`<li>${hidden} more: search to find one.</li>`] : rows;
  }
}

function row(
  node: NodeReport,
  title: string,
  { findings, feeder, open }: TreeActions,
): TemplateResult {
  const {
    name,
    op,
    opened,
    needs,
    problem,
    before,
    after,
    reads,
    outputs: [output],
    dissenters = [],
  } = node;
  const [summary, match, fault] = [
    findings.summary(node),
    findings.match(node),
    findings.fault(node),
  ];
  const absent = needs.find(({ file }) => file !== null);
  const { shape, dtype } = summary ?? output ?? {};
  const facts = [
    op,
    shape && `${shapeText(shape)} ${dtype}`,
    summary?.range?.map(brief).join(" to "),
  ];
  const show = (label: string, value: string | undefined): Control =>
    value && summary
      ? html`<button aria-label="${label} of ${name}" @click=${() => open(value, { value })}>
          ${label}
        </button>`
      : nothing;
  return html`<div
      title="${name} reads ${before.join(", ") || "an input or a constant"}, and feeds ${after.join(", ") || "an output"}."
    >
      <b>${title}</b> <small>${facts.filter(Boolean).join(" · ")}</small>
      ${fault ? html`<span class="refused">${fault} appears here</span>` : nothing}
      ${match ? html`<small class=${match.diverges ? "refused" : ""}>· ${match.diverges ? errorText(match) : "agrees"}${match.theirs === match.value ? "" : ` (${match.theirs})`}</small>` : nothing}
      ${dissenters.length ? html`<p class="hint"><span aria-hidden="true">${badge(dissenters)}</span> Differs in ${dissenters.join(", ")}.</p>` : nothing}
      ${problem ? html`<p class="hint">${problem}.</p>` : nothing}
      ${absent ? html`<p class="hint">It needs ${absent.name}, from ${absent.file}.</p>` : nothing}
    </div>
    <span class="tools">
      ${opened ? html`<button aria-label="Open ${name}" @click=${() => open(name, { node: opened })}>Open</button>` : [show("Input", reads[0]), show("Output", output?.name)]}
    </span>
    ${feeder && !absent ? needs.map((need) => needField(need, feeder)) : nothing}`;
}
