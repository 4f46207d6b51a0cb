// The parts that the Compare panel's tabs share.

import { type TemplateResult, html, nothing } from "lit";
import { ask } from "../engine/engine.js";
import { excerptFigure, spoken } from "../figure/excerpt.js";
import { type Look, drawn } from "../figure/figure.js";
import type { Control } from "../forms/form.js";
import { scopeInPlaceOf, withSteps } from "../scene/edits.js";
import { operatorOf } from "../scene/operators.js";
import type { Excerpt, Group, Member, Rules, Scene, Step } from "../scene/scene.js";
import type { Store } from "../state/store.js";

/** A card's padding on each side of its figure. */
const PADDING = 9;

/** What an answer about the current step depends on. */
export function currentStep({ validScene, frame }: Store): [number, ...unknown[]] {
  const { input, view: _view, ...chain } = validScene;
  return [frame?.view.step ?? 0, input, chain];
}

/** The result keeps its name, and the step its operands if the new operator takes as many. */
function wiringOf(old: Step | undefined, step: Step): Pick<Step, "name" | "inputs" | "scope"> {
  const inputs = old?.inputs?.slice(0, operatorOf(step).arity.most);
  const scope = scopeInPlaceOf(old, step);
  return {
    ...(old?.name && { name: old.name }),
    ...(inputs && { inputs }),
    ...(scope && { scope }),
  };
}

/** Code keeps its own library, in which the step is then written. If it cannot be, nothing changes. */
async function adoptInCode(store: Store, step: Step, at: number): Promise<boolean> {
  const { code } = store.scene;
  const outcome = await ask((api) => api.rewritten(store.request(), at, step));
  if (!outcome || store.scene.code !== code) return false;
  if (outcome.problem) store.notify(`The code stays as it is: ${outcome.problem.reason}.`);
  else store.edit((scene) => ({ ...scene, steps: scene.steps.toSpliced(at, 1, step) }));
  return !outcome.problem;
}

/** Puts this in the place of step `at`, under these rules. Returns whether it could. */
export async function adopt(
  store: Store,
  changes: { step: Step; rules?: Rules; opset?: number },
  at = store.view.step,
): Promise<boolean> {
  const { step, rules = store.scene.rules, opset } = changes;
  if (store.isCoded) return adoptInCode(store, step, at);
  const changed = (scene: Scene): Scene => ({
    ...withSteps(
      scene,
      scene.steps.toSpliced(at, 1, { ...wiringOf(scene.steps[at], step), ...step }),
      at,
    ),
    rules,
    ...(opset !== undefined && opset !== Number(scene.opset ?? 21) && { opset }),
  });
  store.edit(changed, { refitFrom: at + 1 });
  return true;
}

export function figure(excerpt: Excerpt | undefined, width: number, look: Look): Control {
  if (!excerpt) return html`<p class="hint">Too large to show here.</p>`;
  return html`<div class="excerpt">
      ${drawn(excerptFigure(excerpt, width - 2 * PADDING, look), spoken(excerpt))}
    </div>
    ${excerpt.whole ? nothing : html`<p class="hint">Only part is shown.</p>`}`;
}

/** Frameworks that spell a call alike share a line. */
function spellings(members: Member[]): TemplateResult[] {
  return [...new Set(members.map(({ spelling }) => spelling))].map((spelling) => {
    const names = members.filter((member) => member.spelling === spelling).map(({ name }) => name);
    return html`<p class="call">
      <b>${names.join(", ")}</b> ${spelling ? html`<code>${spelling}</code>` : nothing}
    </p>`;
  });
}

export function resultCard(
  { members, caption, excerpt }: Group,
  width: number,
  look: Look,
): TemplateResult {
  return html`<li class="card">
    <div>
      ${figure(excerpt, width, look)}
      <p class="hint">${caption}</p>
    </div>
    <div class="spellings">${spellings(members)}</div>
  </li>`;
}

export const briefCard = ({ members, excerpt }: Group, width: number, look: Look): TemplateResult =>
  html`<li class="card">
    ${figure(excerpt, (excerpt && excerpt.ranges.length > 1 ? 0.3 : 0.6) * width, look)}<b
      >${members.map(({ name }) => name).join(", ")}</b
    >
  </li>`;

export const refusalCard = (member: Member): TemplateResult =>
  html`<li class="card refusal">
    <div class="spellings">
      ${spellings([member])}
      <p>
        ${member.unmodelled ? html`<b>Not modelled:</b>` : html`<span class="refused">Refused:</span>`}
        ${member.refusal}.
      </p>
    </div>
  </li>`;
