// Finds what a network does several times in a row: blocks, heads, and the turns of a loop.

import { range } from "../scene/scene.js";
import type { Network } from "./network.js";
import type { Part } from "./parts.js";

/** Among this many parts, only plain copies of one layer are folded. */
const FEW_PARTS = 10;
const LONGEST_PERIOD = 128;

/** `blocks` of `blocks[3]`, and `layer` of `layer.3`. */
const stemOf = (title: string): string => title.replaceAll(/[._ ]?\[?\d+\]?/g, "");

/** The operators of a part and how they are joined, whatever their shapes. */
function wiringOf(network: Network, { begin, end }: Part): string {
  const within = (name: string): number => Math.max(-1, (network.maker(name) ?? -1) - begin);
  return network.steps
    .slice(begin, end)
    .map(({ label, reads }) => `${label} ${reads.map(within)}`)
    .join();
}

const alike = new WeakMap<Part, boolean>();

/** Whether any one copy can stand for the others. The first turn of a loop may be unlike the rest. */
export function hasLikeCopies(network: Network, repeat: Part): boolean {
  if (!alike.has(repeat))
    alike.set(repeat, new Set(repeat.parts.map((copy) => wiringOf(network, copy))).size === 1);
  return alike.get(repeat) as boolean;
}

export const spanning = (kind: Part["kind"], title: string, parts: Part[]): Part => ({
  kind,
  title,
  note: "",
  begin: parts[0]?.begin ?? 0,
  end: parts.at(-1)?.end ?? 0,
  parts,
});

export class Repeats {
  readonly #network: Network;
  readonly #forms = new Map<string, number>();
  readonly #formOfPart = new Map<Part, number>();

  constructor(network: Network) {
    this.#network = network;
  }

  /** The same for parts that differ only in their numbers. So `query` and `key` are not copies. */
  #formOf(part: Part): number {
    const known = this.#formOfPart.get(part);
    if (known !== undefined) return known;
    const { kind, title, note, parts, end, loop } = part;
    const shape = this.#network.facts(this.#network.result(end - 1)).shape;
    const text = loop
      ? `loop ${loop.at}`
      : `${kind} ${stemOf(title)} ${note} ${shape} ${parts.map((inner) => this.#formOf(inner))}`;
    const form = this.#forms.get(text) ?? this.#forms.size;
    this.#forms.set(text, form);
    this.#formOfPart.set(part, form);
    return form;
  }

  /** The same parts, with each run of copies as one repeat. */
  among(parts: Part[]): Part[] {
    const [forms, folded]: [number[], Part[]] = [parts.map((part) => this.#formOf(part)), []];
    for (let at = 0; at < parts.length;) {
      const [period, count] = this.#longestRun(parts, forms, at);
      const run = parts.slice(at, (at += period * count));
      if (count === 1) folded.push(...run);
      else
        folded.push(
          repeatOf(
            this.#network,
            range(count).map((i) => run.slice(i * period, (i + 1) * period)),
          ),
        );
    }
    return folded;
  }

  #longestRun(parts: Part[], forms: number[], at: number): [period: number, count: number] {
    const isLong = parts.length > FEW_PARTS;
    let best: [number, number] = [1, 1];
    for (
      let period = 1;
      period <= (isLong ? LONGEST_PERIOD : 1) && at + period < parts.length;
      period++
    ) {
      let end = at + period;
      while (end < parts.length && forms[end] === forms[end - period]) end++;
      const count = Math.floor((end - at) / period);
      if (count < 2 || period * count <= best[0] * best[1]) continue;
      const first = parts[at] as Part;
      const isGroup = period === 1 && first.kind !== "step" && first.kind !== "call";
      const computes = parts
        .slice(at, at + period)
        .some(({ kind, begin }) => kind !== "step" || this.#network.step(begin).role !== "view");
      if (isGroup || (computes && count >= 3 && period * count > FEW_PARTS / 2))
        best = [period, count];
    }
    return best;
  }
}

function repeatOf(network: Network, runs: Part[][]): Part {
  const copies = runs.map((run, i) => {
    const [turn, another] = run.filter(({ kind }) => kind !== "step");
    if (run.length === 1) return run[0] as Part;
    if (!turn?.loop || another) return spanning("stretch", `copy ${i}`, run);
    // A loop takes each row of a tensor just before the turn that uses it.
    return {
      ...spanning(
        "turn",
        turn.title,
        run.flatMap((part) => (part === turn ? turn.parts : [part])),
      ),
      loop: turn.loop,
    };
  });
  const computes = ({ kind, begin }: Part): boolean =>
    kind !== "step" || network.step(begin).role !== "view";
  const named = copies[0]?.loop ? copies.slice(0, 1) : runs[0]?.filter(computes);
  const words = [
    ...new Set(
      named?.map(
        ({ loop, title, note }) => loop?.title ?? (title.replace(/[._ ]?\[?\d+\]?$/, "") || note),
      ),
    ),
  ];
  const title = words.slice(0, 3).join(", ") + (words.length > 3 ? ", …" : "");
  return { ...spanning("repeat", title, copies), note: copies[0]?.note ?? "" };
}
