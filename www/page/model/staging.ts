// Puts a model, or one of its modules, nodes or values, on the stage as a scene.

import type { ModelPart } from "../../engine/models.js";
import { MOST_STEPS_OF_A_SMALL_GRAPH } from "../../network/network.js";
import { withScene, withView } from "../../scene/edits.js";
import { type Scene, sizeOf } from "../../scene/scene.js";
import { withGeneratedCells, withShapes } from "./inputs.js";
import type { LoadedModel, ModelHost } from "./loaded.js";

/** Its inputs get the cells that a run would give them, since a random mask would hide every token. */
export async function stageWhole(host: ModelHost, model: LoadedModel): Promise<void> {
  const { inputs } = model.report;
  const feeds = model.results
    ? undefined
    : withGeneratedCells(withShapes(model.feeds, inputs), inputs);
  if (feeds && !(await model.use(feeds))) return;
  const isOpen = await stagePart(host, model, model.name, { module: undefined });
  if (isOpen && feeds && model.generated.length > 0)
    host.store.notify(
      `The cells of ${model.generated.join(", ")} are generated. Give your own under Model.`,
    );
}

/** Returns whether it could be opened. `name` is what messages call the part. */
export async function stagePart(
  host: ModelHost,
  model: LoadedModel,
  name: string,
  part: ModelPart,
): Promise<boolean> {
  const [{ store, observed, reading }, against] = [host, model.results?.against];
  const opened = await reading.ask(name, (api, progress) =>
    api.openInModel(model.informed, part, { hasRun: !!model.results, against }, progress),
  );
  if (!opened) return false;
  const scene = opened.scene as Scene;
  const isToy = sizeOf(scene.input?.shape.map(Number) ?? []) < 1024;
  const view = opened.observed.size > 0 ? ({ panel: "compare", compare: "observed" } as const) : {};
  const firstProduct = Math.max(
    0,
    scene.steps.findIndex(({ op }) => op === "matmul" || op === "conv"),
  );
  host.player.leave();
  store.edit((current) => {
    const target = current.target ?? (isToy ? undefined : "mk2");
    return withView(withScene({ ...current, target }, scene), {
      ...view,
      step: Math.max(0, scene.steps.length - 1),
      ...("module" in part &&
        scene.steps.length > MOST_STEPS_OF_A_SMALL_GRAPH && { aside: "map", step: firstProduct }),
    });
  });
  const title = against?.reference.source.file.name ?? "ONNX Runtime";
  const [node, tensor] = [
    model.firstDiverging,
    opened.names.get(model.firstDiverging?.outputs[0]?.name ?? ""),
  ];
  const diverging =
    node && tensor
      ? { tensor, sentence: `The first to diverge from ${title} is ${node.name}.` }
      : undefined;
  observed.hold(title, opened.observed, opened.theirInputs, diverging);
  if (opened.generated.length > 0)
    store.notify(
      `${name} has no real values for ${opened.generated.join(", ")} until the model has run, so these are random.`,
    );
  host.close();
  return true;
}
