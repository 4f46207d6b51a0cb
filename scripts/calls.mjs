// The list of calls that code knows, as Markdown. It is written from the interpreter's own signatures.

/** @typedef {{ name: string, signature?: string | null }} Call */

const PREFACE = `# Calls that code knows

These are the signatures that [code](code.md) is run against. An argument that is not listed, or a value that Tilescope has no model of, is refused at its line.
A name without brackets is a constant, a property or a further module. This page is generated from the source.
`;

/** Those whose methods are listed after their module. */
const CLASSES = [
  "numpy.ndarray",
  "torch.Tensor",
  "torch.nn.Module",
  "jax.Array",
  "tensorflow.Tensor",
];

/** @param {(path: string) => Call[]} knownCalls */
export function calls(knownCalls) {
  const paths = knownCalls("").flatMap(({ name }) => [
    name,
    ...CLASSES.filter((path) => path.slice(0, path.lastIndexOf(".")) === name),
  ]);
  const sections = [...paths, "builtins"].map((path) => {
    const members = knownCalls(path)
      .filter(({ name }) => !paths.includes(`${path}.${name}`))
      .toSorted((a, b) => a.name.localeCompare(b.name, "en"));
    const rows = members.map(({ name, signature }) => `- \`${name}${signature ?? ""}\``);
    return rows.length > 0 ? `## ${path}\n\n${rows.join("\n")}\n` : "";
  });
  return [PREFACE, ...sections].join("\n");
}
