// One slow question to the worker at a time, with its progress, a way to stop it, and any refusal.

import { type Remote, proxy } from "comlink";
import { html, nothing } from "lit";
import { ask, replaceWorker } from "../engine/engine.js";
import type { Progress } from "../engine/files.js";
import { type Outcome, type Problem, describe } from "../engine/protocol.js";
import type { Api } from "../engine/worker.js";
import type { Control } from "../forms/form.js";

export class Reading {
  readonly #redraw: () => void;
  #current: { doing: string; share?: number; controller: AbortController } | undefined;
  #error: string | undefined;

  constructor(redraw: () => void) {
    this.#redraw = redraw;
  }

  cancel(): void {
    this.#error = undefined;
    if (!this.#current) return;
    this.#current.controller.abort();
    this.#current = undefined;
    replaceWorker();
    this.#redraw();
  }

  /** Gives nothing if it is stopped or refused. `name` is that of the file that it is about. */
  async ask<T>(
    name: string,
    question: (api: Remote<Api>, progress: Progress) => Promise<Outcome<T>>,
  ): Promise<T | undefined> {
    this.cancel();
    const current = (this.#current = {
      doing: `Reading ${name}`,
      controller: new AbortController(),
    });
    const progress: Progress = (share, doing = `Reading ${name}`) => {
      Object.assign(current, { share: share === 1 ? undefined : share, doing });
      this.#redraw();
    };
    this.#redraw();
    const outcome = await ask((api) => question(api, proxy(progress)), current.controller.signal);
    if (current.controller.signal.aborted) return undefined;
    this.#current = undefined;
    if (outcome?.problem) this.refuse(name, outcome.problem);
    else this.#redraw();
    return outcome?.value;
  }

  refuse(name: string, problem: Problem): void {
    this.#error = `${name}: ${describe(problem)}.`;
    this.#redraw();
  }

  render(): Control {
    if (this.#error) return html`<p class="error" role="alert">${this.#error}</p>`;
    if (!this.#current) return nothing;
    return html`<div class="tools">
      ${this.#current.doing}<progress
        aria-label="Progress"
        value=${this.#current.share ?? nothing}
      ></progress>
      <button @click=${() => this.cancel()}>Cancel</button>
    </div>`;
  }
}
