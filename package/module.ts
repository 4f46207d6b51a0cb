import { TilescopeError, refusal } from "./errors.js";
import instantiate from "./wasm/tilescope.js";

/** The wasm file's address, its bytes, or the compiled module. */
export type WasmSource = string | URL | Response | BufferSource | WebAssembly.Module;

/** How a wasm file beside this one is got. Node's entry replaces it. */
export const host = { read: (url: URL): WasmSource | Promise<WasmSource> => url };

let loading: Promise<void> | undefined;
let loaded = false;

/** Loads the module once. A failed load may be tried again. */
export function loadMain(source: () => WasmSource | Promise<WasmSource>): Promise<void> {
  const start = async (): Promise<void> => {
    await instantiate({ module_or_path: await source() });
    loaded = true;
  };
  loading ??= start().catch((cause: unknown) => {
    loading = undefined;
    throw refusal("", `the wasm module could not be loaded: ${String(cause)}`);
  });
  return loading;
}

/** Calls into wasm, and throws its refusals as `TilescopeError`. */
export function call<T>(action: () => T): T {
  if (!loaded) throw refusal("", "the wasm module is not loaded yet: await init() first");
  try {
    return action();
  } catch (error) {
    return rethrow(error);
  }
}

/** wasm's refusals are plain errors, since it does not know the class. */
export function rethrow(error: unknown): never {
  if (error instanceof Error && error.name === "TilescopeError" && "reason" in error) {
    const { message, path, kind, printed } = error as unknown as TilescopeError;
    throw new TilescopeError(message, path, kind, printed);
  }
  throw error;
}

/** A wasm object that may be freed twice, and that refuses use once it has been. */
export class Owned<Handle extends { free(): void }> {
  #handle: Handle | undefined;
  readonly #noun: string;

  constructor(handle: Handle, noun: string) {
    this.#handle = handle;
    this.#noun = noun;
  }

  use<T>(action: (handle: Handle) => T, path = ""): T {
    const handle = this.#handle;
    if (!handle) throw refusal(path, `this ${this.#noun} has been freed`);
    return call(() => action(handle));
  }

  free(release = (handle: Handle): void => handle.free()): void {
    if (this.#handle) release(this.#handle);
    this.#handle = undefined;
  }
}
