import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { reference } from "../../scripts/reference.mjs";
import { FAMILIES, OPERATORS } from "../../www/scene/operators.js";

const fileAt = (path) => new URL(`../../${path}`, import.meta.url);

test("the operator reference is what the source gives", () => {
  const declarations = readFileSync(fileAt("package/wasm/tilescope.d.ts"), "utf8");
  const [page, written] = [
    fileAt("docs/operators.md"),
    reference(OPERATORS, FAMILIES, declarations),
  ];
  if (test.info().config.updateSnapshots === "changed") writeFileSync(page, written);
  expect(readFileSync(page, "utf8")).toBe(written);
});
