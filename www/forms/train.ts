// Train: a few choices about a network of forms, and then the loop that trains it, as code.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { ask } from "../engine/engine.js";
import { LatestWins } from "../engine/latest.js";
import { type Problem, within } from "../engine/protocol.js";
import { AUTOMATIC, withView } from "../scene/edits.js";
import { withMentionsRenamed } from "../scene/graph.js";
import { withId } from "../scene/overview.js";
import {
  type LoopChoices,
  type LoopLoss,
  type LoopOptimizer,
  type Scene,
  type WrittenLoop,
  givenTensors,
} from "../scene/scene.js";
import type { Store } from "../state/store.js";
import { type Control, checkbox, reason, select, typed, typedList } from "./form.js";

const LOSSES: Record<LoopLoss, string> = {
  own: "the last result",
  squared_error: "mean squared error",
  cross_entropy: "cross-entropy",
};

const OPTIMIZERS: Record<LoopOptimizer, string> = {
  sgd: "gradient descent",
  momentum: "with momentum",
  adam: "Adam",
};

/** Whether it is made of forms, and has an input beside x and some gradient to follow. */
function mayTrain({ isCoded, scene, frame }: Store): boolean {
  if (isCoded || !frame || frame.survey || givenTensors(scene).length < 2) return false;
  return !!withId(frame.overview, frame.overview.steps.at(-1)?.result, "gradient");
}

function withLoop(scene: Scene, { code, kept, renamed, rateVariable }: WrittenLoop): Scene {
  const now = new Map(renamed);
  const { view } = withMentionsRenamed(scene, (name) => now.get(name) ?? name);
  const { x: input, ...tensors } = Object.fromEntries(
    givenTensors(scene).filter(([name]) => kept.includes(name)),
  );
  const coded = {
    ...scene,
    code,
    view,
    input,
    tensors: Object.keys(tensors).length > 0 ? tensors : undefined,
    upstream: AUTOMATIC,
    placement: undefined,
    rules: undefined,
    titles: undefined,
    weights: undefined,
  };
  const knobs = [{ variable: rateVariable, label: "Learning rate" }];
  return withView(coded, { knobs, pinned: undefined });
}

export class TrainMenu {
  readonly #store: Store;
  readonly #asking: LatestWins;
  #isOpen = false;
  #choices: LoopChoices = {};
  /** The two fields, as they were typed. */
  #typed: { goal?: string; rate?: string } = {};
  /** The last that could be written, whose choices stay on show under a refusal. */
  #loop: WrittenLoop | undefined;
  #problem: Problem | undefined;

  constructor(store: Store) {
    this.#store = store;
    this.#asking = new LatestWins(() => store.redraw());
  }

  render(): Control {
    if (!mayTrain(this.#store)) {
      this.#isOpen = false;
      return nothing;
    }
    const toggle = ({ target }: Event): void => {
      this.#isOpen = (target as HTMLDetailsElement).open;
      [this.#choices, this.#typed, this.#loop, this.#problem] = [{}, {}, undefined, undefined];
      if (this.#isOpen) this.#choose({});
    };
    return html`<details class="menu train" @toggle=${toggle}>
      <summary title="Write the loop that trains it">Train</summary>
      <div role="group" aria-label="Training" aria-busy=${this.#asking.isBusy}>
        ${this.#isOpen ? this.#form() : nothing}
      </div>
    </details>`;
  }

  #choose(changes: LoopChoices): void {
    this.#choices = { ...this.#choices, ...changes };
    this.#asking.submit((signal) => this.#ask(signal));
    this.#store.redraw();
  }

  async #ask(signal: AbortSignal): Promise<void> {
    const store = this.#store;
    await store.idle();
    const outcome = await ask((api) => api.asLoop(store.request(), this.#choices), signal);
    if (signal.aborted) return;
    [this.#loop, this.#problem] = [outcome?.value ?? this.#loop, outcome?.problem];
  }

  /** It asks again, since the last answer may be for earlier choices, or from before an Undo. */
  #write({ target }: Event): void {
    const [store, app] = [this.#store, (target as Element).closest<HTMLElement>(".app")];
    this.#asking.submit(async (signal) => {
      await this.#ask(signal);
      const loop = this.#loop;
      if (signal.aborted || !loop || this.#problem || store.problem || store.isCoded) return;
      // The menu goes with the forms, and would take the focus with it.
      app?.focus({ preventScroll: true });
      store.edit((scene) => withLoop(scene, loop));
      const changes = loop.changes.length > 0 ? `In the loop, ${loop.changes.join("; ")}. ` : "";
      store.notify(`${changes}Undo brings back the forms.`);
    });
    store.redraw();
  }

  #form(): Control {
    const [store, loop, problem] = [this.#store, this.#loop, this.#problem];
    if (store.problem) return reason(`this scene has to be mended first: ${store.refusal}`);
    if (!loop)
      return problem
        ? reason(`this scene cannot be trained: ${problem.reason}`)
        : html`<p class="hint">Trying a first step…</p>`;
    const { weights = loop.weights, loss = loop.loss, optimizer = loop.optimizer } = this.#choices;
    const weight = (name: string): TemplateResult =>
      checkbox(store.title(name), weights.includes(name), (isChosen) =>
        this.#choose({
          weights: isChosen ? [...weights, name] : weights.filter((own) => own !== name),
        }),
      );
    const losses = Object.fromEntries(loop.losses.map((own) => [own, LOSSES[own]]));
    const setLoss = (chosen: string): void => {
      this.#typed.goal = undefined;
      this.#choose({ loss: chosen as LoopLoss, goal: undefined });
    };
    const goal = loss === "cross_entropy" ? "Labels" : "Target";
    return html`${row("Weights", html`<div class="weights" role="group" aria-label="Weights">${loop.trainable.map(weight)}</div>`)}
      ${row("Loss", select("Loss", losses, loss, setLoss))}
      ${loss === "own" ? nothing : this.#field("goal", goal, loop.goal.join(", "), readGoal)}
      ${row(
        "Optimiser",
        select("Optimiser", OPTIMIZERS, optimizer, (chosen) => this.#choose({ optimizer: chosen })),
      )}
      ${this.#field("rate", "Rate", String(loop.rate), typed)}
      ${problem ? reason(problem.reason) : html`<p class="hint" role="status">${loop.summary}</p>`}
      <button
        class="primary"
        aria-disabled=${!!problem}
        @click=${(event: Event) => this.#write(event)}
      >
        Write the loop
      </button>`;
  }

  /** It shows the default until it is typed in, and an empty one goes back to that. */
  #field(
    key: "goal" | "rate",
    label: string,
    usual: string,
    read: (text: string) => unknown,
  ): Control {
    const input = ({ target }: Event): void => {
      const text = (this.#typed[key] = (target as HTMLInputElement).value);
      this.#choose({ [key]: text.trim() ? read(text) : undefined });
    };
    const field = html`<input
      type="text"
      aria-label=${label}
      placeholder=${usual}
      .value=${live(this.#typed[key] ?? usual)}
      @input=${input}
      @keydown=${(event: KeyboardEvent) => event.key === "Enter" && this.#write(event)}
      aria-invalid=${within(this.#problem?.path ?? "", key)}
      autocomplete="off"
      autocapitalize="off"
      spellcheck="false"
    />`;
    return row(label, field);
  }
}

/** An input's name, or numbers. */
const readGoal = (text: string): unknown[] =>
  /^\s*[\p{L}_][^\s,]*\s*$/u.test(text) ? [text.trim()] : typedList(text);

const row = (label: string, control: Control): TemplateResult =>
  html`<div class="row"><span class="name" aria-hidden="true">${label}</span>${control}</div>`;
