// Changes to a scene's chain.

import { OPERATORS, ROOMY_CELLS } from "./operators.js";
import { type OpName, type Scene, type Step, type TensorSpec, same, sizeOf } from "./scene.js";
import { type View, preferences, readView, writeView } from "./view.js";

export function withView(scene: Scene, changes: Partial<View>): Scene {
  return { ...scene, view: writeView(scene.view, changes) };
}

/** A new chain, with `current` as the step on show. */
export function withSteps(scene: Scene, steps: readonly Step[], current: number): Scene {
  const [before, after] = [scene.steps, steps].map((chain) => chain.at(-1)?.op === "softmax");
  let { upstream } = scene;
  const pick = upstream ? ("kind" in upstream ? upstream.kind : "typed") : "ones";
  // Ones give a softmax a gradient of zero, and cross-entropy suits nothing else.
  if (after && !before && (pick === "ones" || pick === "count"))
    upstream = { kind: "cross_entropy", label: 0 };
  if (before && !after && pick === "cross_entropy") upstream = undefined;
  return withView(
    { ...scene, steps, upstream },
    { step: Math.max(0, current), action: 0, sliders: [] },
  );
}

/** An untouched example gives way to the operator's own. Anyone's own data and chain are kept. */
export function withOperator(scene: Scene, op: OpName, current: number, shape: number[]): Scene {
  const isExample = Object.values(OPERATORS).some(({ example }) =>
    same(example.input, scene.input),
  );
  const hasTypedUpstream = scene.upstream && !("kind" in scene.upstream);
  if (isExample && scene.steps.length <= 1 && !hasTypedUpstream) {
    const { target, rules } = scene;
    return withView(
      { version: 1, ...OPERATORS[op].example, target, rules },
      preferences(readView(scene.view)),
    );
  }
  return withSteps(scene, scene.steps.toSpliced(current, 1, OPERATORS[op].start(shape)), current);
}

export function withStepMoved(scene: Scene, from: number, to: number): Scene {
  return withSteps(
    scene,
    scene.steps.toSpliced(from, 1).toSpliced(to, 0, ...scene.steps.slice(from, from + 1)),
    to,
  );
}

/** The same chain on another input. */
export function withInput(scene: Scene, input: TensorSpec): Scene {
  return withView({ ...scene, input }, { axisNames: [], sliders: [], zoom: 1, picture: false });
}

/** A picture opens under steps sized to show on it, and as floats if there is room for its gradient. */
export function withPhoto(scene: Scene, pixels: TensorSpec): Scene {
  const dtype = sizeOf(pixels.shape.map(Number)) <= ROOMY_CELLS ? "float32" : pixels.dtype;
  const opened = withView(withInput(scene, { ...pixels, dtype }), {
    axisNames: ["H", "W", "C"],
    picture: true,
  });
  const [only, ...others] = scene.steps;
  if (!only || others.length > 0 || readView(scene.view).picture) return opened;
  const step = OPERATORS[only.op].start(pixels.shape.map(Number));
  const kept = only.op === "pad" ? { mode: only.mode } : {};
  return { ...opened, steps: [{ ...step, ...kept } as Step] };
}

/** Another scene, on the same machine and looked at in the same way. */
export function withScene({ target, view }: Scene, other: Scene): Scene {
  const upstream =
    other.steps.at(-1)?.op === "softmax"
      ? ({ kind: "cross_entropy", label: 0 } as const)
      : undefined;
  return withView({ upstream, ...other, target }, preferences(readView(view)));
}
