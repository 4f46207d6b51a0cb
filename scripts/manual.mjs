// The site's manual: the pages of docs/ that are for its users, as one page.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Marked } from "marked";
import { root } from "./shell.mjs";

/** The pages, under the headings of the contents. */
const PARTS = {
  Start: ["tour", "glossary"],
  "Operators and tiles": ["playground", "tiles", "operators", "rules"],
  "Models, training and meshes": ["code", "language", "networks", "models", "training", "meshes"],
  Frameworks: ["frameworks", "disagreements"],
  Teaching: ["lessons", "embedding"],
  "Formats and libraries": ["files", "scenes", "api", "python"],
  "The project": ["evidence", "performance", "development"],
};

/** As GitHub makes them, so that the pages' own links hold. @param {string} heading */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replaceAll(/[^\w -]/g, "")
    .replaceAll(" ", "-");

/** @param {string} page @param {string} source Its Markdown. @param {string} manualAddress */
function section(page, source, manualAddress = "") {
  const marked = new Marked({
    walkTokens(token) {
      if (token.type !== "link" || /^\w+:/.test(token.href)) return;
      const [file, anchor] = token.href.split("#");
      token.href = `${manualAddress}#${[file?.replace(".md", "") || page, anchor].filter(Boolean).join("-")}`;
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

/** @param {string} title @param {string[]} links @param {string[]} bodies */
const filled = (title, links, bodies) =>
  readFileSync(join(root, "www/manual.html"), "utf8")
    .replace("<title>", `<title>${title}`)
    .replace("<!-- contents -->", () => links.join("\n"))
    .replace("<!-- pages -->", () => bodies.join("\n"));

export function manual() {
  const [links, bodies] = /** @type {[string[], string[]]} */ ([[], []]);
  for (const [heading, pages] of Object.entries(PARTS)) {
    links.push(`<strong>${heading}</strong>`);
    for (const page of pages) {
      const { link, body } = section(page, readFileSync(join(root, "docs", `${page}.md`), "utf8"));
      links.push(link);
      bodies.push(body);
      if (page === "code") links.push('<a href="calls.html">Calls that code knows</a>');
    }
  }
  return filled("", links, bodies);
}

/** It is as long as the rest of the manual, and so has a page of its own. @param {string} source Its Markdown. */
export function callsPage(source) {
  const links = [...source.matchAll(/^## (.*)/gm)].map(
    ([, path = ""]) => `<a href="#calls-${anchorOf(path)}">${path}</a>`,
  );
  const { body } = section("calls", source, "manual.html");
  return filled("Calls that code knows · ", ['<a href="manual.html">Manual</a>', ...links], [body]);
}
