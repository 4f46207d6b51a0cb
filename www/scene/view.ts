// The part of a scene that only the page reads.

import type { Ask, CellRef, Colouring, Task, TensorSpec } from "./scene.js";

export const PANELS = ["tiles", "memory", "steps", "compare"] as const;
export type Panel = (typeof PANELS)[number];

/** What an embed can do without. */
export const PARTS = {
  operators: "Operator tabs",
  chain: "Chain, undo and rules",
  options: "Operator options",
  input: "Input fields",
  upstream: "Upstream gradient fields",
  display: "Colouring and go-to",
  backward: "Backward row",
  arithmetic: "Arithmetic strip",
  tiles: "Tiles panel",
  memory: "Memory panel",
  steps: "Steps panel",
  compare: "Compare panel",
} as const;
export type Part = keyof typeof PARTS;

export const COMPARE_TABS = {
  frameworks: "Frameworks",
  observed: "What I got",
  code: "Copy as code",
} as const;

export const ASKS: Record<Ask, string> = {
  output: "Ask for the output",
  gradient: "Ask for the gradient",
  shape: "Ask for the shape",
  layout: "Ask for the layout",
};
export const MAX_DECIMALS = 6;

/** A tile is chosen on the grid of some tensor, which `of` names. */
export type Selection = CellRef | { tile: number; of?: string };

export const selectedTensor = (selection: Selection | undefined): string | undefined =>
  selection && ("tensor" in selection ? selection.tensor : selection.of);

export interface View {
  selection?: Selection;
  /** The step whose options and lowering are shown. */
  step: number;
  panel: Panel;
  compare: keyof typeof COMPARE_TABS;
  colouring: Colouring;
  /** Whether height × width × channel tensors are drawn as photographs. */
  picture: boolean;
  axisNames: string[];
  hide: string[];
  /** Parts that a scene has to ask for once it hides any panel. */
  show: string[];
  /** The tensor on the tile grid, if it does not follow the selection. */
  tilesOf?: string;
  /** Which pass Memory and Steps show, and which step of its lowering. */
  backward: boolean;
  action: number;
  /** For each level of the chain, the positions of its sliders. */
  sliders: number[][];
  /** Whether to draw every cell of the chain and scroll, in place of fitting the screen. */
  showAll: boolean;
  zoom: number;
  /** The middle of a zoomed heat map, across and down, from 0 to 1. */
  centre: number[];
  /** Pinned, so that several figures can be compared. */
  colourLimit?: number;
  cellSize?: number;
  theme: "auto" | "light" | "dark";
  projector: boolean;
  /** A typed upstream gradient that no longer fits the result. */
  setAside?: TensorSpec;
  /** What the scene hides and asks for, which makes it an exercise. */
  ask?: Ask;
  decimals: number;
  /** The control to light up, by its path in the scene, such as `steps[0].mode`. */
  spotlight?: string;
}

const DEFAULTS: View = {
  step: 0,
  panel: "tiles",
  compare: "frameworks",
  show: [],
  colouring: "value",
  picture: false,
  axisNames: [],
  hide: [],
  backward: false,
  action: 0,
  sliders: [],
  showAll: false,
  zoom: 1,
  centre: [0.5, 0.5],
  theme: "auto",
  projector: false,
  decimals: 2,
};

export const CELL_SIZES = [8, 200] as const;

type Check = (value: unknown) => boolean;
const isIndex: Check = (value) => typeof value === "number" && value === value >>> 0;
const isText: Check = (value) => typeof value === "string";
const isFlag: Check = (value) => typeof value === "boolean";
const between =
  (least: number, most: number): Check =>
  (value) =>
    typeof value === "number" && value >= least && value <= most;
const oneOf =
  (choices: readonly unknown[]): Check =>
  (value) =>
    choices.includes(value);
const listOf =
  (item: Check): Check =>
  (value) =>
    Array.isArray(value) && value.every(item);
const has = (value: unknown, key: string, check: Check): boolean => check(Object(value)[key]);

const CHECKS: Record<keyof View, Check> = {
  selection: (value) =>
    "tensor" in Object(value)
      ? has(value, "tensor", isText) && has(value, "index", listOf(isIndex))
      : has(value, "tile", isIndex),
  step: isIndex,
  panel: oneOf(PANELS),
  compare: oneOf(Object.keys(COMPARE_TABS)),
  show: listOf(isText),
  colouring: oneOf(["value", "origin", "tile"]),
  picture: isFlag,
  axisNames: listOf(isText),
  hide: listOf(isText),
  tilesOf: isText,
  backward: isFlag,
  action: isIndex,
  sliders: listOf(listOf(isIndex)),
  showAll: isFlag,
  zoom: between(1, 2 ** 26),
  centre: listOf(between(0, 1)),
  colourLimit: between(Number.MIN_VALUE, Number.MAX_VALUE),
  cellSize: between(...CELL_SIZES),
  theme: oneOf(["auto", "light", "dark"]),
  projector: isFlag,
  setAside: (value) => has(value, "shape", Array.isArray),
  ask: oneOf(Object.keys(ASKS)),
  decimals: (value) => isIndex(value) && between(0, MAX_DECIMALS)(value),
  spotlight: isText,
};

const known = (written: object | undefined): [string, unknown, boolean][] =>
  Object.entries(CHECKS)
    .map(([key, check]): [string, unknown, boolean] => [
      key,
      Object(written)[key],
      check(Object(written)[key]),
    ])
    .filter(([, value]) => value !== undefined && value !== null);

/** The settings that can be used, over the defaults. */
export function readView(written: object | undefined): View {
  return { ...DEFAULTS, ...Object.fromEntries(known(written).filter(([, , usable]) => usable)) };
}

export function unusableKeys(written: object | undefined): string[] {
  return known(written).flatMap(([key, , usable]) => (usable ? [] : [`view.${key}`]));
}

/** `written` with `changes`, keeping unknown keys and leaving out defaults. */
export function writeView(written: object | undefined, changes: Partial<View>): object {
  const isDefault = ([key, value]: [string, unknown]): boolean =>
    JSON.stringify(value) === JSON.stringify(Object(DEFAULTS)[key]);
  const kept = typeof written === "object" ? written : {};
  return Object.fromEntries(
    Object.entries({ ...kept, ...changes }).filter((entry) => !isDefault(entry)),
  );
}

/** The settings that say how someone likes to look, and not what they are looking at. */
export function preferences({
  theme,
  projector,
  hide,
  show,
  panel,
  colouring,
  colourLimit,
  cellSize,
}: View): Partial<View> {
  return { theme, projector, hide, show, panel, colouring, colourLimit, cellSize };
}

const hidesPanel = (hide: string[]): boolean => PANELS.some((panel) => hide.includes(panel));

/** An embed that chose its panels gains no others. */
export function hiddenParts({ hide, show }: View): string[] {
  return hidesPanel(hide) && !show.includes("compare") ? [...new Set([...hide, "compare"])] : hide;
}

/** The settings that hide exactly these parts. */
export const hiding = (hide: string[]): Partial<View> => ({
  hide,
  show: hidesPanel(hide) && !hide.includes("compare") ? ["compare"] : [],
});

/** The open panel, unless all are hidden. */
export const openPanel = (view: View): Panel | undefined =>
  [view.panel, ...PANELS].find((panel) => !hiddenParts(view).includes(panel));

export const taskOf = ({ ask, decimals }: View): Task | undefined => ask && { ask, decimals };

/** The size of type in figures, where 1 is normal. */
export const typeSize = (view: View): number => (view.projector ? 1.35 : 1);
