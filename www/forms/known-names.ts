// What a dotted name in the code stands for, and what the interpreter knows under it.

import { ask } from "../engine/engine.js";
import type { KnownCall } from "../scene/scene.js";

const members = new Map<string, KnownCall[]>();
let usual: [string, string][] | undefined;

/** The members of a module or a class. Any other path has none. */
export async function membersAt(path: string): Promise<KnownCall[]> {
  if (!members.has(path)) {
    const outcome = await ask((api) => api.knownCalls(path));
    if (outcome && outcome.problem?.kind !== "failed") members.set(path, outcome.value ?? []);
  }
  return members.get(path) ?? [];
}

/** The names that the imports in some code give, each with its path. */
function importsIn(code: string): [string, string][] {
  const statements = code.matchAll(
    /(?:^|;)[ \t>]*(?:from +([\w.]+) +)?import +(\([^)]*\)|[^#;\n]*)/gm,
  );
  return [...statements].flatMap(([, from, list = ""]) =>
    [...list.matchAll(/([\w.]+)(?: +as +(\w+))?/g)].map(
      ([, name = "", alias]): [string, string] => {
        const [first = ""] = name.split(".");
        return from ? [alias ?? name, `${from}.${name}`] : alias ? [alias, name] : [first, first];
      },
    ),
  );
}

export class KnownNames {
  /** By a name, or by a tensor's path such as `model.weight`, the path of its module, call or class. */
  readonly #paths: Map<string, string>;
  readonly #tensors: Set<string>;

  /** `classes` has those of the tensors that the code held when it last ran. */
  static async of(code: string, classes: [string, string][]): Promise<KnownNames> {
    usual ??= (await ask((api) => api.usualNames()))?.value;
    const isAssigned = (name: string): boolean =>
      RegExp(`^\\s*(?:${name} *=[^=]|(?:def|class|for) +${name}\\b)`, "m").test(code);
    const free = (usual ?? []).filter(([name]) => !isAssigned(name));
    return new KnownNames([...free, ...importsIn(code)], classes);
  }

  private constructor(imported: [string, string][], classes: [string, string][]) {
    this.#paths = new Map([...imported, ...classes]);
    this.#tensors = new Set(classes.map(([name]) => name));
  }

  /** The imported names, each with its path. */
  get imported(): [string, string][] {
    return [...this.#paths].filter(([name]) => !this.#tensors.has(name));
  }

  /** What may follow a name and a dot. */
  async membersOf(name: string): Promise<KnownCall[]> {
    const path = this.#pathOf(name);
    return path ? membersAt(path) : [];
  }

  async signatureOf(name: string): Promise<string | undefined> {
    const dot = name.lastIndexOf(".");
    const path = dot < 0 ? (this.#paths.get(name) ?? `builtins.${name}`) : name;
    const at = path.lastIndexOf(".");
    if (at < 0 || this.#tensors.has(name)) return undefined;
    const [owner, last] = [path.slice(0, at), path.slice(at + 1)];
    const known = await (dot < 0 ? membersAt(owner) : this.membersOf(owner));
    return known.find((call) => call.name === last)?.signature ?? undefined;
  }

  #pathOf(name: string): string | undefined {
    const [first = "", ...rest] = name.split(".");
    const start = this.#tensors.has(first) ? undefined : this.#paths.get(first);
    return this.#paths.get(name) ?? (start && [start, ...rest].join("."));
  }
}
