// A lesson on paper. The worksheet stands outside the page's element, and shows only in print.

import { type TemplateResult, html, nothing, render } from "lit";
import { Client } from "../../engine/client.js";
import { ask } from "../../engine/engine.js";
import { askForFrame } from "../../engine/frames.js";
import { describe } from "../../engine/protocol.js";
import { type Export, compose } from "../../figure/export.js";
import { type Figure, type Look, drawn, readLook } from "../../figure/figure.js";
import { legend } from "../../figure/legend.js";
import { Lights } from "../../figure/lights.js";
import { type PaperSize, pieces } from "../../figure/pieces.js";
import { type Frame, hasCells, showsEveryStep, titleInExercise } from "../../layout/frame.js";
import { extents } from "../../layout/grid.js";
import { typeset } from "../../lessons/caption.js";
import { type Lesson, type Page, titleOf } from "../../lessons/lesson.js";
import { resultName } from "../../scene/graph.js";
import { labelOf } from "../../scene/operators.js";
import { named, withId } from "../../scene/overview.js";
import { type Step, range, shapeText, sizeOf } from "../../scene/scene.js";
import { type Panel, type View, isAnsweredInWords, openPanel, readView } from "../../scene/view.js";
import plotStyles from "../../styles/plots.css?inline";
import theme from "../../styles/theme.css?inline";
import styles from "../../styles/worksheet.css?inline";
import { plotFigures } from "../../views/plots.js";
import { runFigures, trainAsFarAs } from "./runs.js";

/** What A4 and Letter both hold under a caption, in pixels. */
const SHEET: PaperSize = { width: 680, height: 760 };
/** The room that a figure's margins take. */
const BORDER = 40;
/** What a small figure grows to. */
const HEIGHTS = { exercise: 440, other: 300, plot: 200 };
const PANEL_FIGURES: Record<Panel, Export> = {
  tiles: "tiles",
  memory: "memory",
  steps: "step",
  compare: "compare",
};

/** A page, and the client under which the worker keeps its run. */
interface Printing extends Page {
  client: Client;
}

/** Does the work for one item at a time, since a run may be large. */
async function inTurn<T>(
  pages: Page[],
  write: (page: Printing, i: number) => Promise<T>,
): Promise<T[]> {
  const written = [];
  for (const [i, page] of pages.entries()) {
    const client = new Client();
    written.push(await write({ ...page, client }, i).finally(() => client.release()));
  }
  return written;
}

async function frameOf(
  { scene, client }: Printing,
  isRevealed: boolean,
  changes: Partial<View> = {},
): Promise<Frame> {
  const view = readView(scene.view);
  const panel = view.ask ? undefined : openPanel(view);
  const request = {
    view: {
      ...view,
      showAll: true,
      zoom: 1,
      selection: view.ask ? undefined : view.selection,
      ...changes,
    },
    room: {
      width: SHEET.width - BORDER,
      height: HEIGHTS[view.ask && !isRevealed ? "exercise" : "other"],
      textScale: 1,
    },
    panels: panel ? [panel] : [],
    attempt: { draw: 0, checked: [], isRevealed },
  };
  const outcome = await askForFrame(() => ({ ...client.request(scene), ...request }));
  if (outcome?.problem) throw new Error(describe(outcome.problem));
  return outcome?.value as Frame;
}

const lightsOf = (frame: Frame): Lights => new Lights(frame.view.selection, frame.trace);

const partOf = (frame: Frame, part: Export, look: Look, tiles?: Figure): Figure =>
  compose({ ...frame, exercise: undefined }, [part], lightsOf(frame), look, { tiles });

const printed = (figure: Figure): TemplateResult => drawn(figure, "Figure");

const isWhole = ({ stage }: Frame): boolean =>
  stage.pictures.every(({ info, grid }) => sizeOf(extents(grid)) === sizeOf(info.shape));

/** The whole chain as one figure if that fits, else a piece at a time, else a step at a time. */
async function tensors(page: Printing, frame: Frame, look: Look): Promise<TemplateResult[]> {
  const { stage, view, steps, exercise } = frame;
  const hasEveryCell =
    isWhole(frame) && stage.pictures.every(({ cells, isBlank }) => cells || isBlank);
  if (!exercise && !showsEveryStep(frame)) {
    const frames = await Promise.all(
      range(steps.length).map((step) => frameOf(page, false, { step })),
    );
    return frames.map((one) => inPart(one, look));
  }
  const fits = stage.width <= SHEET.width - BORDER && stage.height <= SHEET.height;
  if (fits || !hasEveryCell) return [inPart(frame, look)];
  const title = (k: number): string => titleInExercise(frame, resultName(steps, k));
  const described = (step: Step, k: number): string => {
    const formula = frame.overview.steps[k]?.formula;
    return formula ? `${title(k)} is ${formula}` : labelOf(step);
  };
  const chain = steps.map(described).join(", then ");
  const shown = stage.pictures.filter(({ isBlank }) => !isBlank);
  return [
    html`${exercise || !chain ? nothing : html`<p>From ${withId(frame.overview, 0)?.title ?? "x"} to ${title(steps.length - 1)}: ${chain}.</p>`}`,
    ...stage.pictures.map(
      (picture) =>
        html`<div class="tensor">
          ${pieces(picture, SHEET, view.colouring, lightsOf(frame), look).map(printed)}
        </div>`,
    ),
    printed(legend(shown, frame, SHEET.width, look)),
  ];
}

/** The stage as it is, with a word if that leaves cells out. */
function inPart(frame: Frame, look: Look): TemplateResult {
  const remark = html`<p>
    There are too many cells for paper, so one slice of each tensor is shown.
  </p>`;
  return html`${printed(partOf(frame, "tensors", look))}${isWhole(frame) ? nothing : remark}`;
}

async function stageOf(page: Printing, look: Look): Promise<TemplateResult[]> {
  const frame = await frameOf(page, false, { showAll: false });
  return hasCells(frame) ? [printed(partOf(frame, "tensors", look))] : [];
}

/** What the page's box answers. */
async function triedOut({ client, scene }: Printing, { view, training }: Frame): Promise<unknown> {
  if (!view.tryOut || view.ask) return nothing;
  const { function: name, text = "" } = view.tryOut;
  const shown = { ...scene, iteration: training?.shown };
  const outcome = await ask((api) => api.tryOut(client.request(shown), name, text));
  return html`<pre>${text} → ${outcome?.value ?? outcome?.problem.reason}</pre>`;
}

async function outputOf({ listing, view }: Frame, look: Look): Promise<unknown> {
  if (!listing || view.hide.includes("output")) return nothing;
  const { printed: text, plots } = listing.output;
  const charts = plots.length > 0 && (await import("../../views/chart.js"));
  return html`${charts ? plotFigures(plots, { ...SHEET, height: HEIGHTS.plot }, look, charts.chart) : nothing}
  ${text ? html`<pre>${text}</pre>` : nothing}`;
}

async function section(page: Printing, i: number, look: Look): Promise<TemplateResult> {
  const { client, scene } = page;
  const soFar = readView(scene.view).ask ? undefined : await trainAsFarAs(client, scene);
  const frame = await frameOf(page, false);
  const { question, task } = frame.exercise ?? {};
  const hasTensors = hasCells(frame);
  const panel =
    question || soFar || !hasTensors ? undefined : openPanel(frame.view, !!frame.overview.mesh);
  const devices =
    frame.devices &&
    (await import("../../devices/figure.js")).devicesExport(frame, lightsOf(frame), look);
  // A page about a run has the one step that is on its stage, and not every step of the iteration.
  const figures = soFar
    ? [
        ...(await runFigures(client, scene, [soFar, frame], look)).map(printed),
        ...(await stageOf(page, look)),
      ]
    : hasTensors
      ? await tensors(page, frame, look)
      : [];
  return html`<section class=${figures.length > 1 ? "long" : ""}>
    <p class="caption" dir="auto"><b>${i + 1}. </b>${await typeset(page.caption)}</p>
    ${question ? html`<p>${question.setting.join(" ")} <b>${question.request}</b>${task && isAnsweredInWords(task) ? html`<span class="rule"></span>` : nothing}</p>` : nothing}
    ${!question && page.scene.code ? html`<pre>${page.scene.code}</pre>` : nothing}
    <div class="figures">
      ${figures}${panel ? printed(partOf(frame, PANEL_FIGURES[panel], look, devices)) : nothing}
    </div>
    ${frame.trace?.lines.map((line) => html`<p>${line}</p>`)} ${await triedOut(page, frame)}
    ${await outputOf(frame, look)}
  </section>`;
}

/** The answer, or else what the figures under it show. */
function keyInWords({ exercise, overview }: Frame): string {
  const { title, shape = [] } = named(overview, exercise?.question.tensor) ?? {};
  if (exercise?.task.ask === "shape") return `${title} has shape ${shapeText(shape)}.`;
  const what = exercise?.task.ask === "layout" ? "tile of each cell" : "cells";
  return exercise?.solution ?? `The ${what} of ${title}:`;
}

async function answer(page: Printing, i: number, look: Look): Promise<TemplateResult | undefined> {
  if (!readView(page.scene.view).ask) return undefined;
  const frame = await frameOf(page, true);
  const figures =
    frame.exercise && isAnsweredInWords(frame.exercise.task)
      ? []
      : await tensors(page, frame, look);
  return html`<section class=${figures.length > 1 ? "long" : ""}>
    <p><b>${i + 1}. </b>${keyInWords(frame)}</p>
    ${frame.exercise?.working?.map((line) => html`<p>${line}</p>`)}
    <div class="figures">${figures}</div>
  </section>`;
}

export async function printWorksheet(lesson: Lesson, withKey: boolean): Promise<void> {
  document.querySelector(".worksheet")?.remove();
  const sheet = Object.assign(document.createElement("div"), { className: "worksheet" });
  sheet.append(
    Object.assign(document.createElement("style"), { textContent: theme + styles + plotStyles }),
  );
  document.body.append(sheet);
  try {
    const look = readLook(sheet, 1);
    const pages = await inTurn(lesson.pages, (page, i) => section(page, i, look));
    const key = withKey
      ? (await inTurn(lesson.pages, (page, i) => answer(page, i, look))).filter(Boolean)
      : [];
    render(
      html`<header>
          <h1 dir="auto">${titleOf(lesson)}</h1>
          <p>Name <span class="rule"></span></p>
        </header>
        ${pages}${
          key.length
            ? html`<h2>Key</h2>
                ${key}`
            : nothing
        }`,
      sheet,
    );
  } catch (error) {
    sheet.remove();
    throw error;
  }
  // Phones report the end of printing before they have begun, so the next touch clears it away.
  addEventListener("pointerdown", () => sheet.remove(), { once: true, capture: true });
  print();
}
