// Lists what the browser keeps, to be opened or removed.

import { type TemplateResult, html, nothing } from "lit";
import { once } from "../../forms/double-click.js";
import { type Control, iconButton } from "../../forms/form.js";
import { counted } from "../../layout/text.js";
import { titleOf } from "../../lessons/lesson.js";
import { labelOf } from "../../scene/operators.js";
import { shapeText } from "../../scene/scene.js";
import { KEPT } from "../link.js";
import { timeOf } from "./database.js";
import { type KeptRecord, everythingKept, remove } from "./kept.js";
import { MOST_KEPT_MODELS } from "./models.js";
import { stubsIn } from "./tensors.js";

type Entry = [key: string, record: KeptRecord];

const when = (key: string): string =>
  new Date(timeOf(key)).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

const megabytes = (parts: { bytes: number }[]): string =>
  `${(parts.reduce((sum, { bytes }) => sum + bytes, 0) / 1e6).toFixed(1)} MB`;

function describe(record: KeptRecord): [title: string, details: string[]] {
  if ("lesson" in record)
    return [titleOf(record.lesson), [`a lesson of ${counted(record.lesson.pages.length, "page")}`]];
  if ("model" in record) {
    const { files } = record;
    return [
      files[0]?.name ?? "",
      [`a model with ${counted(files.length, "file")}`, megabytes(files)],
    ];
  }
  const { steps, code, input } = record.scene;
  const labels = steps.slice(0, 4).map(labelOf).join(", ") + (steps.length > 4 ? ", …" : "");
  const stubs = stubsIn(record.scene);
  return [
    code === undefined ? labels || "no step" : "code",
    [
      ...(input ? [`${shapeText(input.shape)} ${input.dtype}`] : []),
      ...(stubs.length > 0 ? [megabytes(stubs)] : []),
    ],
  ];
}

export class Shelf {
  readonly #redraw: () => void;
  readonly #close: () => void;
  readonly #openModel: (key: string) => void;
  #entries: Entry[] = [];
  /** What is to be removed, once the user agrees. */
  #doomed: Entry[] = [];

  constructor(redraw: () => void, close: () => void, openModel: (key: string) => void) {
    [this.#redraw, this.#close, this.#openModel] = [redraw, close, openModel];
  }

  async refresh(): Promise<void> {
    this.#doomed = [];
    // A browser that has no database has kept nothing.
    this.#entries = await everythingKept().catch(() => []);
    this.#redraw();
  }

  #propose(doomed: Entry[]): void {
    this.#doomed = doomed;
    this.#redraw();
  }

  /** It is folded where the dialog is taken up with something else. */
  render({ isFolded }: { isFolded: boolean }): Control {
    const entries = this.#entries;
    if (entries.length === 0) return nothing;
    const row = (entry: Entry): TemplateResult => {
      const [[title, details], time] = [describe(entry[1]), when(entry[0])];
      const reopen = (): void => {
        if ("model" in entry[1]) return this.#openModel(entry[0]);
        location.hash = KEPT + entry[0];
        this.#close();
      };
      return html`<li>
        <div><b>${title}</b> <small>${[...details, time].join(" · ")}</small></div>
        <div class="tools">
          <button aria-label="Open ${title} of ${time}" @click=${reopen}>Open</button>
          ${iconButton("×", `Remove ${title} of ${time}`, () => this.#propose([entry]))}
        </div>
      </li>`;
    };
    return html`<details class="fold" ?open=${!isFolded}>
      <summary><b>Kept in this browser</b></summary>
      <div>
        <p class="hint">
          What was too large for a link stays here, edit by edit, until you remove it. So do the
          last ${MOST_KEPT_MODELS} models.
        </p>
        <ul class="listing" aria-label="Kept in this browser">
          ${entries.map(row)}
        </ul>
        ${this.#question() ?? html`<div class="need"><button @click=${() => this.#propose(entries)}>Remove all</button></div>`}
      </div>
    </details>`;
  }

  #question(): TemplateResult | undefined {
    const [doomed, [first]] = [this.#doomed, this.#doomed];
    if (!first) return undefined;
    const what =
      doomed.length > 1 ? `all ${doomed.length}` : `${describe(first[1])[0]} of ${when(first[0])}`;
    return html`<div class="need offer" role="alert">
      <p>Remove ${what}? This cannot be undone.</p>
      <button @click=${() => this.#propose([])}>Keep</button>
      <button @click=${once(() => remove(doomed).then(() => this.refresh()))}>
        Remove for good
      </button>
    </div>`;
  }
}
