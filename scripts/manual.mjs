// The site's manual: the pages of docs/ that are for its users, as one page.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Marked } from "marked";
import { root } from "./shell.mjs";

const PAGES = [
  "tour",
  "playground",
  "lessons",
  "code",
  "files",
  "models",
  "python",
  "frameworks",
  "disagreements",
  "tiles",
  "embedding",
  "scenes",
  "operators",
  "api",
  "glossary",
  "performance",
  "development",
];

/** As GitHub makes them, so that the pages' own links hold. @param {string} heading */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replaceAll(/[^\w -]/g, "")
    .replaceAll(" ", "-");

/** @param {string} page */
function section(page) {
  const source = readFileSync(join(root, "docs", `${page}.md`), "utf8");
  const marked = new Marked({
    walkTokens(token) {
      if (token.type !== "link" || /^\w+:/.test(token.href)) return;
      const [file, anchor] = token.href.split("#");
      token.href = `#${[file?.replace(".md", "") || page, anchor].filter(Boolean).join("-")}`;
    },
    renderer: {
      heading({ depth, text, tokens }) {
        const id = depth === 1 ? page : `${page}-${anchorOf(text)}`;
        return `<h${depth + 1} id="${id}">${this.parser.parseInline(tokens)}</h${depth + 1}>\n`;
      },
    },
  });
  return {
    link: `<a href="#${page}">${/^# (.*)/.exec(source)?.[1]}</a>`,
    body: marked.parse(source, { async: false }),
  };
}

export function manual() {
  const sections = PAGES.map(section);
  return readFileSync(join(root, "www/manual.html"), "utf8")
    .replace("<!-- contents -->", () => sections.map(({ link }) => link).join("\n"))
    .replace("<!-- pages -->", () => sections.map(({ body }) => body).join("\n"));
}
