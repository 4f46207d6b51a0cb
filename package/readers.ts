// Files and models as plain data. The package and the page's worker both read them through this.

import { type Cells, forScene, taken, toHandle } from "./cells.js";
import { decode } from "./decode.js";
import { refusal } from "./errors.js";
import { stringify } from "./json.js";
import type { SceneJSON, TensorSpec } from "./types.js";
import { FileHandle, ModelHandle, TensorHandle } from "./wasm-formats/formats.js";
import type { DType } from "./wasm/tilescope.js";

export { default as instantiate } from "./wasm-formats/formats.js";

const MAX_FILE_BYTES = 512 * 2 ** 20;
const MAX_CELLS = 2 ** 26;

/** Rust checks this too, but only once the bytes have been copied to it. */
export function checkSize(bytes: number): void {
  if (bytes > MAX_FILE_BYTES)
    throw refusal(
      "",
      `the file takes ${bytes} bytes, past the limit of ${MAX_FILE_BYTES} (512 MiB)`,
    );
}

export interface Listed {
  name: string;
  dtype: DType | null;
  shape: number[];
  /** What a text file held besides numbers. */
  skipped?: string | null;
}

export interface Listing {
  entries: Listed[];
  read(entry: number): Cells;
  free(): void;
}

export const isImage = (name: string): boolean => /\.(png|jpe?g)$/i.test(name);

export function list(bytes: Uint8Array, name: string): Listing {
  const file = new FileHandle(bytes, name, { decode });
  return {
    entries: JSON.parse(file.entries()),
    read: (entry) => taken(file.read(entry)),
    free: () => file.free(),
  };
}

/** Height × width × 3 of uint8, or × 4 if any pixel is transparent. */
export async function listImage(bytes: Uint8Array, name: string): Promise<Listing> {
  if (typeof createImageBitmap === "undefined")
    throw refusal("", "images are decoded by a browser, and there is none here");
  const options = { colorSpaceConversion: "none", premultiplyAlpha: "none" } as const;
  const image = await createImageBitmap(new Blob([bytes as BlobPart]), options).catch(() => {
    throw refusal("", "this is not a PNG or JPEG image, or it is damaged");
  });
  const { width, height } = image;
  if (width * height * 3 > MAX_CELLS)
    throw refusal("", `shape ${height}×${width}×3 is past the limit of ${MAX_CELLS} cells (2^26)`);
  const context = new OffscreenCanvas(width, height).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  context.drawImage(image, 0, 0);
  image.close();
  const rgba = context.getImageData(0, 0, width, height).data;
  const channels = rgba.every((level, i) => i % 4 < 3 || level === 255) ? 3 : 4;
  const data = new Uint8Array(width * height * channels).map(
    (_, i) => rgba[Math.floor(i / channels) * 4 + (i % channels)] ?? 0,
  );
  const cells: Cells = { dtype: "uint8", shape: [height, width, channels], data };
  return {
    entries: [{ name: name.replace(/\.\w+$/, ""), dtype: cells.dtype, shape: cells.shape }],
    read: () => cells,
    free() {},
  };
}

/** Something that a model leaves open. */
export interface Need {
  name: string;
  kind: "shape" | "value";
}

export interface NodeReport {
  name: string;
  op: string;
  scene: SceneJSON | null;
  needs: Need[];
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
  openInputs: { name: string; dtype: DType | null; sizes: string }[];
}

export type Feeds = Record<string, TensorSpec | Pick<TensorSpec, "dtype" | "shape">>;

export type Model = ModelHandle;
export const readModel = (bytes: Uint8Array): Model => new ModelHandle(bytes);

export function examine(model: Model, feeds: Feeds): ModelReport {
  model.clearFeeds();
  for (const [name, feed] of Object.entries(feeds)) {
    const [path, { data, fill }] = [`feeds.${name}`, Object(feed) as Partial<TensorSpec>];
    if (data || fill) model.feedValue(name, toHandle(TensorHandle, feed as TensorSpec, path), path);
    else model.feedShape(name, stringify(feed), path);
  }
  const report = JSON.parse(model.report()) as ModelReport;
  report.nodes.forEach(({ scene }, node) => {
    const input = model.input(node);
    if (scene && input) scene.input = forScene(taken(input));
  });
  return report;
}
