// What running a model has shown of each node.

import type { NodeReport } from "../../../package/readers.js";
import type { Summary } from "../../engine/activations.js";
import type { Match } from "../../engine/models.js";

export const brief = (number: number): string =>
  (Math.abs(number) >= 1e5 || (number !== 0 && Math.abs(number) < 1e-3)
    ? number.toExponential(1)
    : `${Number(number.toPrecision(3))}`
  )
    .replaceAll("-", "−")
    .replace("+", "");

export class Findings {
  readonly #summaries: Map<string, Summary>;
  readonly #matches: Map<string, Match>;

  constructor(summaries: Summary[] = [], matches: Match[] = []) {
    this.#summaries = new Map(summaries.map((summary) => [summary.name, summary]));
    this.#matches = new Map(matches.map((match) => [match.value, match]));
  }

  summary({ outputs: [first] }: NodeReport): Summary | undefined {
    return first && this.#summaries.get(first.name);
  }

  match({ outputs }: NodeReport): Match | undefined {
    const matches = outputs.flatMap(({ name }) => this.#matches.get(name) ?? []);
    return matches.find(({ diverges }) => diverges) ?? matches[0];
  }

  /** What the node's result has that none of its inputs had. */
  fault({ outputs, reads }: NodeReport): "NaN" | "infinity" | undefined {
    const has = (names: string[], key: "nan" | "infinite"): boolean =>
      names.some((name) => this.#summaries.get(name)?.[key]);
    const isNew = (key: "nan" | "infinite"): boolean =>
      has(
        outputs.map(({ name }) => name),
        key,
      ) && !has(reads, key);
    return isNew("nan") ? "NaN" : isNew("infinite") ? "infinity" : undefined;
  }

  isFlagged(node: NodeReport): boolean {
    return !!this.fault(node) || !!this.match(node)?.diverges;
  }
}

export function errorText({ error, rounding }: Match): string {
  if (error === null) return "another shape, or other NaNs";
  return `off by ${brief(100 * error)}%${rounding ? `, as by the rounding of ${rounding}` : ""}`;
}
