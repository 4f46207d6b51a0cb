// The part of a scene that only the page reads.

import * as v from "valibot";
import { GRAINS, PROFILE } from "./profile.js";
import type { Ask, Placement, Task, TensorSpec } from "./scene.js";
import { SIZES } from "./sizes.js";

export const PANELS = ["tiles", "memory", "steps", "compare"] as const;
export type Panel = (typeof PANELS)[number];

/** On a mesh the Tiles panel shows its devices, and nothing is lowered for an IPU. */
export const panelsOn = (isOnMesh: boolean): readonly Panel[] =>
  isOnMesh ? ["tiles", "compare"] : PANELS;

/** What stands beside the stage: a view of training or of the whole graph, or the panel about one step. */
export const ASIDES = ["learning", "update", "map", "depth", "sizes", "panel"] as const;
export type Aside = (typeof ASIDES)[number];

/** What an embed can do without. */
export const PARTS = {
  operators: "Operator tabs",
  chain: "Steps, undo and rules",
  code: "Code editor",
  output: "What code prints",
  modules: "Table of modules",
  options: "Operator options",
  input: "Input fields",
  upstream: "Upstream gradient fields",
  display: "Colouring and go-to",
  backward: "Backward row",
  arithmetic: "Arithmetic strip",
  time: "Curves and scrubber",
  learning: "Learning panel",
  update: "Update panel",
  map: "Map",
  depth: "Depth panel",
  sizes: "Sizes panel",
  tiles: "Tiles panel",
  memory: "Memory panel",
  steps: "Steps panel",
  compare: "Compare panel",
} as const;
export type ViewPart = keyof typeof PARTS;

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
  code: "Ask for the code",
  placement: "Ask for a placement",
  update: "Ask for an update",
};
export const MAX_DECIMALS = 6;

/** The worker takes any step past the end for the last. */
export const LAST_STEP = 2 ** 31;

export const CELL_SIZES = [8, 200] as const;

const between = (least: number, most: number) =>
  v.pipe(v.number(), v.minValue(least), v.maxValue(most));
const whole = (most = 2 ** 32 - 1) => v.pipe(between(0, most), v.integer());
const keyOf = <T extends object>(table: T) =>
  v.picklist(Object.keys(table) as (keyof T & string)[]);
const texts = v.optional(v.array(v.string()), []);
const flag = v.optional(v.boolean(), false);

const CELL = v.object({ tensor: v.string(), index: v.array(whole()) });

/** A tile is chosen on the grid of some tensor, which `of` names. With `from`, it is the route between the two. */
const SELECTION = v.union([
  CELL,
  v.object({ tile: whole(), from: v.optional(whole(2 ** 16 - 1)), of: v.optional(v.string()) }),
]);

/** `nth` tells apart those of one kind in one pass of a step. */
const FORM = v.object({
  tensor: v.string(),
  as: v.picklist([
    "stored",
    "computed",
    "added",
    "cut",
    "all_gather",
    "all_to_all",
    "reduce_scatter",
    "all_reduce",
  ]),
  nth: v.optional(whole()),
});

const finite = v.pipe(v.number(), v.finite());

const KNOB = v.pipe(
  v.object({
    variable: v.string(),
    label: v.optional(v.string()),
    min: v.optional(finite),
    max: v.optional(finite),
    step: v.optional(v.pipe(finite, v.gtValue(0))),
  }),
  v.check(({ min = -Infinity, max = Infinity }) => min < max),
);

/** Every setting, with its default. */
const VIEW = v.object({
  selection: v.optional(SELECTION),
  /** The step whose options and lowering are shown. */
  step: v.optional(whole(), 0),
  /** The input whose fields are shown. */
  input: v.optional(v.string(), "x"),
  /** How many levels down the way to that step the map begins. */
  level: v.optional(whole(), 0),
  aside: v.optional(v.picklist(ASIDES)),
  /** The cell of a weight that the Update panel, or an exercise on an update, is about. */
  weight: v.optional(CELL),
  /** What the Depth panel has a row for, and a version that stands beside the scene's own there. */
  depthOf: v.optional(v.picklist(GRAINS), "layers"),
  depthPin: v.optional(PROFILE),
  /** The scalars that are charted over a run, if not its loss, and the chart's axis if it is not to choose. */
  curves: v.optional(v.array(v.string())),
  curveScale: v.optional(v.picklist(["linear", "log"])),
  panel: v.optional(v.picklist(PANELS), "tiles"),
  compare: v.optional(keyOf(COMPARE_TABS), "frameworks"),
  /** What is typed under "What I got": an output, and its absolute and relative tolerance. */
  observed: v.optional(v.string(), ""),
  absolute: v.optional(v.string(), ""),
  relative: v.optional(v.string(), ""),
  colouring: v.optional(v.picklist(["value", "origin", "tile"]), "value"),
  /** Whether height × width × channel tensors are drawn as photographs. */
  picture: flag,
  /** Whether probabilities are drawn as bars. */
  bars: flag,
  /** Names for the axes of x, and by name for those of any other tensor. */
  axisNames: texts,
  axes: v.optional(v.record(v.string(), v.array(v.string())), {}),
  /** By a tensor's name, words for the positions along each of its axes. */
  labels: v.optional(v.record(v.string(), v.array(v.nullable(v.array(v.string())))), {}),
  /** The variable of the code whose words get a box, and the tensors that they label: all, or each once. */
  words: v.optional(
    v.object({
      variable: v.pipe(v.string(), v.regex(/^\w+$/)),
      tokens: v.optional(v.array(v.string())),
      vocabulary: v.optional(v.array(v.string())),
    }),
  ),
  /** A function of the code that gets a box to try it in, and the text in that box. */
  tryOut: v.optional(
    v.object({
      function: v.string(),
      label: v.optional(v.string()),
      text: v.optional(v.string()),
    }),
  ),
  /** The variables of the code whose numbers get labelled sliders. */
  knobs: v.optional(v.array(v.union([v.string(), KNOB])), []),
  hide: texts,
  /** Parts that only this scene does without. Those in `hide` stay hidden when another is opened. */
  omit: texts,
  /** Parts that a scene has to ask for once it hides any panel. */
  show: texts,
  /** The tensor on the tile grid, if it does not follow the selection. */
  tilesOf: v.optional(v.string()),
  /** Whether the Tiles panel shows what travels, and not what lies where. */
  exchange: flag,
  /** A placement whose cost stands beside the scene's own. */
  pinned: v.optional(v.custom<Record<string, Placement>>((value) => value instanceof Object)),
  /** On a mesh, the form of a tensor that the devices show, and how many hops its collective has made. */
  form: v.optional(FORM),
  hop: v.optional(whole()),
  sizes: v.optional(SIZES),
  /** Which pass Devices, Memory and Steps show, and which step of its lowering. */
  backward: flag,
  action: v.optional(whole(), 0),
  /** The positions of each tensor's sliders: x's, each result's, and then the further inputs'. */
  sliders: v.optional(v.array(v.array(whole())), []),
  /** Whether to draw every cell of every tensor and scroll, in place of fitting the screen. */
  showAll: flag,
  zoom: v.optional(between(1, 2 ** 26), 1),
  /** The middle of a zoomed heat map, across and down, from 0 to 1. */
  centre: v.optional(v.array(between(0, 1)), [0.5, 0.5]),
  /** Pinned, so that several figures can be compared. */
  colourLimit: v.optional(between(Number.MIN_VALUE, Number.MAX_VALUE)),
  cellSize: v.optional(between(...CELL_SIZES)),
  theme: v.optional(v.picklist(["auto", "light", "dark"]), "auto"),
  /** Opens in large type. A presenter's own choice is kept in the browser, and not here. */
  projector: flag,
  /** A typed upstream gradient that no longer fits the result. */
  setAside: v.optional(v.custom<TensorSpec>((value) => Array.isArray(Object(value).shape))),
  /** What the scene hides and asks for, which makes it an exercise. */
  ask: v.optional(keyOf(ASKS)),
  decimals: v.optional(whole(MAX_DECIMALS), 2),
  /** The only functions and methods that the answer to a puzzle may call. */
  calls: v.optional(v.array(v.string())),
  /** The control to light up, by its path in the scene, such as `steps[0].mode`. */
  spotlight: v.optional(v.string()),
});

export type View = v.InferOutput<typeof VIEW>;
export type Knob = v.InferOutput<typeof KNOB>;
export type Selection = v.InferOutput<typeof SELECTION>;

export const selectedTensor = (selection: Selection | undefined): string | undefined =>
  selection && ("tensor" in selection ? selection.tensor : selection.of);

export const axisNamesOf = ({ axisNames, axes }: View, tensor: string): string[] =>
  Object.hasOwn(axes, tensor) ? (axes[tensor] ?? []) : tensor === "x" ? axisNames : [];

/** The settings that give a tensor's axes these names. */
export function namingAxes({ axes }: View, tensor: string, typed: string[]): Partial<View> {
  const names = typed.slice(0, typed.findLastIndex(Boolean) + 1);
  const all = Object.entries({ ...axes, [tensor]: tensor === "x" ? [] : names });
  return {
    axes: Object.fromEntries(all.filter(([, own]) => own.length > 0)),
    ...(tensor === "x" && { axisNames: names }),
  };
}

const DEFAULTS = v.parse(VIEW, {});

/** Each setting is judged alone, so that one bad one does not cost the others. */
const settingsIn = (written: object | undefined): [string, unknown, boolean][] =>
  Object.entries(VIEW.entries).flatMap(([key, schema]) => {
    const value: unknown = Object(written)[key];
    return value === undefined || value === null ? [] : [[key, value, v.is(schema, value)]];
  });

/** Each draw asks for the view many times. */
const readViews = new WeakMap<object, View>();

/** The settings that can be used, over the defaults. */
export function readView(written: object | undefined): View {
  if (!(written instanceof Object)) return DEFAULTS;
  const view = readViews.get(written) ?? {
    ...DEFAULTS,
    ...Object.fromEntries(settingsIn(written).filter(([, , usable]) => usable)),
  };
  readViews.set(written, view);
  return view;
}

export function unusableKeys(written: object | undefined): string[] {
  return settingsIn(written).flatMap(([key, , usable]) => (usable ? [] : [`view.${key}`]));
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

/** The settings that outlast an undo or a new example: how someone likes to look. */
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
  return {
    theme,
    projector,
    hide,
    show,
    panel,
    colouring,
    colourLimit,
    cellSize,
  };
}

/** What was typed under "What I got". It outlasts the undoing of an edit, but stays with its scene. */
export function pastedOutput({ observed, absolute, relative }: View): Partial<View> {
  return { observed, absolute, relative };
}

const hidesPanel = (hide: string[]): boolean => PANELS.some((panel) => hide.includes(panel));

const OPTIONAL_PANELS = ["compare", "depth"];

/** An embed that chose its panels gains no others. */
export function hiddenParts({ hide, omit, show }: View): string[] {
  const unasked = hidesPanel(hide) ? OPTIONAL_PANELS.filter((part) => !show.includes(part)) : [];
  return [...new Set([...hide, ...omit, ...unasked])];
}

/** The settings that hide exactly these parts. */
export const hiding = (hide: string[]): Partial<View> => ({
  hide,
  omit: [],
  show: hidesPanel(hide) ? OPTIONAL_PANELS.filter((part) => !hide.includes(part)) : [],
});

/** The open panel, unless all are hidden. */
export const openPanel = (view: View, isOnMesh = false): Panel | undefined =>
  [view.panel, ...PANELS].find(
    (panel) => panelsOn(isOnMesh).includes(panel) && !hiddenParts(view).includes(panel),
  );

/** What a scene asks to have beside the stage, by name or by being about a panel. */
export function chosenAside(view: View): Aside | undefined {
  const { aside, panel, exchange, tilesOf, form, colouring, selection } = view;
  const isOfTiles =
    exchange || tilesOf || form || colouring === "tile" || (selection && "tile" in selection);
  return aside ?? (panel !== "tiles" || isOfTiles ? "panel" : undefined);
}

/** A network opens on its map, unless its scene asks for something else. */
export function asideOfNetwork(view: View): Aside {
  const wanted = chosenAside(view) ?? "map";
  const isShown = (own: Aside): boolean =>
    own === "panel" ? !!openPanel(view) : !hiddenParts(view).includes(own);
  return [wanted, "map" as const, "depth" as const].find(isShown) ?? "panel";
}

export const taskOf = ({ ask, decimals }: View): Task | undefined => ask && { ask, decimals };

/** Whether the answer is a little text, and not a grid of cells. */
export const isAnsweredInWords = ({ ask }: Task): boolean =>
  ["shape", "code", "placement", "update"].includes(ask);
