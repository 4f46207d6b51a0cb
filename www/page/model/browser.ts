// The Model dialog: a model's inputs, what running it has shown, and the map of its nodes.

import { type TemplateResult, html, nothing } from "lit";
import type { NodeReport } from "../../../package/readers.js";
import { isModel } from "../../engine/file-names.js";
import type { ModelPart } from "../../engine/models.js";
import type { Look } from "../../figure/figure.js";
import { type Control, fileInput } from "../../forms/form.js";
import { counted } from "../../layout/text.js";
import type { Place } from "../../network/parts.js";
import { Findings, errorText } from "./findings.js";
import { inputFields, withGeneratedCells } from "./inputs.js";
import { LoadedModel, type ModelHost, type ModelWork, type Results } from "./loaded.js";
import { ModelMap } from "./map.js";
import { plot } from "./plot.js";
import { stagePart, stageWhole } from "./staging.js";

export class ModelBrowser {
  readonly model: LoadedModel;
  readonly #host: ModelHost;
  readonly #map: ModelMap;
  #search = "";

  private constructor(host: ModelHost, model: LoadedModel) {
    [this.#host, this.model] = [host, model];
    this.#map = new ModelMap(() => host.store.redraw());
  }

  static async open(
    host: ModelHost,
    work: Partial<ModelWork> & { file: File },
  ): Promise<ModelBrowser | undefined> {
    const model = await LoadedModel.open(host, work);
    return model && new ModelBrowser(host, model);
  }

  #openNode({ name, opened, outputs: [output] }: NodeReport): void {
    void stagePart(
      this.#host,
      this.model,
      name,
      opened ? { node: opened } : { value: output?.name ?? "" },
    );
  }

  render(look: Look): TemplateResult {
    const { opset, nodes, notExamined, inputs, missingFiles } = this.model.report;
    const [{ store, reading }, findings] = [this.#host, this.model.findings];
    const search = {
      text: this.#search,
      set: (text: string): void => {
        this.#search = text;
        store.redraw();
      },
    };
    const weights = html`<p class="need offer">
      Its weights are in ${missingFiles.slice(0, 4).join(", ")}. Drop that here, or choose it:
      ${fileInput("files of weights", (_, files) => this.model.take(files), true)}
    </p>`;
    const actions = {
      findings,
      feeder: withGeneratedCells(this.model.feeds, inputs) ? this.model : undefined,
      open: (name: string, part: ModelPart) => stagePart(this.#host, this.model, name, part),
    };
    const controls = html`<h3>${this.model.name}</h3>
      <p class="need">
        <span
          >Opset ${opset}:
          ${counted(nodes.length, "node")}${notExamined ? `, and ${counted(notExamined, "constant")}` : ""}.</span
        >
        ${nodes.length > 1 ? html`<button class="primary" @click=${() => stageWhole(this.#host, this.model)}>Open the whole model</button>` : nothing}
      </p>
      ${missingFiles.length > 0 ? weights : nothing} ${inputFields(inputs, this.model, search)}
      ${this.model.results ? this.#outcome(this.model.results, findings) : this.#runButton()}
      ${this.#waiting()} ${reading.render()}`;
    const move = (place: Place): unknown => (this.model.place = place);
    return this.#map.render(this.model.report, this.model.place, move, actions, look, controls);
  }

  #waiting(): Control {
    if (!this.model.reference || this.model.results) return nothing;
    return html`<p role="status">
      It will be compared with ${this.model.reference.file.name} once it has run.
    </p>`;
  }

  #runButton(): TemplateResult {
    if (!this.#host.runtime)
      return html`<p class="hint">
        The offline file does without ONNX Runtime, so nodes open with their real weights and random
        activations. The site can run the model.
      </p>`;
    const canRun = !!this.model.completeFeeds;
    return html`<p class="tools">
      <button aria-disabled=${!canRun} @click=${() => canRun && this.model.run()}>
        Run the model
      </button>
      <span class="hint"
        >${canRun ? "ONNX Runtime works out its real values, here in your browser." : "Give its inputs first. A picture is scaled to 0–1."}</span
      >
    </p>`;
  }

  #outcome({ against, misfit }: Results, findings: Findings): TemplateResult {
    const { nodes } = this.model.report;
    const [faulty, diverging] = [
      nodes.find((node) => findings.fault(node)),
      this.model.firstDiverging,
    ];
    const lead = (node: NodeReport, text: string, label: string): Control =>
      html`<p class="need offer" role="status">
        <span>${text}</span
        ><button class="primary" @click=${() => this.#openNode(node)}>${label}</button>
      </p>`;
    const match = diverging && findings.match(diverging);
    const tally = against && tallyOf(against);
    const misfitting = nodes.find(({ index }) => index === misfit?.node);
    const stop = `The model does not run as it is. ${misfit?.explanation}`;
    const isUnfounded =
      against && !isModel(against.reference.source.file) && this.model.generated.length > 0;
    return html`${misfitting?.opened ? lead(misfitting, stop, "Open that node") : misfit ? warning(stop) : nothing}
      ${against?.misfit ? warning(`${against.reference.source.file.name} does not run as it is. ${against.misfit.explanation}`) : nothing}
      ${isUnfounded ? warning(`The cells of ${this.model.generated.join(", ")} are generated. Give the inputs that the activations were recorded on.`) : nothing}
      ${faulty ? lead(faulty, `${findings.fault(faulty)} first appears at ${faulty.name}.`, "Open that node") : nothing}
      ${diverging && match ? lead(diverging, `The first to diverge is ${diverging.name}, ${errorText(match)}.`, "See how it differs") : nothing}
      ${tally ? html`<p role="status">${tally} ${diverging || against.matches.length === 0 ? "" : misfit || against.misfit ? "These agree." : "All agree."}</p>` : nothing}
      ${plot(nodes, findings, against ? "error" : "magnitude", (node) => this.#openNode(node))}
      <p class="need">
        To find where it goes wrong, compare it with saved activations or a second model:
        ${fileInput("activations or model to compare with", (_, files) => this.model.compareWith(files), true)}
      </p>`;
  }
}

const warning = (text: string): TemplateResult => html`<p class="offer" role="status">${text}</p>`;

function tallyOf({ matches, count, reference }: NonNullable<Results["against"]>): string {
  const byName = matches.filter(({ isByName }) => isByName).length;
  const how =
    byName === matches.length
      ? " by name"
      : byName === 0
        ? " by order and shape"
        : `: ${byName} by name, and the rest by order and shape`;
  return `${matches.length} of the ${counted(count, "tensor")} in ${reference.source.file.name} are matched${matches.length > 0 ? how : ""}.`;
}
