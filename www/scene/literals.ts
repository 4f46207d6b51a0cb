// The numbers that are written in a program. Labelled sliders need them where no editor is fetched,
// so this reads Python's tokens itself.

export interface Literal {
  /** With its sign, if that is its own and no subtraction. */
  from: number;
  to: number;
  text: string;
  value: number;
  /** Whether a minus before it would belong to it alone, as it does not in `-2 ** n`. */
  takesSign: boolean;
  /** Whether it stands directly in square brackets, as data and indices do. */
  isListed: boolean;
  /** What it is the whole value of. */
  name?: string;
  /** Whether that is a variable, and not a keyword argument, a default or a key. */
  isAssigned?: boolean;
}

interface Token {
  kind: "string" | "number" | "name" | "sign";
  text: string;
  from: number;
  /** The innermost bracket that is open there. */
  within: string | undefined;
}

const TOKEN = new RegExp(
  [
    String.raw`#.*|\\\r?\n`,
    String.raw`(?<string>[a-z]{0,2}(?:(?<long>"""|''')(?:\\[^]|[^])*?(?:\k<long>|$)|(?<quote>["'])(?:\\\r?[^]|.)*?(?:\k<quote>|(?!.))))`,
    String.raw`(?<number>(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:e[-+]?\d+)?\w*)`,
    String.raw`(?<name>[\p{ID_Start}_]\p{ID_Continue}*)`,
    String.raw`\.\.\.|\*\*|[-+*/%@&|^<>=!:]=|\n|\S`,
  ].join("|"),
  "giu",
);

const KEYWORDS = new Set(
  "and assert case elif else except finally for if in is not or return try while with yield".split(
    " ",
  ),
);

function statementsOf(code: string): Token[][] {
  const [statements, open]: [Token[][], string[]] = [[[]], []];
  for (const { 0: text, index: from, groups = {} } of code.matchAll(TOKEN)) {
    if (/^[#\\]/.test(text)) continue;
    if (text === "\n" || text === ";") {
      if (open.length === 0) statements.push([]);
      continue;
    }
    const kind = (["string", "number", "name"] as const).find((own) => groups[own]) ?? "sign";
    if (kind === "sign" && ")]}".includes(text)) open.pop();
    statements.at(-1)?.push({ kind, text, from, within: open.at(-1) });
    if (kind === "sign" && "([{".includes(text)) open.push(text);
  }
  return statements;
}

const endsOperand = (token: Token | undefined): boolean =>
  !!token && (token.kind === "sign" ? ")]}".includes(token.text) : !KEYWORDS.has(token.text));

function split(tokens: Token[], sign: string): Token[][] {
  const parts: Token[][] = [[]];
  for (const token of tokens)
    if (token.text === sign && !token.within) parts.push([]);
    else parts.at(-1)?.push(token);
  return parts;
}

/** By where each value of `lr = 0.1` or `lr, steps = 0.1, 50` begins, its variable and its last token. */
function assignments(statement: Token[]): Map<number | undefined, [string, Token | undefined]> {
  const [values = [], left = []] = split(statement, "=").toReversed();
  const clauses = split(left, ":");
  // After `if …:` comes the statement, and after `lr:` an annotation.
  const targets = split(clauses[Number(KEYWORDS.has(left[0]?.text ?? ""))] ?? [], ",");
  const parts = split(values, ",");
  if (left.length === 0 || parts.length !== targets.length) return new Map();
  const names = targets.map((target) => target.map(({ text }) => text).join(""));
  return new Map(parts.map((part, k) => [part[0]?.from, [names[k] ?? "", part.at(-1)]]));
}

/** The `lr` of `f(lr=0.1)`, `def f(lr: float = 0.1)` or `{"lr": 0.1}`, where the value begins at `at`. */
function keywordBefore(tokens: Token[], at: number): string | undefined {
  const [sign, word, colon, annotated] = [1, 2, 3, 4].map((back) => tokens[at - back]);
  if (sign?.text === "=") return (colon?.text === ":" ? annotated : word)?.text;
  return sign?.text === ":" && word?.kind === "string" ? word.text.slice(1, -1) : undefined;
}

function literalsOf(tokens: Token[]): Literal[] {
  const assigned = assignments(tokens);
  return tokens.flatMap((token, i) => {
    // Other bases and imaginary numbers are left alone.
    if (token.kind !== "number" || !/^[\d_.]+(e[-+]?\d+)?$/i.test(token.text)) return [];
    const [earlier, before, after] = [tokens[i - 2], tokens[i - 1], tokens[i + 1]];
    const hasSign = /^[-+]$/.test(before?.text ?? "") && !endsOperand(earlier);
    // Without its sign, `else-1` would be one word.
    const isGlued =
      hasSign && earlier?.kind === "name" && earlier.from + earlier.text.length === before?.from;
    const takesSign = !isGlued && after?.text !== "**" && after?.text !== ".";
    const sign = hasSign && takesSign && before?.from === token.from - 1 ? before.text : "";
    const [from, text] = [token.from - sign.length, sign + token.text];
    const value = Number(text.replaceAll("_", ""));
    const isInexact = /^[-+\d_]+$/.test(text) && !Number.isSafeInteger(value);
    if (isInexact || !Number.isFinite(value)) return [];
    const [variable, last] = assigned.get(from) ?? [];
    const isAssigned = last === token;
    const isArgument = token.within && /^[,)}]$/.test(after?.text ?? "");
    const keyword = isArgument ? keywordBefore(tokens, i - sign.length) : undefined;
    const [to, isListed] = [from + text.length, token.within === "["];
    const name = isAssigned ? variable : keyword;
    return [{ from, to, text, value, takesSign, isListed, name, isAssigned }];
  });
}

/** Each draw and each move of the pointer asks about the same code. */
let latest: { code: string; literals: Literal[] } | undefined;

/** In order, and without those in strings and comments. */
export function literalsIn(code: string): Literal[] {
  if (latest?.code !== code) latest = { code, literals: statementsOf(code).flatMap(literalsOf) };
  return latest.literals;
}

/** The first that is assigned to the name, or else the first that is passed under it. */
export function literalNamed(code: string, name: string): Literal | undefined {
  const named = literalsIn(code).filter((literal) => literal.name === name);
  return named.find(({ isAssigned }) => isAssigned) ?? named[0];
}
