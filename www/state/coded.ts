// Keeps a scene of code in line with the steps that its text became.

import type { Frame } from "../layout/frame.js";
import { withMentionsRenamed } from "../scene/graph.js";
import { type Scene, type Step, same } from "../scene/scene.js";

/** With what its code became. The step that a form is changing stays as it was typed. */
export function listed(
  scene: Scene,
  { listing, survey }: Frame,
  changing: number | undefined,
): Scene {
  // With shapes alone, a step has no form.
  const steps = (survey ? listing && [] : listing?.steps)?.map((step, k) =>
    k === changing && scene.steps[k]?.op === step.op
      ? { ...scene.steps[k], inputs: step.inputs, name: step.name }
      : step,
  );
  return steps ? { ...scene, steps, inputs: listing?.inputs } : scene;
}

/** Where step `at` went, if its rewritten call has put further steps before it. */
export function movedTo(scene: Scene, steps: Step[], at: number): number | undefined {
  const found = steps.findIndex(({ op }, k) => k >= at && op === scene.steps[at]?.op);
  return found > at ? found : undefined;
}

type Became = Pick<Scene, "steps" | "inputs">;

const namesIn = ({ steps, inputs = [] }: Became): (string | undefined)[] => [
  ...inputs,
  ...steps.map(({ name }) => name),
];

const outlineOf = ({ steps, inputs }: Became): unknown => [
  inputs?.length,
  steps.map(({ op }) => op),
];

/** Where an edit of the code has only given a variable another name, its labels and placements follow. */
export function withVariablesFollowed(scene: Scene, before: Became, after: Became): Scene {
  const [old, now] = [namesIn(before), namesIn(after)];
  if (same(old, now) || !same(outlineOf(before), outlineOf(after))) return scene;
  const { view, placement } = withMentionsRenamed({ ...scene, ...before }, (name) =>
    now.includes(name) ? name : (now[old.indexOf(name)] ?? name),
  );
  return { ...scene, view, placement };
}

const linesOf = (code: string): string[] =>
  code
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !/^(import|from) /.test(line));

/** Text that is pasted over a program and keeps most of its lines is only a new version of it. */
export function isAnotherProgram(before: string, after: string): boolean {
  const [old, now] = [linesOf(before), new Set(linesOf(after))];
  return 2 * old.filter((line) => now.has(line)).length <= old.length;
}

const endsInSoftmax = (steps: readonly Step[]): boolean => steps.at(-1)?.op === "softmax";

/** As with forms, cross-entropy goes when its softmax does. */
export const losesCrossEntropy = (
  { upstream }: Scene,
  before: readonly Step[],
  after: Step[],
): boolean =>
  Object(upstream).kind === "cross_entropy" && endsInSoftmax(before) && !endsInSoftmax(after);
