/** Every refusal. Its message names the argument, the value and the limit. */
export class TilescopeError extends Error {
  override readonly name = "TilescopeError";
  /** Where the cause lies, such as `steps[0].pads[1]`. Empty when it is the whole argument. */
  readonly path: string;

  constructor(message: string, path = "") {
    super(message);
    this.path = path;
  }
}

export function refusal(path: string, reason: string): TilescopeError {
  // The page's worker knows refusals by their `reason`, as wasm throws them.
  const error = new TilescopeError(path ? `${path}: ${reason}` : reason, path);
  return Object.defineProperty(error, "reason", { value: reason });
}
