import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { outcome } from "../../www/engine/protocol.js";

test("a refusal leaves the worker with its kind", async () => {
  const wasm = await import("../../www/wasm/page.js");
  wasm.initSync({ module: readFileSync(new URL("../../www/wasm/page_bg.wasm", import.meta.url)) });
  const input = { dtype: "float32", shape: [4], fill: { kind: "count" } };
  const kindOf = async (step, rules) => {
    const scene = JSON.stringify({ input, steps: [step], rules });
    return structuredClone(await outcome(() => wasm.Inputs.withoutX().run(scene))).problem.kind;
  };
  expect([
    await kindOf({ op: "subsample", strides: [0] }),
    await kindOf({ op: "slice", starts: [3], ends: [0], steps: [-1] }, "pytorch"),
    await kindOf({ op: "relu" }, "popart"),
    await kindOf({ op: "pad", pads: [[0, 1e9]] }),
  ]).toEqual(["invalid", "unsupported", "unmodelled", "limit"]);
});
