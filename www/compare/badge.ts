import { type TemplateResult, html } from "lit";

/** Marks a step on which these frameworks disagree with the scene's rules. */
export function badge(dissenters: string[]): TemplateResult {
  const text = `Differs in ${dissenters.join(", ")}`;
  return html`<span class="badge" role="img" aria-label=${text} title=${text}>≠</span>`;
}
