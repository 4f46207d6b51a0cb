// Finds the parts and the tensors of a network by their names.

import type { Network } from "../network/network.js";
import { type Part, allIn, pathName, pathTo, wholeOf } from "../network/parts.js";

export interface Found {
  name: string;
  note: string;
  /** The part to show: itself, or the step that first reads it. */
  part: Part;
  input?: string;
  /** Further words that find it, such as the name of its node. */
  alias?: string;
}

const everything = new WeakMap<Network, Found[]>();

function allOf(network: Network): Found[] {
  const whole = wholeOf(network);
  const parts = allIn(whole).filter(({ kind }) => kind !== "repeat" && kind !== "stretch");
  const ofPart = (part: Part): Found => {
    const { variable, title, scope } = network.step(part.end - 1);
    const isNamed = variable && (part.kind === "step" || part.kind === "call");
    const note = [isNamed && part.title, part.kind === "step" ? title : part.note];
    return {
      name: pathName(isNamed ? { ...part, title: variable } : part),
      note: note.filter(Boolean).join(", "),
      part,
      alias: part.parts.length === 0 ? network.scopes[scope ?? -1]?.name : undefined,
    };
  };
  const ofInput = (input: string): Found => ({
    name: network.facts(input).title,
    note: network.inputs.get(input) === "weight" ? "weight" : "input",
    part: pathTo(whole, network.readers(input)[0] ?? 0).at(-1) as Part,
    input,
  });
  return [...parts.map(ofPart), ...[...network.inputs.keys()].map(ofInput)];
}

/** `blocks.0.attn`, `blocks[0].attn` and `/blocks.0/attn` are one name. */
const plain = (text: string): string =>
  `.${text.toLowerCase().replaceAll(/[./[\] ]+/g, ".")}.`.replaceAll("..", ".");

/** A number finds that step. Words find what has them all, and first what ends in the last. */
export function search(network: Network, text: string): Found[] {
  const [, number] = /^\s*(?:step\s*)?([1-9]\d*)\s*$/i.exec(text) ?? [];
  const step = network.steps[Number(number) - 1];
  const part = pathTo(wholeOf(network), Number(number) - 1).at(-1) as Part;
  return [
    ...(step ? [{ name: `step ${number}`, note: step.title, part }] : []),
    ...byName(network, text),
  ];
}

function byName(network: Network, text: string): Found[] {
  const all = everything.get(network) ?? allOf(network);
  everything.set(network, all);
  const words = text
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => plain(word).slice(1, -1));
  const rank = ({ name }: Found): number =>
    plain(name).endsWith(`.${words.at(-1)}.`)
      ? 0
      : plain(name).includes(words.at(-1) ?? "")
        ? 1
        : 2;
  const matches = all.filter(({ name, note, alias = "" }) =>
    words.every((word) => plain(`${name} ${alias} ${note}`).includes(word)),
  );
  // A path may skip levels, or end in an operator.
  const pieces = words.flatMap((word) => word.split("."));
  const hasPieces = ({ name, note }: Found): boolean =>
    pieces.every((piece) => plain(`${name} ${note.replaceAll(",", "")}`).includes(`.${piece}.`));
  if (matches.length === 0) return all.filter(hasPieces);
  const ranks = new Map(matches.map((found) => [found, rank(found)]));
  return matches.toSorted((a, b) => (ranks.get(a) as number) - (ranks.get(b) as number));
}
