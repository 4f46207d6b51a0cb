import { readFileSync, readdirSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "@playwright/test";

const WWW = fileURLToPath(new URL("../../www/", import.meta.url));
/** As the manual lists them. Only `figure` and those after it may draw. */
const LAYERS = [
  "wasm",
  "course",
  "scene",
  "showpieces",
  "network",
  "layout",
  "engine",
  "figure",
  "state",
  "forms",
  "lessons",
  "views",
  "strategy",
  "devices",
  "map",
  "depth",
  "learning",
  "update",
  "time",
  "exercise",
  "compare",
  "page",
];

test("each file of Rust tests takes the attribute that also works in browsers", () => {
  const src = join(WWW, "../src");
  const lacking = readdirSync(src, { recursive: true })
    .filter((file) => file.endsWith(".rs"))
    .filter((file) => {
      const text = readFileSync(join(src, file), "utf8");
      return /^ *#\[test]/m.test(text) && !/use crate::testing::[^;]*\btest\b/.test(text);
    });
  expect(lacking).toEqual([]);
});

test("each folder of the page imports only those before it", () => {
  const files = readdirSync(WWW, { recursive: true }).filter((file) => file.endsWith(".ts"));
  const layerOf = (file) => LAYERS.indexOf(file.split(sep)[0]);
  const imports = files
    .filter((file) => layerOf(file) > 0)
    .flatMap((file) =>
      [...readFileSync(join(WWW, file), "utf8").matchAll(/from "(\.[^"]+)"/g)].map(([, path]) => [
        file,
        join(dirname(file), path),
      ]),
    );
  expect(imports.length).toBeGreaterThan(300);
  expect(imports.filter(([file, imported]) => layerOf(imported) > layerOf(file))).toEqual([]);
});
