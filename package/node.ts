// Node's entry, which differs only in that its fetch cannot read files.

import { readFile } from "node:fs/promises";
import { type WasmSource, host, loadMain } from "./module.js";

export * from "./index.js";

host.read = (url) => readFile(url);

export function init(source?: WasmSource): Promise<void> {
  return loadMain(() => {
    const place = source ?? new URL("./wasm/tilescope_bg.wasm", import.meta.url);
    const url = typeof place === "string" && URL.canParse(place) ? new URL(place) : place;
    const isFile = typeof url === "string" || (url instanceof URL && url.protocol === "file:");
    return isFile ? readFile(url) : url;
  });
}
