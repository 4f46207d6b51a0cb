// Large tensors in the browser's database. Each is stored once, apart from its scenes, since most
// edits leave it alone and it may take many megabytes.

import { get, keys, set } from "idb-keyval";
import { type Scene, type TensorSpec, givenTensors, sizeOf } from "../../scene/scene.js";
import { database, newPartKey } from "./database.js";

/** Smaller tensors stay inside their scenes. */
const LARGE_CELLS = 1 << 14;

/** What a stored scene holds in place of a large tensor. */
interface Stub extends Pick<TensorSpec, "dtype" | "shape"> {
  kept: string;
  bytes: number;
}

/** Each tensor's key, found by its cells, since those outlast an edit of its type or shape. */
const known = new WeakMap<object, { key: string; isStored: boolean; writing?: Promise<void> }>();

const largeCellsOf = ({ data }: TensorSpec): object | undefined =>
  data && data.length > LARGE_CELLS ? data : undefined;

const largeCellsIn = (scene: Scene): object[] =>
  givenTensors(scene).flatMap(([, tensor]) => [largeCellsOf(tensor)].filter((cells) => !!cells));

function entryOf(cells: object): NonNullable<ReturnType<typeof known.get>> {
  const entry = known.get(cells) ?? { key: newPartKey(), isStored: false };
  known.set(cells, entry);
  return entry;
}

export const areStored = (scene: Scene): boolean =>
  largeCellsIn(scene).every((cells) => entryOf(cells).isStored);

/** Rejects if the browser will not store them. */
export async function storeTensors(scene: Scene): Promise<void> {
  const writings = largeCellsIn(scene).map((cells) => {
    const entry = entryOf(cells);
    return (entry.writing ??= set(entry.key, cells, database).then(() => {
      entry.isStored = true;
    }));
  });
  await Promise.all(writings);
}

/** As `storeTensors`, but also writes any that have been removed since, perhaps by another tab. */
export async function restoreTensors(scene: Scene): Promise<void> {
  const present = await keys<string>(database);
  for (const cells of largeCellsIn(scene))
    if (entryOf(cells).isStored && !present.includes(entryOf(cells).key)) known.delete(cells);
  await storeTensors(scene);
}

function withTensors(scene: Scene, tensors: [string, TensorSpec][]): Scene {
  const { x: input, ...further } = Object.fromEntries(tensors);
  return { ...scene, input, tensors: scene.tensors && further };
}

export function withStubs(scene: Scene): Scene {
  const stubbed = givenTensors(scene).map(([name, tensor]): [string, TensorSpec] => {
    const [cells, { dtype, shape }] = [largeCellsOf(tensor), tensor];
    if (!cells) return [name, tensor];
    const bytes = ArrayBuffer.isView(cells) ? cells.byteLength : 8 * sizeOf(shape.map(Number));
    const stub: Stub = { dtype, shape, kept: entryOf(cells).key, bytes };
    return [name, stub as unknown as TensorSpec];
  });
  return withTensors(scene, stubbed);
}

export const stubsIn = (scene: Scene): Stub[] =>
  givenTensors(scene).flatMap(([, tensor]) =>
    "kept" in tensor ? [tensor as unknown as Stub] : [],
  );

/** Gives nothing if some cells are gone. `read` lets scenes that shared cells go on sharing them. */
export async function withStoredCells(
  scene: Scene,
  read = new Map<string, Promise<object | undefined>>(),
): Promise<Scene | undefined> {
  const filled = givenTensors(scene).map(async ([name, tensor]) => {
    if (!("kept" in tensor)) return [name, tensor];
    const { dtype, shape, kept: key } = tensor as unknown as Stub;
    if (!read.has(key)) read.set(key, get<object>(key, database));
    const data = await read.get(key);
    if (data) known.set(data, { key, isStored: true, writing: Promise.resolve() });
    return [name, data && { dtype, shape, data }];
  });
  const tensors = (await Promise.all(filled)) as [string, TensorSpec][];
  return tensors.every(([, tensor]) => tensor) ? withTensors(scene, tensors) : undefined;
}
