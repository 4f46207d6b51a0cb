import { type TemplateResult, html } from "lit";

/** Raises each short exponent, as in `0.9^12`. Its mark stays for screen readers and for copying. */
export const withPowers = (text: string): (string | TemplateResult)[] =>
  text
    .split(/\^(\w+)(?![\w.([])/)
    .map((part, i) => (i % 2 ? html`<sup><span class="unseen">^</span>${part}</sup>` : part));
