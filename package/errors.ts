import type { ErrorKind } from "./wasm/tilescope.js";

/** Every refusal. Its message names the argument, the value and the limit. */
export class TilescopeError extends Error {
  override readonly name = "TilescopeError";
  /** Where the cause lies, such as `steps[0].pads[1]`. Empty when it is the whole argument. */
  readonly path: string;

  /** `unsupported` is refused by the scene's rules alone, and `unmodelled` is not known under them. */
  readonly kind: ErrorKind;

  /** What a scene's code printed before it stopped. */
  readonly printed: string;

  constructor(message: string, path = "", kind: ErrorKind = "invalid", printed = "") {
    super(message);
    this.printed = printed;
    this.kind = kind;
    this.path = path;
  }
}

export function refusal(path: string, reason: string, kind?: ErrorKind): TilescopeError {
  // The page's worker knows refusals by their `reason`, as wasm throws them.
  const error = new TilescopeError(path ? `${path}: ${reason}` : reason, path, kind);
  return Object.defineProperty(error, "reason", { value: reason });
}
