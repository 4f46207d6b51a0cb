// A network as a tree of parts, each of which is an unbroken run of its steps.

import { range } from "../scene/scene.js";
import type { Network, Scope } from "./network.js";
import { Repeats } from "./repeats.js";
import { inStretches } from "./stretches.js";

export interface Part {
  /** A repeat holds copies of one thing. A stretch is only a share of what is too long to see at once. */
  kind: Scope["kind"] | "whole" | "step" | "repeat" | "stretch";
  /** Such as `attention` or `blocks[0]`. */
  title: string;
  /** A layer's class, or a step's operator. */
  note: string;
  begin: number;
  end: number;
  /** None if it is one step. */
  parts: Part[];
  parent?: Part;
  /** Where its loop stands in the code, if it is a turn of one. */
  loop?: { at: number | undefined; title: string };
}

/** A step, and how many levels down the way to it the map begins. */
export interface Place {
  step: number;
  level: number;
}

export const depthOf = ({ parent }: Part): number => (parent ? depthOf(parent) + 1 : 0);

/** The part that the map shows. */
export function rootAt(network: Network, { step, level }: Place): Part {
  const path = pathTo(wholeOf(network), step);
  return path[Math.max(0, Math.min(level, path.length - 2))] as Part;
}

export const sizeOfPart = ({ begin, end }: Part): number => end - begin;

export const holdsStep = ({ begin, end }: Part, step: number): boolean =>
  begin <= step && step < end;

/** Whether it is made of steps and calls alone, as a linear layer is. */
export const isPlain = ({ parts }: Part): boolean =>
  parts.every(({ kind }) => kind === "step" || kind === "call");

/** The parts that hold a step, from the whole down to the step itself. */
export function pathTo(whole: Part, step: number): Part[] {
  const inner = whole.parts.find((part) => holdsStep(part, step));
  return [whole, ...(inner ? pathTo(inner, step) : [])];
}

/** Every part inside this one, each before its own. */
export const allIn = ({ parts }: Part): Part[] => parts.flatMap((part) => [part, ...allIn(part)]);

/** Such as `blocks[0].attention.qkv`. */
export function pathName(part: Part): string {
  const { parent, kind, title } = part;
  if (!parent) return title;
  const outer = parent.parent ? pathName(parent) : "";
  if (kind === "repeat" || kind === "stretch") return outer;
  return `${outer}${outer && !title.startsWith("[") ? "." : ""}${title}`;
}

/** The step that gives a part's result, before any views of it. */
export const lastStepOf = (network: Network, { begin, end }: Part): number =>
  begin +
  Math.max(
    0,
    network.steps.slice(begin, end).findLastIndex(({ role }) => role !== "view"),
  );

/** The last tensor of a part that is read after it. */
export function resultOfPart(network: Network, part: Part): string {
  const made = network.steps.slice(part.begin, part.end).flatMap(({ makes }) => makes);
  const isReadAfter = (name: string): boolean => (network.readers(name).at(-1) ?? 0) >= part.end;
  return made.findLast(isReadAfter) ?? network.result(part.end - 1);
}

/** The step that says most of a part: a layer's one product, or else its result. */
export function mainStepOf(network: Network, part: Part): number {
  const last = lastStepOf(network, part);
  if (!isPlain(part))
    return mainStepOf(network, part.parts.find((own) => holdsStep(own, last)) as Part);
  const steps = range(sizeOfPart(part)).map((i) => part.begin + i);
  const [heavy, another] = steps.filter((k) => network.step(k).role === "heavy");
  return another === undefined && heavy !== undefined ? heavy : last;
}

function scopesAround({ scopes }: Network, scope: number | undefined): number[] {
  const around = [];
  for (let own = scope; own !== undefined; own = scopes[own]?.parent) around.push(own);
  return around.toReversed();
}

function partOfScope(
  { kind, name, class: note, at }: Scope,
  layer: string | undefined,
  step: number,
): Part {
  const part: Part = { kind, title: name, note, begin: step, end: step, parts: [] };
  // An operator's method, or a library's own helper, goes by its step.
  if (kind === "call" && name.startsWith("_")) return { ...part, title: "" };
  if (kind === "turn") return { ...part, note: "", loop: { at, title: note } };
  const rest = kind === "layer" && layer && name.startsWith(layer) ? name.slice(layer.length) : "";
  return /^[.[]/.test(rest) ? { ...part, title: rest.replace(/^\./, "") } : part;
}

/** A scope that is left and entered again becomes two parts, so that no part waits for itself. */
function asWritten(network: Network): Part {
  const { steps, scopes } = network;
  const whole: Part = {
    kind: "whole",
    title: "network",
    note: "",
    begin: 0,
    end: steps.length,
    parts: [],
  };
  const open: { scope: number; part: Part }[] = [];
  for (const [k, { scope, label }] of steps.entries()) {
    const around = scopesAround(network, scope);
    const left = open.findIndex((one, depth) => one.scope !== around[depth]);
    if (left >= 0) open.length = left;
    for (const own of around.slice(open.length)) {
      const layer = scopes[open.findLast(({ part }) => part.kind === "layer")?.scope ?? -1];
      const part = partOfScope(scopes[own] as Scope, layer?.name, k);
      (open.at(-1)?.part ?? whole).parts.push(part);
      open.push({ scope: own, part });
    }
    for (const { part } of open) part.end = k + 1;
    const step: Part = { kind: "step", title: label, note: label, begin: k, end: k + 1, parts: [] };
    (open.at(-1)?.part ?? whole).parts.push(step);
  }
  return whole;
}

/** What stands for a part once those that add nothing are taken out. */
function simplified(network: Network, part: Part): Part[] {
  // A layer that is little more than one call, as an LSTM is, shows that call's steps as its own.
  const isMostOfIt = (inner: Part): boolean =>
    part.kind === "layer" &&
    inner.kind === "call" &&
    sizeOfPart(inner) > Math.max(8, 0.7 * sizeOfPart(part));
  const parts = part.parts
    .flatMap((inner) => simplified(network, inner))
    .flatMap((inner) => (isMostOfIt(inner) ? inner.parts : [inner]));
  const isOnlyViews = (): boolean =>
    network.steps.slice(part.begin, part.end).every(({ role }) => role === "view");
  // A library's call that runs the user's own functions, as `jax.grad` does, is only in their way.
  if (part.kind === "call" && (isOnlyViews() || parts.some(({ kind }) => kind !== "step")))
    return parts;
  const [only, another] = parts;
  if (!only || another)
    return [{ ...part, title: part.title || (parts.at(-1)?.title ?? ""), parts }];
  const isNameless =
    ["whole", "turn"].includes(part.kind) && ["layer", "function"].includes(only.kind);
  if (isNameless)
    return [only.parts.length > 0 || part.kind === "turn" ? only : { ...part, parts }];
  if (part.kind === "whole") return [{ ...part, parts }];
  if (only.kind === "step" && part.kind === "turn") return [only];
  if (only.kind === "step" && part.kind === "call")
    return [part.title ? { ...only, title: part.title } : only];
  const isAlone = only.kind === "step" || only.kind === "call";
  return [
    isAlone
      ? { ...part, note: part.note || only.note || only.title, parts: only.parts }
      : { ...part, parts },
  ];
}

const trees = new WeakMap<Network, Part>();

export function wholeOf(network: Network): Part {
  const known = trees.get(network);
  if (known) return known;
  const repeats = new Repeats(network);
  const fold = (part: Part): void => {
    part.parts.forEach(fold);
    part.parts = inStretches(network, repeats.among(part.parts));
  };
  const adopt = (parent: Part): void => {
    for (const part of parent.parts) adopt(Object.assign(part, { parent }));
  };
  const whole = simplified(network, asWritten(network))[0] as Part;
  if (!network.isSmall) fold(whole);
  adopt(whole);
  trees.set(network, whole);
  return whole;
}
