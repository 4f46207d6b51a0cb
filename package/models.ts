// ONNX models as plain data.

import { type Cells, forScene, taken, toHandle } from "./cells.js";
import { stringify } from "./json.js";
import type { SceneJSON, TensorSpec } from "./types.js";
import { ModelHandle, TensorHandle } from "./wasm-formats/formats.js";
import type * as rust from "./wasm-formats/formats.js";

/** Something that a model leaves open. */
export type Need = Pick<OpenValue, "name" | "kind">;

/** A need, with what the model does record of that value. */
export type OpenValue = rust.Need;

export type Misfit = rust.Misfit;

/** Rust has no type for a scene's JSON, so these three put it in. */
export interface Opened extends rust.Opened {
  scene: SceneJSON;
}

export interface NodeReport extends rust.NodeReport {
  opened: Opened | null;
  /** The frameworks that disagree on it, which only the page works out. */
  dissenters?: string[];
}

export interface ModelReport extends rust.Report {
  nodes: NodeReport[];
}

export type Feeds = Record<string, TensorSpec | Pick<TensorSpec, "dtype" | "shape">>;

export { onnxOperators } from "./wasm-formats/formats.js";

export type Model = ModelHandle;

export const readModel = (bytes: Uint8Array): Model => new ModelHandle(bytes);

/** With `conforms`, each feed takes the type that the model records, and must fit its fixed sizes. */
export function feed(model: Model, feeds: Feeds, conforms = false): void {
  model.clearFeeds();
  for (const [name, given] of Object.entries(feeds)) {
    const [path, { data, fill }] = [`feeds.${name}`, Object(given) as Partial<TensorSpec>];
    if (data || fill)
      model.feedValue(name, toHandle(TensorHandle, given as TensorSpec, path), path);
    else model.feedShape(name, stringify(given), path);
    if (conforms) model.conformFeed(name);
  }
}

/** The cells of a value that the model's last report or search found. */
export function cellsIn(model: Model, value: string): Cells | undefined {
  const handle = model.cells(value);
  return handle && taken(handle);
}

/** The scene with real cells, wherever `real` has them for a value of the model. */
export function filled(
  { scene, inputs }: Opened,
  real: (value: string) => TensorSpec | undefined,
): SceneJSON {
  const given = inputs.flatMap(([name, value]) => {
    const cells = real(value);
    return cells ? [[name, { ...cells }] as const] : [];
  });
  const { x: input = scene.input, ...tensors } = Object.fromEntries(given);
  return { ...scene, input, ...(scene.tensors && { tensors: { ...scene.tensors, ...tensors } }) };
}

/** Each listed node, with all the cells that the file and the feeds give its scene. */
export function listNodes(
  model: Model,
  feeds: Feeds,
  allNodes: boolean,
): (NodeReport & { scene: SceneJSON | null })[] {
  feed(model, feeds);
  const { nodes } = model.report(allNodes, true) as ModelReport;
  // Many nodes may read one weight, and they share one copy of its cells.
  const copies = new Map<string, TensorSpec | undefined>();
  const real = (value: string): TensorSpec | undefined => {
    const cells = copies.has(value) ? undefined : cellsIn(model, value);
    copies.set(value, cells ? forScene(cells) : copies.get(value));
    return copies.get(value);
  };
  return nodes.map((node) => ({ ...node, scene: node.opened && filled(node.opened, real) }));
}

/** A model as one scene, and by each of the model's values that it has, that tensor's name. */
export interface WholeModel {
  scene: SceneJSON;
  names: Record<string, string>;
}

export function openWhole(model: Model, feeds: Feeds): WholeModel {
  feed(model, feeds);
  const opened = model.openModule(undefined) as Opened;
  model.find(opened.inputs.map(([, value]) => value));
  const scene = filled(opened, (value) => {
    const cells = cellsIn(model, value);
    return cells && forScene(cells);
  });
  const pairs = [...opened.inputs, ...opened.results];
  return { scene, names: Object.fromEntries(pairs.map(([name, value]) => [value, name])) };
}
