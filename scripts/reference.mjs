// The operator reference. It is written from the comments on the options in Rust, which reach
// the package's type declarations, and from the picker's list.

/** @typedef {{ op: string, title: string, summary: string, operands: string[], family: string }} Operator */

const PREFACE = `# Operators

A [step](scenes.md#steps) names its operator in \`op\`, beside its options. Each operator is also a [method](api.md#tensor), in camel case.
Options in bold are required, and an axis may count from the end. [Rules](rules.md) says how each operator treats the edge cases. This page is generated from the source.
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
  Padding: "pairs, or [a word](rules.md#windows)",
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

/** Nothing, if it has no rows. @param {string} head @param {string[]} rows */
const table = (head, rows) => (rows.length > 0 ? [`${[head, ...rows].join("\n")}\n`] : []);

/** @param {Operator[]} operators @param {Record<string, string>} families Their titles. @param {string} declarations */
export function reference(operators, families, declarations) {
  /** @param {Operator} operator */
  const row = ({ op, operands, summary }) =>
    `| \`${op}\` | ${operands.join(", ")} | ${summary.replaceAll("|", "\\|")} |`;
  /** @param {[string, string]} family */
  const section = ([family, title]) => {
    const own = operators.filter((operator) => operator.family === family);
    /** By an option's row, the operators that have it. @type {Map<string, string[]>} */
    const owners = new Map();
    for (const { op } of own)
      for (const option of optionsOf(op, declarations))
        owners.set(option, [...(owners.get(option) ?? []), `\`${op}\``]);
    const options = [...owners].map(([option, ops]) => `| ${ops.join(", ")} ${option}`);
    return [
      `## ${title}\n`,
      table("| `op` | Inputs | In short |\n|---|---|---|", own.map(row)),
      table("| `op` | Option | Takes | Meaning |\n|---|---|---|---|", options),
    ].flat();
  };
  return [PREFACE, ...Object.entries(families).flatMap(section)].join("\n");
}
