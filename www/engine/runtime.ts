// ONNX Runtime Web, which gives a model's real values. It is fetched when it is first needed.

import type * as ort from "onnxruntime-web";
import type { Cells } from "../../package/cells.js";
import { refusal } from "../../package/errors.js";
import type { DType } from "../scene/scene.js";
import type { Progress } from "./files.js";

/** Where its two files are, or the files themselves: a page on disk cannot give its worker an address. */
export interface RuntimeAddress {
  script: string | Blob;
  wasm: string | Blob;
}

export interface Inference {
  model: Uint8Array;
  /** The files that hold its weights, by the paths that the model gives them. */
  externalData: { path: string; data: Uint8Array }[];
  inputs: Map<string, Cells>;
}

let loaded: typeof ort | undefined;

const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : `${error}`);

async function download(address: string, progress: Progress): Promise<ArrayBuffer> {
  const response = await fetch(address);
  if (!response.ok || !response.body) throw new Error(`status ${response.status}`);
  let received = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      received += chunk.length;
      progress(undefined, `Fetching ONNX Runtime, ${(received / 1e6).toFixed(0)} MB so far`);
      stream.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter)).arrayBuffer();
}

const addressOf = (file: string | Blob): string =>
  typeof file === "string" ? file : URL.createObjectURL(file);

async function load(files: RuntimeAddress, progress: Progress): Promise<typeof ort> {
  const [script, wasm] = [addressOf(files.script), addressOf(files.wasm)];
  try {
    const [runtime, wasmBinary] = await Promise.all([
      import(/* @vite-ignore */ script) as Promise<typeof ort>,
      download(wasm, progress),
    ]);
    Object.assign(runtime.env.wasm, { wasmBinary, wasmPaths: { wasm }, numThreads: 1 });
    runtime.env.logLevel = "fatal";
    return runtime;
  } catch (error) {
    throw refusal("", `ONNX Runtime could not be fetched (${reasonOf(error)})`);
  }
}

/** Tilescope hands float16 cells over as float32, and the runtime as a Float16Array. */
function halves(): Float32ArrayConstructor {
  const { Float16Array } = globalThis as { Float16Array?: Float32ArrayConstructor };
  if (!Float16Array) throw new Error("a float16 model needs a browser with Float16Array");
  return Float16Array;
}

function cellsOf({ type, dims, data }: ort.Tensor): Cells | undefined {
  if (type === "string" || type.endsWith("int4")) return undefined;
  const cells = type === "float16" && halves() ? Float32Array.from(data as Float32Array) : data;
  return { dtype: type as DType, shape: [...dims], data: cells as Cells["data"] };
}

/** Runs the model for these of its outputs. Those that hold text are left out. */
export async function infer(
  address: RuntimeAddress,
  { model, externalData, inputs }: Inference,
  outputs: string[],
  progress: Progress,
): Promise<Map<string, Cells>> {
  const { InferenceSession, Tensor } = (loaded ??= await load(address, progress));
  progress(undefined, "Running the model");
  let session: ort.InferenceSession | undefined;
  try {
    // Fusing nodes would round their results otherwise than the file says.
    session = await InferenceSession.create(model, {
      externalData,
      graphOptimizationLevel: "disabled",
      logSeverityLevel: 4,
    });
    const feeds = [...inputs].map(([name, { dtype, shape, data }]) => {
      const cells = dtype === "float16" ? halves().from(data as Float32Array) : data;
      return [name, new Tensor(dtype as "float32", cells as Float32Array, shape)] as const;
    });
    const results = Object.entries(await session.run(Object.fromEntries(feeds), outputs));
    return new Map(
      results.flatMap(([name, tensor]) => {
        const cells = cellsOf(tensor);
        return cells ? [[name, cells]] : [];
      }),
    );
  } catch (error) {
    throw refusal("", `ONNX Runtime cannot run it: ${reasonOf(error).replace(/\.$/, "")}`);
  } finally {
    await session?.release();
  }
}
