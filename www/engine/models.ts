// Answers the page's questions about a model, in the worker.

import { type Cells, forScene, taken, toHandle } from "../../package/cells.js";
import { refusal } from "../../package/errors.js";
import * as readers from "../../package/readers.js";
import type { SceneJSON } from "../../package/types.js";
import { TensorHandle } from "../../package/wasm-formats/formats.js";
import { type TensorSpec, sizeOf } from "../scene/scene.js";
import {
  type Activations,
  type ModelJob,
  OpenModel,
  type Summary,
  fileActivations,
} from "./activations.js";
import { type KnownInput, withDissenters } from "./compare.js";
import { isModel } from "./file-names.js";
import { type Progress, type Source, bytesOf, listingOf, readOnlyEntry } from "./files.js";
import { type Match, Pairing, matchesOf } from "./reference.js";

export type { Match };

/** A second set of activations: a file of them, or another model to run on the same inputs. */
export interface Reference {
  source: Source;
  dataFiles: File[];
}

/** Without a module's name, it is the whole model. */
export type ModelPart =
  { node: readers.Opened } | { module: string | undefined } | { value: string };

export interface OpenedPart {
  scene: SceneJSON;
  /** The scene's inputs that have no real cells. */
  generated: string[];
  /** By a result's name in the scene, what the runtime or the second set has for it. */
  observed: Map<string, TensorSpec>;
  /** By an input's name in the scene, what those were made from. */
  theirInputs: Map<string, KnownInput>;
  /** From the model's names for its values to the scene's for its results. */
  names: Map<string, string>;
}

/** Options are short lists of integers. */
const MAX_OPTION_CELLS = 64;

/** A model and the one that it is compared with. The one used last comes last. */
const held = new Map<number, OpenModel>();

async function modelOf(job: ModelJob, progress?: Progress): Promise<OpenModel> {
  const { id, file, module } = job.source;
  let model = held.get(id);
  held.delete(id);
  if (!model) {
    for (const [other, { handle }] of [...held].slice(0, -1)) if (held.delete(other)) handle.free();
    await readers.instantiate({ module_or_path: module });
    model = new OpenModel(await bytesOf(file, progress), job);
  }
  held.set(id, model);
  return model.prepare(job);
}

export async function examine(job: ModelJob, progress: Progress): Promise<readers.ModelReport> {
  return withDissenters((await modelOf(job, progress)).report());
}

/** From a file for one input or, with no name, from an archive that has the inputs' names. */
export async function readFeeds(
  job: ModelJob,
  source: Source,
  name?: string,
): Promise<readers.Feeds> {
  const model = await modelOf(job);
  if (name !== undefined) {
    const tensor = await readOnlyEntry(source);
    if (!readers.isImage(source.file.name)) return { [name]: tensor };
    return { [name]: taken(model.handle.pictureFor(name, toHandle(TensorHandle, tensor, name))) };
  }
  const [listing, wanted] = [
    await listingOf(source),
    model.report().inputs.map((input) => input.name),
  ];
  const names = listing.entries.map((entry) => entry.name);
  const isByOrder = names.length === wanted.length && !names.some((own) => wanted.includes(own));
  const found = (isByOrder ? wanted : names).flatMap((own, i) =>
    wanted.includes(own) ? [[own, listing.read(i)]] : [],
  );
  if (found.length === 0)
    throw refusal(
      "",
      `it holds ${names.slice(0, 8).join(", ")}, but the model's inputs are ${wanted.slice(0, 8).join(", ")}`,
    );
  return Object.fromEntries(found);
}

/** Runs the model. What the operators' rules left open comes back as further feeds. */
export async function survey(
  job: ModelJob,
  progress: Progress,
): Promise<{ summaries: Summary[]; learned: readers.Feeds; misfit?: readers.Misfit }> {
  const model = await modelOf(job);
  const [summaries, { nodes }] = [await model.summaries(progress), model.report()];
  const unshaped = new Set(
    nodes.flatMap(({ outputs }) => outputs.filter(({ shape }) => !shape).map(({ name }) => name)),
  );
  const needed = new Set(nodes.flatMap(({ needs }) => needs.map(({ name }) => name)));
  const unsettled = summaries.filter(({ name }) => unshaped.has(name) || needed.has(name));
  const short = unsettled
    .filter(({ shape }) => sizeOf(shape) <= MAX_OPTION_CELLS)
    .map(({ name }) => name);
  const values = await model.values(short, progress);
  const learned = unsettled.map(({ name, dtype, shape }) => [
    name,
    (short.includes(name) && values.get(name)) || { dtype, shape },
  ]);
  return { summaries, learned: Object.fromEntries(learned), misfit: model.misfit };
}

/** Another model takes the first's inputs by name or, if it names them otherwise, in order. */
async function activationsOf(
  job: ModelJob,
  model: OpenModel,
  { source, dataFiles }: Reference,
): Promise<Activations> {
  if (!isModel(source.file)) return fileActivations(source);
  const given = model.known(model.report().inputs.map(({ name }) => name));
  const unfed = { ...job, source, dataFiles, feeds: {} };
  const other = await modelOf(unfed);
  const { inputs, missingFiles } = other.report();
  if (missingFiles.length > 0)
    throw refusal(
      "",
      `its weights are in ${missingFiles.join(", ")}; choose that together with it`,
    );
  const feeds = inputs.map(({ name }, i) => {
    const cells = given.get(name) ?? [...given.values()][i];
    if (!cells) throw refusal("", `it has an input ${name}, which the first model lacks`);
    return [name, cells];
  });
  return other.prepare({ ...unfed, feeds: Object.fromEntries(feeds) });
}

export async function compare(
  job: ModelJob,
  reference: Reference,
  progress: Progress,
): Promise<{ matches: Match[]; count: number; misfit?: readers.Misfit }> {
  const model = await modelOf(job);
  const other = await activationsOf(job, model, reference);
  return { ...(await matchesOf(model, other, progress)), misfit: other.misfit };
}

interface Opening {
  /** Whether the model has been run, so that its values may be asked for. */
  hasRun: boolean;
  against?: { reference: Reference; matches: Match[] };
}

export async function open(
  job: ModelJob,
  part: ModelPart,
  { hasRun, against }: Opening,
  progress: Progress,
): Promise<OpenedPart> {
  const model = await modelOf(job);
  const opened: readers.Opened =
    "node" in part
      ? part.node
      : "module" in part
        ? (model.handle.openModule(part.module) as readers.Opened)
        : alone(part.value);
  const [inputs, results] = [opened.inputs, opened.results].map((pairs) =>
    pairs.map(([, value]) => value),
  ) as [string[], string[]];
  const known = model.known(inputs);
  const computed = new Set(hasRun ? (await model.summaries(progress)).map(({ name }) => name) : []);
  const real = await model.values(
    [...inputs, ...results].filter((value) => computed.has(value)),
    progress,
  );
  const cellsOf = (value: string): Cells | undefined =>
    computed.has(value) ? real.get(value) : known.get(value);
  const generated = opened.inputs.filter(([, value]) => !cellsOf(value)).map(([name]) => name);
  if ("value" in part && generated.length > 0)
    throw refusal("", `the cells of ${part.value} are known only once the model has run`);

  const second =
    against &&
    new Pairing(model, await activationsOf(job, model, against.reference), against.matches);
  const outputs = second ? await second.theirs(results, progress) : real;
  const observed = opened.results.flatMap(([name, value]) => {
    const cells = generated.length > 0 ? undefined : outputs.get(value);
    return cells ? [[name, cells] as const] : [];
  });
  const theirInputs = new Map<string, KnownInput>();
  for (const [name, value] of observed.length > 0 ? opened.inputs : []) {
    const cells = computed.has(value) ? real.get(value) : undefined;
    if (cells) theirInputs.set(name, second ? await second.input(value, progress) : { cells });
  }
  const scene = readers.filled(opened, (value) => {
    const cells = cellsOf(value);
    return cells && forScene(cells);
  });
  const names = new Map(opened.results.map(([name, value]) => [value, name]));
  return { scene, generated, observed: new Map(observed), theirInputs, names };
}

/** A value as a scene with no steps. */
const alone = (value: string): readers.Opened => ({
  scene: { input: { dtype: "float32", shape: [0], data: [] }, steps: [] },
  inputs: [["x", value]],
  results: [],
});
