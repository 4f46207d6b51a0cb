// The dialog that takes someone's own model.

import { type TemplateResult, html } from "lit";
import { live } from "lit/directives/live.js";
import { fileInput } from "../forms/form.js";
import { VERSION } from "../scene/scene.js";
import { LAST_STEP, type View } from "../scene/view.js";
import { preferLearning } from "../state/asides.js";
import type { Desk } from "./lessons/desk.js";
import { openScene } from "./showpieces.js";

const EXAMPLE = `class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.hidden = nn.Linear(4, 8)
        self.norm = nn.LayerNorm(8)
        self.out = nn.Linear(8, 3)

    def forward(self, x):
        h = F.relu(self.norm(self.hidden(x)))
        return self.out(h).softmax(-1)

torch.manual_seed(0)
model = Net()
y = model(torch.randn(2, 4))
`;

/** What new code keeps of the view, since a version is pinned to be compared with the next. */
export function comparison({
  store,
  player,
}: Pick<Desk, "store" | "player">): Partial<View> | undefined {
  const { depthPin } = store.view;
  return depthPin && !player.lesson
    ? { aside: "depth", depthOf: depthPin.grain, depthPin }
    : undefined;
}

export class ModelPaste {
  readonly #desk: Desk;
  readonly #openFiles: (files: File[]) => void;
  /** The pasted text, which outlasts a dialog that is closed by mistake. */
  #text = "";

  constructor(desk: Desk, openFiles: (files: File[]) => void) {
    [this.#desk, this.#openFiles] = [desk, openFiles];
  }

  get #isEmpty(): boolean {
    return !this.#text.trim();
  }

  readonly #show = (): void => {
    const code = this.#isEmpty ? EXAMPLE : this.#text;
    this.#text = "";
    const view = { aside: "map", step: LAST_STEP, ...comparison(this.#desk) };
    openScene(this.#desk, { version: VERSION, code, steps: [], view });
    void preferLearning(this.#desk.store);
  };

  readonly #type = ({ target }: Event): void => {
    this.#text = (target as HTMLTextAreaElement).value;
    this.#desk.store.redraw();
  };

  render(): TemplateResult {
    return html`<p>
        A whole file of PyTorch will do, as it is. So will NumPy, JAX or TensorFlow. It runs in your
        browser, and is sent nowhere.
      </p>
      <textarea
        class="model"
        aria-label="Your model’s code"
        rows="14"
        wrap="off"
        spellcheck="false"
        autocapitalize="off"
        autofocus
        placeholder=${EXAMPLE}
        .value=${live(this.#text)}
        @input=${this.#type}
      ></textarea>
      <div class="tools">
        <button class="primary" @click=${this.#show}>
          ${this.#isEmpty ? "Show this example" : "Show my model"}
        </button>
      </div>
      <p class="need">
        Or drop a .py or .onnx file anywhere on the page, or choose one:
        ${fileInput("model file", (_, files) => this.#openFiles(files), true)}
      </p>`;
  }
}
