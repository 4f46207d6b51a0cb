// TeX as MathML. It is fetched only for a caption that has some.

import { unsafeCSS } from "lit";
import temml from "temml";
// oxlint-disable-next-line import/default -- Vite supplies the default export.
import rules from "temml/dist/Temml-Local.css?raw";

/** Chromium draws overlines, boxes and strikes, and aligns an array's columns, only by these rules. */
const sheet = unsafeCSS(rules).styleSheet as CSSStyleSheet;

/** Nothing if it cannot be read. Its own shadow root takes the rules wherever it is put. */
export function formula(tex: string, { isDisplayed = false } = {}): Element | undefined {
  const [holder, math] = [document.createElement("span"), document.createElement("span")];
  try {
    temml.render(tex, math, {
      displayMode: isDisplayed,
      throwOnError: true,
      trust: false,
      maxSize: [5, 80],
    });
  } catch {
    return undefined;
  }
  const root = holder.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [sheet];
  root.append(math);
  return holder;
}
