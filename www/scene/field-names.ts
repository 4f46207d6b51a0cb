// What the page calls the field at a path such as `steps[1].pads[0]`.

import { operatorOf } from "./operators.js";
import type { Scene } from "./scene.js";
import { givenTitle } from "./titles.js";

const WORDS: Record<string, string> = {
  dtype: "type",
  data: "numbers",
  inPlace: "in place",
  minElements: "minimum",
  bytesPerTile: "tile bytes",
  index: "cell",
  kind: "",
};
/** Options with an entry for each axis. */
const OF_AXIS: Record<string, string> = {
  pads: "",
  starts: "start",
  ends: "end",
  steps: "step",
  strides: "stride",
};
const PARTS: Record<string, string> = {
  upstream: "Upstream gradient",
  target: "Machine",
  mesh: "Mesh",
  rules: "Rules",
  opset: "Opset",
};

function optionName({ steps }: Scene, at: number, [key = "", entry, side]: string[]): string {
  const step = steps[at];
  const operator = step && operatorOf(step);
  const title = steps.length > 1 || !operator ? `Step ${at + 1}` : operator.title;
  if (key === "inputs" && entry)
    return `${title}, ${operator?.operands[Number(entry)] ?? `input ${Number(entry) + 1}`}`;
  const parts =
    entry && Object.hasOwn(OF_AXIS, key)
      ? [`axis ${entry}`, OF_AXIS[key], side && ["before", "after"][Number(side)]]
      : [operator?.fields.find((field) => field.key === key)?.label ?? WORDS[key] ?? key];
  return [title, parts.filter(Boolean).join(" ")].filter(Boolean).join(", ");
}

export function fieldName(scene: Scene, path: string): string {
  const [part = "", ...keys] = path.split(/[.[\]]+/).filter(Boolean);
  if (part === "steps" && keys.length > 0) return optionName(scene, Number(keys[0]), keys.slice(1));
  if (part === "placement" && keys[0]) return `Placement of ${givenTitle(scene, keys[0])}`;
  const input = part === "input" ? "x" : part === "tensors" ? keys.shift() : undefined;
  const title = input ? `Input ${givenTitle(scene, input)}` : (PARTS[part] ?? part);
  const words = keys.filter((key) => !/^\d+$/.test(key)).map((key) => WORDS[key] ?? key);
  return [title, words.filter(Boolean).join(" ")].filter(Boolean).join(", ");
}
