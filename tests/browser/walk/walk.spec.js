// A seeded random walk over every control, from every kind of scene. Faults hide where two features
// meet, and no one thinks of every pair. `WALK_MINUTES=10` goes on for that long on fresh seeds, and
// `WALK_SEED` takes one of those walks again.

import { randomInt } from "node:crypto";
import { test } from "../support.js";
import { STARTS } from "./scenes.js";
import { Walker } from "./walker.js";

const { WALK_MINUTES, WALK_SEED } = process.env;
const ACTIONS = WALK_MINUTES || WALK_SEED ? 80 : 25;
const KINDS = Object.keys(STARTS);

async function walk(page, seed) {
  const kind = KINDS[seed % KINDS.length];
  const walker = await Walker.start(page, seed, STARTS[kind]);
  try {
    for (let action = 0; action < ACTIONS; action++) await walker.step();
  } catch (error) {
    error.message = `WALK_SEED=${seed}, from ${kind}:\n  ${walker.path.join("\n  ")}\n\n${error.message}`;
    throw error;
  }
  if (WALK_SEED) console.log(walker.path.join("\n"));
}

test.describe.configure({ mode: "parallel" });

if (WALK_SEED) {
  for (const seed of WALK_SEED.split(","))
    test(`the walk of seed ${seed}`, ({ page }) => walk(page, Number(seed)));
} else if (WALK_MINUTES) {
  // Each walk is a test, and so gets a browser that has stored nothing. Those that are too late are skipped.
  const end = Number((process.env.WALK_END ??= Date.now() + WALK_MINUTES * 60_000));
  for (let count = 0; count < WALK_MINUTES * 20; count++)
    test.describe(() => {
      test.skip(() => Date.now() > end);
      test(`fresh walk ${count + 1}`, ({ page }) => walk(page, randomInt(2 ** 31)));
    });
} else {
  test("code that fails inside a call shows the cells that it had made", async ({ page }) => {
    await Walker.start(page, 0, async (walker) => {
      await walker.visit("./");
      await walker.scope.press("A ConvNet");
      await walker.idle();
      await walker.drop(["small.csv"]);
    });
  });

  for (const [seed, kind] of KINDS.entries())
    test(`the page stays whole on a random walk from ${kind}`, ({ page }) => walk(page, seed));
}
