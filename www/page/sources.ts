// Hands files to the worker, together with the module that reads them.

import formatsUrl from "../../package/wasm-formats/formats_bg.wasm?url";
import { ask, compile } from "../engine/engine.js";
import type { Source } from "../engine/files.js";
import type { Outcome } from "../engine/protocol.js";
import type { RuntimeAddress } from "../engine/runtime.js";
import type { TensorSpec } from "../scene/scene.js";
import { ownFiles, ownRuntime } from "./offline.js";

let formats: WebAssembly.Module | undefined;
let serial = 0;

export async function sourceOf(file: File): Promise<Source> {
  return { id: serial++, file, module: (formats ??= await compile(formatsUrl)) };
}

export function readOnlyTensor(file: File): Promise<Outcome<TensorSpec> | undefined> {
  return ask(async (api) => api.readOnlyEntry(await sourceOf(file)));
}

async function unpacked(address: string): Promise<Blob> {
  const stream = (await fetch(address)).body?.pipeThrough(new DecompressionStream("gzip"));
  const bytes = await new Response(stream).arrayBuffer();
  return new Blob([bytes], { type: "text/javascript" });
}

let carried: Promise<Blob[]> | undefined;

/** The site keeps ONNX Runtime beside its page. The offline file has it only if it was saved with a model. */
export function siteRuntime(): (() => Promise<RuntimeAddress>) | undefined {
  if (import.meta.env.MODE !== "offline")
    return async () => ({
      script: new URL("runtime/onnxruntime.js", document.baseURI).href,
      wasm: new URL("runtime/onnxruntime.wasm", document.baseURI).href,
    });
  const packed = ownRuntime();
  if (!packed) return undefined;
  return async () => {
    const [script = "", wasm = ""] = await (carried ??= Promise.all(packed.map(unpacked)));
    return { script, wasm };
  };
}

const linked = new WeakSet<File>();

/** Whether a file came with the page, which fetches it again after a reload. */
export const isLinked = (file: File): boolean => linked.has(file);

async function fetched(name: string, address: URL | string): Promise<File> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${name} gave status ${response.status}`);
  const file = new File([await response.blob()], name);
  linked.add(file);
  return file;
}

/** The files that the page was saved with, and those of its own site that its address names with `?open=`. */
export function linkedFiles(): Promise<File[]> {
  const named = new URLSearchParams(location.search).getAll("open").map(async (path) => {
    const address = new URL(path, location.href);
    if (address.origin !== location.origin) throw new Error(`${path} is not on this site`);
    return fetched(decodeURIComponent(address.pathname.split("/").at(-1) ?? ""), address);
  });
  return Promise.all([...named, ...Object.entries(ownFiles()).map((file) => fetched(...file))]);
}
