// What is known of one node of a model, and the ways to open it or a module around it.

import { type TemplateResult, html, nothing } from "lit";
import type { NodeReport } from "../../../package/readers.js";
import { badge } from "../../compare/badge.js";
import type { ModelPart } from "../../engine/models.js";
import type { Control } from "../../forms/form.js";
import { counted } from "../../layout/text.js";
import { shapeText } from "../../scene/scene.js";
import { type Findings, brief, errorText } from "./findings.js";
import { type Feeder, needField } from "./inputs.js";

export interface NodeActions {
  findings: Findings;
  /** None while the graph's own inputs are asked for, since all else may follow from them. */
  feeder: Feeder | undefined;
  open(name: string, part: ModelPart): void;
}

/** The modules that hold more than this node, innermost first. */
export function modulesAround(
  { modules }: NodeReport,
  nodes: NodeReport[],
  { open }: NodeActions,
): TemplateResult[] {
  return modules.toReversed().flatMap((module) => {
    const count = nodes.filter((node) => node.modules.includes(module)).length;
    const row = html`<li>
      <div><b>${module}</b> <small>${counted(count, "node")}</small></div>
      <button aria-label="Open ${module}" @click=${() => open(module, { module })}>Open</button>
    </li>`;
    return count > 1 ? [row] : [];
  });
}

export function nodeFacts(
  node: NodeReport,
  { findings, feeder, open }: NodeActions,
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
      <b>${name}</b> <small>${facts.filter(Boolean).join(" · ")}</small>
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
