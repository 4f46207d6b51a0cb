// ONNX models as plain data.

import { type Cells, forScene, taken, toHandle } from "./cells.js";
import { stringify } from "./json.js";
import type { SceneJSON, TensorSpec } from "./types.js";
import { ModelHandle, TensorHandle } from "./wasm-formats/formats.js";
import type { DType } from "./wasm/tilescope.js";

/** Something that a model leaves open. */
export interface Need {
  name: string;
  kind: "shape" | "value";
}

/** A need, with what the model does record of that value. A size that is open has a name. */
export interface OpenValue extends Need {
  recorded: { dtype: DType | null; sizes: (number | string)[] | null };
  /** For weights, the file that holds them and has not been given. */
  file: string | null;
}

/** A scene whose inputs have generated cells. Each pair is a name in the scene, and one in the model. */
export interface Opened {
  scene: SceneJSON;
  inputs: [string, string][];
  results: [string, string][];
}

export interface NodeReport {
  /** Its position in the file. */
  index: number;
  name: string;
  op: string;
  /** From the outermost, such as `layer1` and `layer1.0`. */
  modules: string[];
  reads: string[];
  outputs: { name: string; dtype: DType | null; shape: number[] | null }[];
  opened: Opened | null;
  needs: OpenValue[];
  problem: string | null;
  before: string[];
  after: string[];
  /** The frameworks that disagree on it, which only the page works out. */
  dissenters?: string[];
}

export interface ModelReport {
  opset: number;
  nodes: NodeReport[];
  notExamined: number;
  /** The graph's inputs, and those of them whose shapes are open. */
  inputs: OpenValue[];
  openInputs: OpenValue[];
  /** The files that hold weights and have not been given. */
  missingFiles: string[];
}

/** Why a runtime refuses a model, by the operators' own shape rules. */
export interface Misfit {
  /** The position in the file of the node to look at first. */
  node: number;
  explanation: string;
  /** The values that cannot be worked out. */
  lost: string[];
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

/** Of a value that the model's last report or search found. */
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
  const { nodes } = JSON.parse(model.report(allNodes, true)) as ModelReport;
  // Many nodes may read one weight, and they share one copy of its cells.
  const copies = new Map<string, TensorSpec | undefined>();
  const real = (value: string): TensorSpec | undefined => {
    const cells = copies.has(value) ? undefined : cellsIn(model, value);
    copies.set(value, cells ? forScene(cells) : copies.get(value));
    return copies.get(value);
  };
  return nodes.map((node) => ({ ...node, scene: node.opened && filled(node.opened, real) }));
}
