// The controls that go through a program line by line, and the variables of that moment.

import { type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { grouped } from "../layout/text.js";
import { lineNumber } from "../scene/remarks.js";
import type { CallInHand, CodeMoment, CodeVariable, Visit } from "../scene/scene.js";
import { showTensor } from "../state/showing.js";
import type { Stepper } from "../state/stepper.js";
import type { Store } from "../state/store.js";
import { type Control, iconButton, reason, select } from "./form.js";

/** Only this many of the calls under way are listed, innermost first. */
const MAX_CALLS = 12;
const MAX_VARIABLES = 100;

interface Move {
  text: string;
  label: string;
  key: string;
  to(moment: CodeMoment): number | undefined;
}

const MOVES: Move[] = [
  { text: "← Over", label: "Back over calls", key: "ArrowLeft", to: (at) => at.previousHere },
  {
    text: "↑ Back",
    label: "Back into calls",
    key: "ArrowUp",
    to: ({ stop }) => (stop > 0 ? stop - 1 : undefined),
  },
  {
    text: "Into ↓",
    label: "Forward into calls",
    key: "ArrowDown",
    to: ({ stop, stops }) => (stop < stops ? stop + 1 : undefined),
  },
  { text: "Over →", label: "Forward over calls", key: "ArrowRight", to: (at) => at.nextHere },
];

export function stepping(store: Store, stepper: Stepper, end: () => void): Control {
  const { walk, moment } = stepper;
  if (!walk) return nothing;
  const keydown = (event: KeyboardEvent): void => {
    const move = MOVES.find(({ key }) => key === event.key);
    const isOwn =
      !(event.target as Element).matches("input, select") && !event.altKey && !event.metaKey;
    if (event.key === "Escape") end();
    else if (move && isOwn) stepper.move(move.to);
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  const button = ({ text, label, key, to }: Move): TemplateResult =>
    html`<button
      aria-label=${label}
      title=${label}
      aria-keyshortcuts=${key}
      aria-disabled=${!moment || to(moment) === undefined}
      @click=${() => stepper.move(to)}
    >
      ${text}
    </button>`;
  return html`<div
    class="stepping"
    role="group"
    aria-label="Stepper"
    tabindex="-1"
    @keydown=${keydown}
  >
    <div class="tools">
      ${MOVES.map(button)}
      <input
        type="range"
        aria-label="Statements run"
        max=${moment?.stops ?? 0}
        .value=${live(`${moment?.stop ?? 0}`)}
        @input=${({ target }: Event) => stepper.goTo((target as HTMLInputElement).valueAsNumber)}
      />
      ${iconButton("×", "Stop stepping", end)}
    </div>
    ${walk.problem ? reason(walk.problem.reason) : nothing}
    ${moment ? placeInCode(store, stepper, moment) : walk.problem ? nothing : html`<p class="hint">Running the code again…</p>`}
  </div>`;
}

function placeInCode(store: Store, stepper: Stepper, moment: CodeMoment): TemplateResult {
  const { stop, stops, isCut, calls, visits, visitCount } = moment;
  const [{ statement, walk }, { code = "" }] = [stepper, store.scene];
  const place = statement
    ? `Line ${lineNumber(code, statement.from)} runs next${store.problem && !isCut && stop + 1 === stops ? ", and is the last to begin" : ""}.`
    : store.problem
      ? "The code has ended in its error."
      : "The code has ended.";
  const times = Object.fromEntries(visits.map((visit) => [visit.stop, labelOf(visit, visitCount)]));
  const isAbsent = walk?.expression && !walk.expression.tensor && store.hasTensors;
  const shown = calls.slice(-MAX_CALLS).toReversed();
  return html`<div class="tools place-in-code">
      <span role="status">${place}</span>
      ${visitCount > 1 ? select("Call", times, `${stop}`, (chosen) => stepper.goTo(Number(chosen))) : nothing}
    </div>
    ${isCut && stop === stops ? html`<p class="hint">Only the first ${grouped(stops)} statements can be stepped through.</p>` : nothing}
    ${isAbsent ? html`<p class="hint">This line’s tensor is not among the scene’s steps, so the stage cannot show it.</p>` : nothing}
    <div class="calls" role="group" aria-label="Calls under way">
      ${shown.map((call, i) => callInHand(store, call, i === 0, !!statement))}
      ${calls.length > shown.length ? html`<p class="hint">And ${grouped(calls.length - shown.length)} calls further out.</p>` : nothing}
    </div>`;
}

function labelOf({ number, layer, calledFrom }: Visit, count: number): string {
  const whence = layer ?? (calledFrom && `from line ${calledFrom}`);
  return `${grouped(number)} of ${grouped(count)}${whence ? `: ${whence}` : ""}`;
}

function callInHand(
  store: Store,
  { function: name, span, variables }: CallInHand,
  isInnermost: boolean,
  isRunning: boolean,
): TemplateResult {
  const row = ({ name: own, text, tensor }: CodeVariable): TemplateResult => {
    const show = ({ target }: Event): void => {
      showTensor(store, tensor);
      const root = (target as Element).getRootNode() as ParentNode;
      root.querySelector(".stacked .stage")?.scrollIntoView({ block: "nearest" });
    };
    return html`<dt>${own}</dt>
      <dd>
        ${store.tensor(tensor) ? html`<button aria-label="Show ${own}, ${text}" @click=${show}>${text}</button>` : text}
      </dd>`;
  };
  const more = variables.length - MAX_VARIABLES;
  return html`<details class="fold" ?open=${isInnermost}>
    <summary>
      <b>${name ?? "The program"}</b>
      ${isRunning ? html`<small>line ${lineNumber(store.scene.code ?? "", span.from)}</small>` : nothing}
    </summary>
    ${variables.length > 0 ? html`<dl>${variables.slice(0, MAX_VARIABLES).map(row)}</dl>` : html`<p class="hint">No variable has a value yet.</p>`}
    ${more > 0 ? html`<p class="hint">And ${grouped(more)} more.</p>` : nothing}
  </details>`;
}
