// Runs short programs in the real libraries and in Tilescope, and counts how often they print the same.
// A language model wrote them without consulting the list of known calls, so they also show how often code is refused.
// Those of the libraries are everyday tasks. Those of Python look for corners on purpose.

import { readFileSync } from "node:fs";
import { ourAnswer } from "../calls/judge.mjs";
import { LIBRARIES } from "../calls/libraries.mjs";
import { judgeProgram } from "../calls/programs.mjs";
import { printedBy } from "../calls/real.mjs";

const IMPORTS = {
  numpy: "import numpy as np\n",
  torch: "import torch\nimport torch.nn as nn\nimport torch.nn.functional as F\n",
  jax: "import jax\nimport jax.numpy as jnp\n",
  tensorflow: "import tensorflow as tf\n",
  python: "",
};

/** @param {string} code @param {string} output The real one. */
function verdictOf(code, output) {
  const difference = judgeProgram({ name: "", code, output });
  if (!difference) return { verdict: "same" };
  const { error, isUnmodelled } = ourAnswer(code);
  if (isUnmodelled) return { verdict: "refused", detail: error };
  if (error) return { verdict: "another error", detail: error };
  return { verdict: "different", detail: `real ${difference.real}, ours ${difference.ours}` };
}

/** @type {Record<string, Record<string, number>>} */
const totals = {};
for (const [name, imports] of Object.entries(IMPORTS)) {
  const text = readFileSync(new URL(`${name}.txt`, import.meta.url), "utf8");
  const programs = [...text.matchAll(/^#--- (.*)\n((?:(?!#--- ).*\n)*)/gm)].map(
    ([, title, body]) => ({ title, code: imports + body }),
  );
  const outputs = await printedBy(
    name,
    LIBRARIES.find((library) => library.name === name)?.distributions ?? [],
    programs.map(({ code }) => code),
  );
  /** @type {Record<string, number>} */
  const counts = { same: 0, refused: 0, "another error": 0, different: 0 };
  for (const [i, { title, code }] of programs.entries()) {
    const { verdict, detail } = verdictOf(code, outputs[i] ?? "");
    counts[verdict] = (counts[verdict] ?? 0) + 1;
    if (detail) console.log(`${name}, ${title}: ${verdict}: ${detail}`);
  }
  totals[name] = counts;
}
console.table(totals);
