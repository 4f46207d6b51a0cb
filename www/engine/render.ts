// Answers a frame request, in the worker.

import { canBeBars } from "../layout/bars.js";
import { fit, fitPhotos } from "../layout/fit.js";
import { type Room } from "../layout/fitter.js";
import { lineupOfStep } from "../layout/lineup.js";
import { MOST_STEPS_OF_A_SMALL_GRAPH } from "../network/network.js";
import { BARELY_LEGIBLE } from "../layout/lettering.js";
import { leastType } from "../layout/text.js";
import { isKernel } from "../layout/window.js";
import { hasBackwardPass, isGradient, isInput, named, upstreamOf } from "../scene/overview.js";
import {
  type Listing,
  type Overview,
  type TensorInfo,
  clamp,
  isPhotoShape,
  sizeOf,
} from "../scene/scene.js";
import { type Selection, type View, hiddenParts, openPanel, panelsOn } from "../scene/view.js";
import { withWordLabels } from "../scene/words.js";
import type { Session, Survey } from "../wasm/page.js";
import { devicesOf } from "./devices.js";
import { exchangeReports } from "./exchange.js";
import { barsOf, focusOn } from "./focus.js";
import { offersLearning } from "./learning.js";
import { type FrameRequest, atIteration, isProblem } from "./protocol.js";
import { type BriefFrame, type SentFrame, windowsOf } from "../layout/frame.js";
import { emsIn, picturesOf, tilesOf, typeSizeOf, withoutChannels } from "./pictures.js";
import { type Refitted, refit } from "./refit.js";
import { noteSeeds, overviewOf, remembered, sessionFor, textFor, trainerFor } from "./sessions.js";
import { tensorOnTiles, traceOf } from "./tracing.js";
import { isIteration, trainingOf } from "./training.js";
import { offersUpdate } from "./update.js";

/** Of a run, it draws one iteration. */
export function renderMoment(request: FrameRequest): SentFrame {
  if (request.graph.code === undefined || !isIteration(request.graph.iteration))
    return render(request);
  const refitted = refit(atIteration(request, undefined), trainerFor);
  const fitted = { ...request, graph: { ...refitted.graph, iteration: request.graph.iteration } };
  const training = trainingOf(fitted);
  if (training) return { ...render(atIteration(fitted, training.shown), refitted), training };
  try {
    return render(fitted, refitted);
  } catch (error) {
    // An edit may leave a program with no loop, and so with no band to choose another iteration in.
    if (!isProblem(error) || error.path !== "iteration") throw error;
    const notices = [
      ...refitted.notices,
      `This program has no iteration ${fitted.graph.iteration}, so the whole of it is shown.`,
    ];
    return render(atIteration(fitted, undefined), { ...refitted, notices });
  }
}

export function render(request: FrameRequest, earlier?: Refitted): SentFrame {
  const refitted = refit(request);
  const { graph, setAside = earlier?.setAside ?? request.view.setAside } = refitted;
  const notices = [...(earlier?.notices ?? []), ...refitted.notices];
  const session = sessionFor({ ...request, graph });
  const [measured, listing] = [overviewOf(session), listingOf(session)];
  const seededSteps = graph.steps.map((step, i) =>
    step.op === "dropout" ? { ...step, seed: step.seed ?? measured.seeds[i] } : step,
  );
  const seeded = { ...request, graph: { ...graph, steps: seededSteps } };
  const steps = listing?.steps ?? seededSteps;
  noteSeeds(seeded);
  const view = { ...settle(request.view, measured), setAside };
  const { selection, colouring, colourLimit } = view;
  const tensors = colourLimit
    ? measured.tensors.map((info) => ({ ...info, scale: { ...info.scale, limit: colourLimit } }))
    : measured.tensors;
  const overview = { ...measured, tensors };

  const shown = {
    ...overview,
    // A whole chain would come and go as a run changes the widths of its numbers.
    isChain: overview.isChain && graph.iteration === undefined,
    tensors: hiddenParts(view).includes("backward")
      ? tensors.filter((info) => !isGradient(info))
      : tensors,
  };
  const lineup = lineupOfStep(shown, view.step);
  const ofStep = lineup.members.map(({ info }) => info);
  // A kernel, a bias or a tensor in another layout stands beside the photographs as it is.
  const isImage = (info: TensorInfo): boolean =>
    isPhotoShape(info.shape) && !isKernel(shown, view.step, info);
  const hasPhotos = ofStep.some(isImage);
  const isPhoto = view.picture && hasPhotos;
  const laid = isPhoto
    ? { ...shown, tensors: ofStep.map((info) => (isImage(info) ? withoutChannels(info) : info)) }
    : shown;
  const cell = selection && "tensor" in selection ? selection : undefined;
  const canHaveBars = !isPhoto && !view.showAll && colouring === "value";
  const focus = {
    ...focusOn(
      withWordLabels(view, graph.code, overview),
      laid,
      cell && traceOf(session, view, cell),
    ),
    bars: view.bars && canHaveBars ? barsOf(session, view) : undefined,
  };
  const stage = stageFor(request.room, (room) => {
    const { placed, ...rest } = (isPhoto ? fitPhotos : fit)(laid, view, room, focus);
    return {
      ...rest,
      pictures: picturesOf(session, placed, { view, overview, room, hasPhotos: isPhoto }),
    };
  });
  const { pictures } = stage;

  const onTiles = tensorOnTiles(overview, view);
  const inputs = pictures
    .filter(({ info }) => isInput(overview, info))
    .map(({ info }) => info.name);
  const upstream = upstreamOf(overview)?.name;
  const editable = [...new Set([view.input, ...inputs])]
    .filter((name) => !listing || listing.given.includes(name))
    .concat(upstream ?? [])
    .filter((name) => session.isEditable(name));
  // Writing numbers out is slow, so it is done only for those that a field shows.
  const hasField = (name: string): boolean =>
    name === upstream ? !!graph.upstream && !("kind" in graph.upstream) : name === view.input;
  const texts = editable.filter(hasField).map((name) => [name, textFor(seeded, name)] as const);
  const pass = { step: view.step, backward: view.backward };
  const isCovered = request.yieldsToMap && steps.length > MOST_STEPS_OF_A_SMALL_GRAPH;
  const isOnMesh = !!overview.mesh;
  const panels = request.panels.map((panel) =>
    panelsOn(isOnMesh).includes(panel) ? panel : openPanel(view, isOnMesh),
  );
  const wants = (panel: View["panel"]): boolean =>
    !isCovered && panels.includes(panel) && (panel === "tiles" || steps.length > 0);
  const reports = {
    tiles: wants("tiles") && !isOnMesh ? tilesOf(session, onTiles, view, pictures) : undefined,
    devices: wants("tiles") && isOnMesh ? devicesOf(session, overview, view, pictures) : undefined,
    memory: wants("memory") ? session.memory(pass) : undefined,
    lowering: wants("steps") ? session.steps(pass, view.action, colouring, colourLimit) : undefined,
    comparison: wants("compare") ? session.comparison(view.step) : undefined,
    dissenters:
      steps.length && !hiddenParts(view).includes("compare")
        ? remembered(session, ["dissenters", view.step], () => session.dissenters(view.step))
        : undefined,
  };
  return {
    ...reports,
    stamp: `${remembered(session, ["stamp"], Math.random)} ${colourLimit}`,
    ...(view.exchange && wants("tiles") && exchangeReports(session, overview, view)),
    offers: remembered(session, ["offers"], () => ({
      learning: offersLearning(session, seeded),
      update: offersUpdate(session, seeded),
      weights: session.weights(),
    })),
    steps,
    fitted: seeded.graph,
    listing: listing && { ...listing, code: graph.code ?? "" },
    view,
    notices,
    overview,
    editable,
    texts: new Map(texts),
    hasPhotos,
    hasShares:
      (canHaveBars && lineup.members.some(({ info }) => canBeBars(lineup, info))) ||
      pictures.some(({ grid }) => grid.bars),
    trace: selection && traceOf(session, view, selection, windowsOf(pictures)),
    stage,
  };
}

/** Numbers are known only once they are placed. If some are too wide, the cells are made to fit them. */
function stageFor(room: Room, draw: (room: Room) => SentFrame["stage"]): SentFrame["stage"] {
  const first = draw(room);
  const size = typeSizeOf(first.pictures);
  if (size >= leastType(first.textScale) - 0.05) return first;
  const numbered = first.pictures.flatMap(({ typeSize, cells }) => (typeSize && cells) || []);
  const second = draw({ ...room, ems: Math.max(...numbered.map(emsIn)) });
  const hasFewer = second.pictures.filter(({ typeSize }) => typeSize).length < numbered.length;
  return hasFewer && size >= BARELY_LEGIBLE ? first : second;
}

/** A network's lists are long, and only an edit changes them. */
export function withoutKnown(frame: SentFrame, known: string | undefined): SentFrame | BriefFrame {
  const { overview: _o, listing: _l, steps: _s, fitted: _f, ...brief } = frame;
  return frame.stamp === known ? brief : frame;
}

export const listingOf = (session: Session | Survey): (Listing & { run: number }) | undefined =>
  remembered(session, ["listing"], () => {
    const listing = session.listing();
    return listing && { ...listing, run: Math.random() };
  });

/** Drops or moves whatever points outside the scene. */
export function settle(view: View, overview: Overview): View {
  const step = clamp(view.step, 0, overview.steps.length - 1);
  const { mesh } = overview;
  const tiles = mesh ? sizeOf(mesh.axes.map(({ size }) => size)) : 2 ** 16;
  const exchange = view.exchange && !mesh;
  const exists = (selection: Selection): boolean => {
    if (!("tensor" in selection))
      return selection.tile < tiles && (exchange || selection.from === undefined);
    const shape = named(overview, selection.tensor)?.shape;
    return (
      shape?.length === selection.index.length &&
      shape.every((len, axis) => (selection.index[axis] ?? len) < len)
    );
  };
  const selection = view.selection && exists(view.selection) ? view.selection : undefined;
  const chosen = named(overview, view.input);
  const input = chosen && isInput(overview, chosen) ? view.input : "x";
  return {
    ...view,
    step,
    input,
    selection,
    exchange: exchange && overview.steps.length > 0,
    backward: view.backward && hasBackwardPass(overview, step),
  };
}
