// Hands files to the worker, together with the module that reads them.

import formatsUrl from "../../package/wasm-formats/formats_bg.wasm?url";
import { ask, compile } from "../engine/engine.js";
import type { Source } from "../engine/files.js";
import type { Outcome } from "../engine/protocol.js";
import type { TensorSpec } from "../scene/scene.js";

let formats: WebAssembly.Module | undefined;
let serial = 0;

export async function sourceOf(file: File): Promise<Source> {
  return { id: serial++, file, module: (formats ??= await compile(formatsUrl)) };
}

export function readOnlyTensor(file: File): Promise<Outcome<TensorSpec> | undefined> {
  return ask(async (api) => api.readOnlyEntry(await sourceOf(file)));
}
