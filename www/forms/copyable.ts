import { type TemplateResult, html } from "lit";
import { keyed } from "lit/directives/keyed.js";

/** Text to take elsewhere, with a button that copies it. */
export function copyable(label: string, text: string, rows: number, wrap = "soft"): TemplateResult {
  const copy = async ({ target }: Event): Promise<void> => {
    const box = (target as Element).closest(".copyable") as Element;
    box.querySelector("textarea")?.select();
    // There is no clipboard on a plain http page, and a browser may refuse.
    const isCopied = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    (box.querySelector("output") as HTMLOutputElement).value = isCopied
      ? "Copied."
      : "Selected. Copy it with the keyboard.";
  };
  return html`<div class="copyable">
    <textarea aria-label=${label} readonly wrap=${wrap} rows=${rows} .value=${text}></textarea>
    <div class="tools">
      <button class="primary" @click=${copy}>Copy</button>${keyed(text, html`<output></output>`)}
    </div>
  </div>`;
}
