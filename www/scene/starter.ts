// A model's file only defines it. These are the lines that it lacks, guessed from its text.
// They go into the editor, where a wrong guess fails at its own line.

import type { Listing } from "./scene.js";

export interface Starter {
  /** The class or function that nothing calls. */
  name: string;
  isBuilt: boolean;
  /** Only for a PyTorch module. */
  lines?: string;
  /** The arguments in them that have no value yet. */
  wanted: string[];
}

const MODULE = /^class (\w+)\((?:\w+\.)*(?:Module|Sequential)\):/gm;
const DEFINITION = /^(?:class|def) (\w+)/gm;
const FIRST_LAYER = /\bnn\.(Embedding|Linear|Conv([123])d)\(\s*(?:\w+ *= *)?(\w+)/;

const lastOf = (code: string, pattern: RegExp): RegExpExecArray | undefined =>
  [...code.matchAll(pattern)].at(-1);

/** By name, the default of each of a class's arguments. */
function argumentsOf(body: string): Map<string, string | undefined> {
  const list = /def __init__\(([^]*?)\)(?: *-> *None)?:/.exec(body)?.[1] ?? "";
  const items = list.replaceAll(/#.*|\[[^]*?]|\([^]*?\)/g, "").split(",");
  return new Map(
    items.slice(1).flatMap((item) => {
      const [, name, value] = /^\s*(\w+)[^=]*(?:=(.*))?/.exec(item) ?? [];
      return name ? [[name, value?.trim()]] : [];
    }),
  );
}

function inputFor(body: string, code: string): string {
  const [, layer, axes, first = ""] = FIRST_LAYER.exec(body) ?? FIRST_LAYER.exec(code) ?? [];
  const size = Number(argumentsOf(body).get(first) ?? first);
  if (layer === "Embedding") return `torch.randint(${size || 4}, (1, 6))`;
  if (axes) return `torch.randn(1, ${size || 3}${", 32".repeat(Number(axes))})`;
  return `torch.randn(2, ${size || 8})`;
}

/** None if the code does run something of its own. */
export function starterFor(code: string, listing: Listing): Starter | undefined {
  if (listing.occasions.some(({ kind }) => kind === "layer")) return undefined;
  // A file builds up to its model, so that comes last.
  const module = lastOf(code, MODULE);
  if (!module) {
    const name = lastOf(code, DEFINITION)?.[1];
    const isIdle = name && !listing.hasTensors && !listing.output.printed;
    return isIdle && listing.output.plots.length === 0
      ? { name, isBuilt: false, wanted: [] }
      : undefined;
  }
  const [name, body] = [module[1] as string, code.slice(module.index)];
  const built = RegExp(String.raw`^(\w+) *= *${name}\(`, "m").exec(body)?.[1];
  // Its forward pass may be called by name.
  if (listing.occasions.some((occasion) => occasion.name.endsWith("forward"))) return undefined;
  const wanted = [...argumentsOf(body)].flatMap(([own, value]) =>
    built || value !== undefined ? [] : [own],
  );
  const lines = [
    ...(built ? [] : ["torch.manual_seed(0)", `model = ${name}(${wanted.join(", ")})`]),
    "# A guess at its input",
    `x = ${inputFor(body, code)}`,
    `y = ${built ?? "model"}(x)`,
  ];
  return { name, isBuilt: !!built, lines: lines.join("\n"), wanted };
}
