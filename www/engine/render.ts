// Answers a frame request, in the worker.

import { fit, fitPhotos, tensorsOfStep } from "../figure/fit.js";
import { type Overview, type TensorInfo, clamp, isPhotoShape } from "../scene/scene.js";
import { type Selection, type View, hiddenParts, selectedTensor } from "../scene/view.js";
import { focusOn } from "./focus.js";
import type { Frame, FrameRequest } from "./frame.js";
import { picturesOf, windowOf, withoutChannels } from "./pictures.js";
import { refit } from "./refit.js";
import { inputTextFor, noteSeeds, sessionFor } from "./sessions.js";

export function render(request: FrameRequest): Frame {
  const { chain: fitted, notices, setAside = request.view.setAside } = refit(request);
  const session = sessionFor({ ...request, chain: fitted });
  const overview = session.overview();
  const steps = fitted.steps.map((step, i) =>
    step.op === "dropout" ? { ...step, seed: step.seed ?? overview.seeds[i] } : step,
  );
  noteSeeds({ ...request, chain: { ...fitted, steps } });
  const view = { ...settle(request.view, overview, steps.length), setAside };
  const tensors = overview.tensors.map((info) => ({
    ...info,
    scale: { ...info.scale, limit: view.colourLimit ?? info.scale.limit },
  }));
  const { selection, colouring, colourLimit } = view;
  const cell = selection && "tensor" in selection ? selection : undefined;
  const trace = cell && session.trace(cell);

  const named = (name: string | undefined): TensorInfo | undefined =>
    tensors.find((info) => info.name === name);
  const shown = tensors.filter(
    ({ subject }) =>
      !view.hide.includes("backward") || subject.role === "value" || subject.role === "mask",
  );
  const ofStep = tensorsOfStep(shown, view.step);
  const hasPhotos = ofStep.every(({ shape }) => isPhotoShape(shape));
  const isPhoto = view.picture && hasPhotos;
  const laid = isPhoto ? ofStep.map(withoutChannels) : shown;
  const focus = focusOn(
    view,
    trace,
    laid.find(({ name }) => name === cell?.tensor),
  );
  const { placed, ...stage } = (isPhoto ? fitPhotos : fit)(laid, view, request.room, focus);
  const pictures = picturesOf(session, placed, { view, overview, isPhoto });

  const onTiles = (named(view.tilesOf) ??
    named(selectedTensor(selection)) ??
    tensors[0]) as TensorInfo;
  const pass = { step: view.step, backward: view.backward };
  const wants = (panel: View["panel"]): boolean =>
    request.panels.includes(panel) && (panel === "tiles" || steps.length > 0);
  const reports = {
    tiles: wants("tiles") ? session.tiles(windowOf(onTiles, view)) : undefined,
    memory: wants("memory") ? session.memory(pass) : undefined,
    lowering: wants("steps") ? session.steps(pass, view.action, colouring, colourLimit) : undefined,
    comparison: wants("compare") ? session.comparison(view.step) : undefined,
    dissenters:
      steps.length && !hiddenParts(view).includes("compare")
        ? session.dissenters(view.step)
        : undefined,
    inputText: inputTextFor(request),
    upstreamText: session.text(steps.length ? "dy" : "dx"),
  };
  return {
    ...reports,
    chain: { ...fitted, steps },
    steps,
    view,
    notices,
    overview: { ...overview, tensors },
    hasPhotos,
    trace,
    stage: { ...stage, pictures },
  };
}

/** Drops or moves whatever points outside the scene. */
export function settle(view: View, overview: Overview, steps: number): View {
  const step = clamp(view.step, 0, steps - 1);
  const exists = (selection: Selection): boolean => {
    if (!("tensor" in selection)) return selection.tile < 2 ** 16;
    const shape = overview.tensors.find(({ name }) => name === selection.tensor)?.shape;
    return (
      shape?.length === selection.index.length &&
      shape.every((len, axis) => (selection.index[axis] ?? len) < len)
    );
  };
  const selection = view.selection && exists(view.selection) ? view.selection : undefined;
  const hasBackward = overview.tensors.some(
    ({ subject: { role, level } }) =>
      (role === "gradient" && level === step) || (role === "parameters" && level === step + 1),
  );
  return { ...view, step, selection, backward: view.backward && hasBackward };
}
