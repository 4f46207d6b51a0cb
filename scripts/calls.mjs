// The list of calls that code knows, as Markdown. It is written from the interpreter's own signatures.

import { readdirSync } from "node:fs";

/** @typedef {{ name: string, signature?: string | null }} Call */

const PREFACE = `# Calls that code knows

[Code](code.md) can use these calls, with these arguments. Anything else is refused at its line, and so is a value that Tilescope has no model of.
A name without brackets is a constant, a property or another module. This page is generated from the interpreter.
`;

/** Those whose methods are listed after their module. */
const CLASSES = [
  "numpy.ndarray",
  "torch.Tensor",
  "torch.nn.Module",
  "jax.Array",
  "tensorflow.Tensor",
];

/** The standard library, which `knownCalls` does not list. A file that is no module has no calls, and gets no section. */
const STANDARD = readdirSync(new URL("../src/python/library", import.meta.url))
  .map((file) => file.replace(".py", ""))
  .concat("collections.abc")
  .toSorted();

/** @param {(path: string) => Call[]} knownCalls */
export function calls(knownCalls) {
  const paths = knownCalls("").flatMap(({ name }) => [
    name,
    ...CLASSES.filter((path) => path.slice(0, path.lastIndexOf(".")) === name),
  ]);
  const sections = [...paths, "builtins", ...STANDARD].map((path) => {
    const members = knownCalls(path)
      .filter(({ name }) => !paths.includes(`${path}.${name}`))
      .toSorted((a, b) => a.name.localeCompare(b.name, "en"));
    const rows = members.map(({ name, signature }) => `- \`${name}${signature ?? ""}\``);
    return rows.length > 0 ? `## ${path}\n\n${rows.join("\n")}\n` : "";
  });
  return [PREFACE, ...sections].join("\n");
}
