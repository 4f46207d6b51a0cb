// Which tensors stand on the stage, in what order, and what is written between neighbours.

import { isGradient, producerOf, resultOf, withId } from "../scene/overview.js";
import {
  type Overview,
  type StepInfo,
  type StepPicture,
  type TensorInfo,
  range,
  sizeOf,
} from "../scene/scene.js";
import type { Grid } from "./grid.js";

export interface Member {
  info: TensorInfo;
  /** A value and its gradient share one. */
  column: number;
  /** For want of room, a brief title keeps near its tensor's width, and a bare one is only a name. */
  brevity?: "brief" | "bare";
  /** Whether another on the stage has its title. */
  hasNamesake?: boolean;
}

export interface Lineup {
  overview: Overview;
  steps: number[];
  members: Member[];
  /** Only a step that stands alone has a picture of its own. */
  picture: StepPicture;
}

/** What stands between two neighbours. */
export type Joint =
  | { kind: "sign"; text: string }
  | { kind: "equals" }
  | { kind: "backward"; step: number }
  /** The formula is there if the arrow alone would leave an operand unnamed. */
  | { kind: "forward"; step: number; formula?: string };

/** A mask stands before its step's result, and one-hot's two sums under its indices. */
function membersOf(overview: Overview, steps: number[]): Member[] {
  const shown = steps.flatMap((step) => overview.steps[step] ?? []);
  const ids = shown.length > 0 ? shown.flatMap(({ inputs, result }) => [...inputs, result]) : [0];
  const isMade = (id: number): boolean => shown.some(({ result }) => result === id);
  const columns = [...new Set(ids)].flatMap((id) => {
    const mask = isMade(id) ? withId(overview, id, "mask") : undefined;
    const reader = shown.find(({ inputs }) => inputs.includes(id));
    const sums = reader && withId(overview, reader.result, "parameters");
    return [[mask], [withId(overview, id), withId(overview, id, "gradient") ?? sums]];
  });
  const byTitle = Map.groupBy(columns.flat(), (info) => info?.title);
  const hasNamesake = ({ title }: TensorInfo): boolean => byTitle.get(title)?.length !== 1;
  return columns
    .map((column) => column.filter((info) => info !== undefined))
    .filter((column) => column.length > 0)
    .flatMap((infos, column) =>
      infos.map((info) => ({ info, column, hasNamesake: hasNamesake(info) })),
    );
}

export function lineupOfStep(overview: Overview, step: number): Lineup {
  const info = overview.steps[step];
  const members = membersOf(overview, info ? [step] : []);
  // A product of a tensor with itself has no second matrix to meet.
  const values = members.filter((member) => !isGradient(member.info));
  const isShort = info?.picture === "product" && values.length < 3;
  return { overview, steps: [step], members, picture: info && !isShort ? info.picture : "plain" };
}

/** A step's lineup, and then ever narrower ones: without its own picture, and without its last operands. */
export function plainerLineups(lineup: Lineup, selected: string | undefined): Lineup[] {
  const {
    overview,
    steps: [step = 0],
    members,
  } = lineup;
  const kept = [
    resultOf(overview, step),
    members.find(({ info }) => info.name === selected)?.info.subject.id,
  ];
  const inputs = overview.steps[step]?.inputs ?? [];
  const without = (fewer: number): Lineup => {
    const shown = new Set([...kept, ...inputs.slice(0, inputs.length - fewer)]);
    return {
      ...lineup,
      picture: "plain",
      members: members.filter(({ info }) => shown.has(info.subject.id)),
    };
  };
  return [lineup, ...range(inputs.length).map(without)];
}

/** Each input stands before the first step that reads it. */
export const lineupOfScene = (overview: Overview): Lineup =>
  overview.steps.length === 1
    ? lineupOfStep(overview, 0)
    : {
        overview,
        steps: range(overview.steps.length),
        members: membersOf(overview, range(overview.steps.length)),
        picture: "plain",
      };

/** A stack of layers with a window in it, where a receptive field can be seen whole. Only the current step's weights are on show. */
export function lineupOfStack(overview: Overview, current: number): Lineup | undefined {
  const { steps } = overview;
  const results = new Set(steps.map(({ result }) => result));
  const before = (k: number): number => steps[k - 1]?.result ?? 0;
  const isLayer = ({ inputs: [first, ...weights] }: StepInfo, k: number): boolean =>
    first === before(k) && weights.every((id) => id !== 0 && !results.has(id));
  if (steps.length < 2 || !steps.every(isLayer) || !steps.some(({ sliding }) => sliding))
    return undefined;
  const pared = steps.map((step, k) => (k === current ? step : { ...step, inputs: [before(k)] }));
  return lineupOfScene({ ...overview, steps: pared });
}

/** The joint after `row[i]`, in a row of values or of gradients that runs from left to right. */
export function jointAfter(overview: Overview, row: TensorInfo[], i: number): Joint | undefined {
  const [left, right] = [row[i], row[i + 1]].map((info) => info?.subject);
  if (!left || !right) return undefined;
  if (right.role === "mask") return { kind: "sign", text: "×" };
  if (left.role === "mask") return { kind: "equals" };
  const step = producerOf(overview, right.id) ?? -1;
  const maker = overview.steps[step];
  if (maker && (left.role === "parameters" || maker.inputs.includes(left.id))) {
    if (left.role !== "value") return { kind: "backward", step };
    const before = row.slice(Math.max(0, i + 1 - maker.inputs.length), i + 1);
    const isPlain =
      !maker.hasUnseenOperands && maker.inputs.every((id, at) => id === before[at]?.subject.id);
    return { kind: "forward", step, formula: isPlain || maker.sliding ? undefined : maker.formula };
  }
  const next = overview.steps[producerOf(overview, row[i + 2]?.subject.id ?? -1) ?? -1];
  const isPair = left.role === "value" && next?.inputs.join() === [left.id, right.id].join();
  return isPair && next?.sign ? { kind: "sign", text: next.sign } : undefined;
}

/** Past this many, ghosts would only take room from the cells. */
const MAX_GHOSTS = 400;

/** How far an operand's matrix is stretched to meet its step's result, if it is. */
export function stretchOf(
  { overview, picture, members, steps: [step = 0] }: Lineup,
  { shape, subject }: TensorInfo,
): Grid["stretch"] {
  // A question about the result's shape leaves it out, and then nothing is stretched.
  const result =
    members.find(({ info }) => info.subject.id === resultOf(overview, step))?.info.shape ?? [];
  const [columns = 1, rows = 1] = result.toReversed();
  const [own, whole] = [sizeOf(shape.slice(-2)), rows * columns];
  const isStretched = picture === "broadcast" && subject.role === "value" && own < whole;
  return isStretched && whole <= MAX_GHOSTS ? { rows, columns } : undefined;
}

export const withTitles = (lineup: Lineup, brevity: Member["brevity"]): Lineup => ({
  ...lineup,
  members: lineup.members.map((one) => ({ ...one, brevity })),
});
