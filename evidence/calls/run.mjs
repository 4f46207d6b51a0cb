// Tries every call that code knows against its real library, and runs the programs in ../programs.
//
//   node evidence/calls/run.mjs                      everything
//   node evidence/calls/run.mjs torch                one library: numpy, jax, torch or tensorflow
//   node evidence/calls/run.mjs torch.sum 'jax.nn.*' some rows
//   node evidence/calls/run.mjs programs             every program; or programs/NAME
//
//   --seed N    other cases (1)             --cases N   for each row (the library's own number)
//   --show N    differences of a row (1)    --refused   show what is refused, too
//   --record    keep agreeing cases of these rows for `npm test`
//
// It needs the built package, and the environment that `npm run evidence` installs.
// A new row needs no work if its library's table in ./libraries knows its parameters' names.
// A new program needs only its file: what the real library prints is saved beside it.

import { parseArgs } from "node:util";
import { casesOf } from "./cases.mjs";
import { judge, VERDICTS } from "./judge.mjs";
import { LIBRARIES } from "./libraries.mjs";
import { judgeProgram, programs, saveOutput } from "./programs.mjs";
import { realAnswers, realOutput, realSignatures } from "./real.mjs";
import { record, rowsWithoutEvidence } from "./record.mjs";
import { rowsOf } from "./rows.mjs";

const { values: options, positionals: wanted } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: "1" },
    cases: { type: "string" },
    show: { type: "string", default: "1" },
    refused: { type: "boolean", default: false },
    record: { type: "boolean", default: false },
  },
});

/** @param {string} group @param {string} name */
const isWanted = (group, name) =>
  wanted.length === 0 ||
  wanted.some((word) =>
    word.endsWith("*") ? name.startsWith(word.slice(0, -1)) : word === group || word === name,
  );

/** @param {import("./judge.mjs").Judged[]} judged Of one row. @param {string} verdict */
function show(judged, verdict) {
  const found = judged.filter((one) => one.verdict === verdict);
  const shortest = found.toSorted((a, b) => a.body.length - b.body.length);
  for (const { row, body, real, ours } of shortest.slice(0, Number(options.show))) {
    console.log(`\n${row}: ${verdict}, ${found.length} of ${judged.length}\n${body.trimEnd()}`);
    console.log(`  real: ${real}\n  ours: ${ours}`);
  }
}

/** @param {import("./libraries.mjs").Library} library */
async function tryLibrary(library) {
  const rows = rowsOf(library).filter((row) => isWanted(library.name, row.path));
  if (rows.length === 0) return;
  const signatures = await realSignatures(library, rows);
  const count = Number(options.cases ?? library.cases);
  const cases = rows.flatMap((row) =>
    casesOf(library, row, signatures.get(row.path), Number(options.seed), count),
  );
  const answers = await realAnswers(library, cases);
  const judged = cases.map((one, i) => judge(library, one, answers[i] ?? ""));
  for (const { path } of rows) {
    const own = judged.filter((one) => one.row === path);
    show(own, VERDICTS.differs);
    if (options.refused) show(own, VERDICTS.refused);
  }
  console.log(`\n${library.name}: ${judged.length} cases of ${rows.length} rows`);
  for (const verdict of Object.values(VERDICTS))
    console.log(`  ${judged.filter((one) => one.verdict === verdict).length} ${verdict}`);
  for (const excuse of library.excuses) {
    const uses = judged.filter((one) => one.excuse === excuse).length;
    if (uses) console.log(`    ${uses}: ${excuse.cause}`);
  }
  if (judged.some((one) => one.verdict === VERDICTS.differs)) process.exitCode = 1;
  if (options.record) record(library, judged);
}

for (const library of LIBRARIES) await tryLibrary(library);

for (const program of programs().filter(({ name }) => isWanted("programs", `programs/${name}`))) {
  const output = await realOutput(program.code);
  saveOutput(program, output);
  const difference = judgeProgram({ ...program, output });
  console.log(`programs/${program.name}: ${difference ? "differs" : "agrees"}`);
  if (!difference) continue;
  console.log(`  real: ${difference.real}\n  ours: ${difference.ours}`);
  process.exitCode = 1;
}

if (options.record) {
  const lacking = rowsWithoutEvidence().filter((path) => isWanted(path.split(".")[0] ?? "", path));
  if (lacking.length) console.log(`\nNo evidence yet: ${lacking.join(" ")}`);
}
