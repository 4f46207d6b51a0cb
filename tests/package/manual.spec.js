import { existsSync, readFileSync, readdirSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { manual } from "../../scripts/manual.mjs";

const ROOT = new URL("../../", import.meta.url);
const PAGES = readdirSync(new URL("docs", ROOT)).filter((name) => name.endsWith(".md"));
const read = (path) => readFileSync(new URL(path, ROOT), "utf8");

test("the README leads to every page, and its links and the changelog's hold", () => {
  const html = manual();
  for (const page of PAGES) expect(read("README.md")).toContain(`(docs/${page})`);
  const links = (read("README.md") + read("CHANGELOG.md")).matchAll(/]\(([\w./-]+)(?:#(.*?))?\)/g);
  for (const [, path, anchor] of links) {
    expect(existsSync(new URL(path, ROOT)), path).toBe(true);
    const page = /^docs\/(.*)\.md$/.exec(path)?.[1];
    if (page)
      expect(html.includes(` id="${anchor ? `${page}-${anchor}` : page}"`), path).toBe(true);
  }
});

test("the manual's programs and scenes run", async () => {
  const { init, run } = await import("../../dist/package/node.js");
  await init();
  const scenes = PAGES.flatMap((page) =>
    [...read(`docs/${page}`).matchAll(/^```(python|json)\n([^`]*)^```/gm)].flatMap(
      ([, language, text]) => {
        if (language === "python") return page === "python.md" ? [] : [{ code: text }];
        if (!text.startsWith("{")) return [];
        const { pages, ...scene } = JSON.parse(text);
        return pages?.map((one) => one.scene) ?? [scene];
      },
    ),
  );
  expect(scenes.length).toBeGreaterThan(8);
  for (const scene of scenes) expect(() => run(scene).free(), JSON.stringify(scene)).not.toThrow();
});
