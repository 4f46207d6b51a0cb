// A model's nodes as a map, beside what is known of the one that is chosen.

import { type TemplateResult, html, nothing } from "lit";
import type { ModelReport, NodeReport } from "../../../package/readers.js";
import type { Look } from "../../figure/figure.js";
import type { Mark } from "../../map/figure.js";
import { MapView } from "../../map/view.js";
import { Network, type Operation, scopesOf } from "../../network/network.js";
import type { Place } from "../../network/parts.js";
import { breadcrumb, stepArrows } from "../../views/whereabouts.js";
import { type NodeActions, modulesAround, nodeFacts } from "./node.js";

const ROLES: Record<Exclude<Operation["role"], "plain">, string[]> = {
  view: ["Reshape", "Transpose", "Flatten", "Squeeze", "Unsqueeze", "Expand", "Slice", "Identity"],
  sum: ["Add"],
  heavy: ["MatMul", "Gemm", "Einsum", "Conv", "ConvTranspose"],
};

/** Each module's name less that of the one around it, and then the node's own. */
function pathOf({ modules, name, index }: NodeReport): string[] {
  const within = (module: string, i: number): string =>
    i > 0 && module.startsWith(`${modules[i - 1]}.`)
      ? module.slice(`${modules[i - 1]}.`.length)
      : module;
  return [...modules.map(within), name.split("/").at(-1) || `node ${index}`];
}

function networkOf({ nodes, inputs }: ModelReport): Network {
  const [scopes, innermost] = scopesOf(nodes.map(pathOf));
  const steps = nodes.map(({ op, reads, outputs }, k): Operation => ({
    // What is read only for its shape is no part of the flow of cells.
    reads: op === "Shape" || op === "Size" ? [] : [...new Set(reads)],
    makes: outputs.map(({ name }) => name),
    title: op,
    label: op,
    role: (["view", "sum", "heavy"] as const).find((role) => ROLES[role].includes(op)) ?? "plain",
    scope: innermost[k],
  }));
  const made = new Map(
    nodes.flatMap(({ outputs }) => outputs.map((output) => [output.name, output])),
  );
  const given = new Set(inputs.map(({ name }) => name));
  const weights = steps.flatMap(({ reads }) =>
    reads.filter((name) => !made.has(name) && !given.has(name)),
  );
  return new Network({
    steps,
    scopes,
    inputs: new Map([
      ...inputs.map(({ name }) => [name, "data"] as const),
      ...weights.map((name) => [name, "weight"] as const),
    ]),
    facts: (name) => ({
      title: name,
      shape: made.get(name)?.shape ?? undefined,
    }),
  });
}

function marksOf(nodes: NodeReport[], { findings, feeder }: NodeActions): Mark[] {
  const first = nodes.find((node) => findings.match(node)?.diverges);
  return nodes.flatMap((node): Mark[] => {
    const [tensor, fault] = [node.outputs[0]?.name ?? "", findings.fault(node)];
    return [
      ...(fault ? [{ tensor, badge: fault }] : []),
      ...(node === first ? [{ tensor, badge: "diverges" }] : []),
      ...(feeder && node.needs.length > 0 ? [{ tensor, badge: "?", isMild: true }] : []),
      ...(node.dissenters?.length ? [{ tensor, badge: "≠", isMild: true }] : []),
    ];
  });
}

export class ModelMap {
  readonly #view: MapView;
  readonly #redraw: () => void;
  readonly #networks = new WeakMap<ModelReport, Network>();

  constructor(redraw: () => void) {
    [this.#redraw, this.#view] = [redraw, new MapView("down", redraw)];
  }

  render(
    report: ModelReport,
    place: Place,
    move: (place: Place) => void,
    actions: NodeActions,
    look: Look,
    controls: TemplateResult,
  ): TemplateResult {
    const network = this.#networks.get(report) ?? networkOf(report);
    this.#networks.set(report, network);
    const node = report.nodes[place.step];
    if (!node) return html`<div class="model"><div>${controls}</div></div>`;
    const go = (next: Place): void => {
      move(next);
      this.#redraw();
    };
    const marks = marksOf(report.nodes, actions);
    queueMicrotask(() => this.#view.updated());
    return html`<div class="model">
      <div>
        ${controls}
        <div role="group" aria-label="Chosen node">
          <div class="tools whereabouts">
            ${stepArrows("node", place.step, network.steps.length, (by) => go({ ...place, step: place.step + by }))}
          </div>
          ${node.modules.length > 0 ? breadcrumb(network, place, go) : nothing}
          <ul class="listing">
            <li>${nodeFacts(node, actions)}</li>
            ${modulesAround(node, report.nodes, actions)}
          </ul>
        </div>
      </div>
      ${this.#view.render({ network, place, go, marks, look, thumbnail: () => undefined })}
    </div>`;
  }
}
