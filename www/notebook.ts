// A playground in a notebook. Its other half is `View` in the Python package.

import { html, nothing, unsafeCSS } from "lit";
import type { Carried } from "./compare/outputs.js";
import type { Control } from "./forms/form.js";
import { type Buffers, Packing } from "./page/packing.js";
import { Dialogs } from "./page/dialogs.js";
import { readOnlyTensor } from "./page/sources.js";
import { Playground } from "./playground.js";
import { type Scene, same } from "./scene/scene.js";
import type { Cause } from "./state/draft.js";
import modelStyles from "./styles/model.css?inline";
import notebookStyles from "./styles/notebook.css?inline";
import pageStyles from "./styles/page.css?inline";
import type { Context } from "./views/context.js";

interface Traits {
  height: number;
  _scene: string;
  _scene_buffers: Buffers;
  _observed: string;
  _observed_buffers: Buffers;
  _files: Buffers;
}

/** What anywidget gives a view. */
interface Widget {
  get<Name extends keyof Traits>(name: Name): Traits[Name];
  set<Name extends keyof Traits>(name: Name, value: Traits[Name]): void;
  save_changes(): void;
  on(event: `change:${keyof Traits}`, listener: () => void): void;
  off(event: `change:${keyof Traits}`, listener: () => void): void;
}

/** Outputs are looked at this often at most, since a pointer redraws the view as it moves. */
const PAUSE_MS = 100;

class NotebookView extends Playground {
  static override styles = [
    ...Playground.styles,
    ...[pageStyles, modelStyles, notebookStyles].map(unsafeCSS),
  ];
  protected override readonly readFile = readOnlyTensor;
  readonly #packing = new Packing();
  readonly #widget: Widget;
  readonly #dialogs: Dialogs;
  /** What Python and the page last agreed on. */
  #shown: { text: string; buffers: Buffers } | undefined;
  #outputs: Carried = {};
  #owedOutputs: ReturnType<typeof setTimeout> | undefined;

  constructor(widget: Widget, runtimeAddresses: () => Promise<[string, string]>) {
    super();
    const { store, player, observed } = this;
    const runtime = () => runtimeAddresses().then(([script, wasm]) => ({ script, wasm }));
    this.#widget = widget;
    this.#dialogs = new Dialogs({ store, player, observed, runtime }, this);
  }

  start(): void {
    const widget = this.#widget;
    // Otherwise Jupyter takes the arrow keys.
    this.toggleAttribute("data-lm-suppress-shortcuts", true);
    this.follow();
    const files = Object.entries(widget.get("_files")).map(
      ([name, bytes]) => new File([bytes as BlobPart], name),
    );
    if (this.#hasScene) this.#dialogs.keep(files);
    else this.#dialogs.open(files);
    for (const type of ["dragover", "drop"] as const)
      this.addEventListener(type, (event) => this.#receive(event));
  }

  /** A model's view has none until a node is opened, and the store then holds only its stock example. */
  get #hasScene(): boolean {
    return this.#widget.get("_scene") !== "null";
  }

  #receive(event: DragEvent): void {
    if (!this.#dialogs.isOpen || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") this.#dialogs.open([...event.dataTransfer.files]);
  }

  /** Shows what Python has, unless it came from here. */
  follow(): void {
    const [text, buffers] = [this.#widget.get("_scene"), this.#widget.get("_scene_buffers")];
    this.style.setProperty("--height", `${this.#widget.get("height")}px`);
    if (text === "null" || (text === this.#shown?.text && buffers === this.#shown.buffers)) return;
    this.#shown = { text, buffers };
    const outputs = JSON.parse(
      this.#widget.get("_observed"),
      this.#packing.reviver(this.#widget.get("_observed_buffers")),
    ) as Carried;
    this.store.open(text, "open", {
      reviver: this.#packing.reviver(buffers),
      done: () => this.observed.restore((this.#outputs = outputs)),
    });
  }

  protected override settled(scene: Scene, cause: Cause): void {
    if (cause === "open") return;
    this.#shown = this.#send("_scene", scene);
    this.#sendOutputs();
  }

  /** Python saves the view, and so must have what the scene is compared with. */
  protected override updated(): void {
    super.updated();
    if (this.#owedOutputs !== undefined) return;
    this.#owedOutputs = setTimeout(() => {
      this.#owedOutputs = undefined;
      this.#sendOutputs();
    }, PAUSE_MS);
  }

  /** A second display of this view may hold other outputs, so only a change here is sent. */
  #sendOutputs(): void {
    const { carried } = this.observed;
    if (!carried || !this.#hasScene || same(carried, this.#outputs)) return;
    this.#outputs = carried;
    this.#send("_observed", carried);
  }

  #send(trait: "_scene" | "_observed", value: unknown): { text: string; buffers: Buffers } {
    const [widget, sent] = [this.#widget, this.#widget.get(`${trait}_buffers`)];
    const { text, buffers = sent } = this.#packing.pack(value, sent);
    if (buffers !== sent) widget.set(`${trait}_buffers`, buffers);
    widget.set(trait, text);
    widget.save_changes();
    return { text, buffers };
  }

  protected override header(context: Context): Control {
    if (Object.keys(this.#widget.get("_files")).length === 0) return nothing;
    return html`<div class="bar top"><div class="tools">${this.#dialogs.modelButton()}</div></div>
      ${this.#dialogs.render(context, { isModal: false, canClose: this.#hasScene })}`;
  }
}

customElements.define("tilescope-notebook", NotebookView);

/** Returns what takes the view away again. */
export function mount(
  host: HTMLElement,
  widget: Widget,
  runtimeAddresses: () => Promise<[string, string]>,
): () => void {
  const view = new NotebookView(widget, runtimeAddresses);
  const events = ["change:height", "change:_scene", "change:_scene_buffers"] as const;
  // Traits that change together are announced one by one.
  const follow = (): void => queueMicrotask(() => view.follow());
  host.replaceChildren(view);
  view.start();
  for (const event of events) widget.on(event, follow);
  return () => events.forEach((event) => widget.off(event, follow));
}
