// The operator reference. It is written from the comments on the options in Rust, which reach
// the package's type declarations, and from the picker's list.

/** @typedef {{ op: string, title: string, summary: string, operands: string[], family: string }} Operator */

const PREFACE = `# Operators

A [step](scenes.md#steps) names its operator in \`op\`, beside its options. Each operator is also a [method](api.md#tensor), in camel case.
Options in bold are required, and an axis may count from the end. This page is generated from the source.
`;

/** @type {Record<string, string>} */
const TYPES = {
  boolean: "true or false",
  string: "text",
  Scalar: "a number",
  Seed: "an integer",
  Whole: "an integer",
  "Whole[]": "integers",
  "Bound[]": "integers",
  "[Whole, Whole][]": "pairs of integers",
  DType: "an [element type](scenes.md#tensors)",
  Padding: "pairs, or [a word](scenes.md#steps)",
};

/** @param {string} type @param {string} declarations */
function typeText(type, declarations) {
  const words = RegExp(`^export type ${type} = (".*");`, "m").exec(declarations)?.[1];
  const text = TYPES[type] ?? words?.replaceAll('"', "`").replaceAll(" | ", ", ");
  if (!text) throw new Error(`The reference has no words for the type ${type}.`);
  return text;
}

/** As the rows of a table. @param {string} op @param {string} declarations */
function optionsOf(op, declarations) {
  const name = RegExp(`{ op: "${op}" } & (\\w+)`).exec(declarations)?.[1];
  const body = RegExp(`^export interface ${name} {([^}]*)}`, "m").exec(declarations)?.[1] ?? "";
  const fields = body.matchAll(/(?:\/\*\*(.*?)\*\/\s*)?(\w+)(\??): ([^;]+);/gs);
  return [...fields].map(([, comment, key, isOptional, type = ""]) => {
    if (!comment) throw new Error(`The option ${key} of ${op} has no comment.`);
    const meaning = comment.replaceAll(/\s*\n\s*\*?\s*/g, " ").trim();
    const cells = [
      isOptional ? `\`${key}\`` : `**\`${key}\`**`,
      typeText(type, declarations),
      meaning,
    ];
    return `| ${cells.join(" | ")} |`;
  });
}

/** @param {Operator[]} operators @param {Record<string, string>} families Their titles. @param {string} declarations */
export function reference(operators, families, declarations) {
  /** @param {Operator} operator */
  const row = ({ op, operands, summary }) =>
    `| \`${op}\` | ${operands.join(", ")} | ${summary.replaceAll("|", "\\|")} |`;
  /** @param {[string, string]} family */
  const section = ([family, title]) => {
    const own = operators.filter((operator) => operator.family === family);
    /** Operators with the same options share a table. @type {Map<string, string[]>} */
    const tables = new Map();
    for (const { op } of own) {
      const rows = optionsOf(op, declarations).join("\n");
      if (rows) tables.set(rows, [...(tables.get(rows) ?? []), `\`${op}\``]);
    }
    return [
      `## ${title}\n`,
      `| \`op\` | Inputs | In short |\n|---|---|---|\n${own.map(row).join("\n")}\n`,
      ...[...tables].map(
        ([rows, ops]) =>
          `| Option of ${ops.join(", ")} | Takes | Meaning |\n|---|---|---|\n${rows}\n`,
      ),
    ];
  };
  return [PREFACE, ...Object.entries(families).flatMap(section)].join("\n");
}
