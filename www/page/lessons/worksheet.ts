// A lesson on paper. The worksheet stands outside the page's element, and shows only in print.

import { type TemplateResult, html, nothing, render } from "lit";
import { Client } from "../../engine/client.js";
import { ask } from "../../engine/engine.js";
import { type Frame, describe } from "../../engine/frame.js";
import { type Export, compose } from "../../figure/export.js";
import { type Look, drawn, readLook } from "../../figure/figure.js";
import { Lights } from "../../figure/lights.js";
import { type Lesson, type Page, titleOf } from "../../lessons/lesson.js";
import { type Panel, openPanel, readView } from "../../scene/view.js";
import theme from "../../styles/theme.css?inline";
import styles from "../../styles/worksheet.css?inline";

/** What A4 and Letter both hold, in pixels. */
const WIDTH = 680;
const HEIGHTS = { exercise: 440, other: 300 };
const PANEL_FIGURES: Record<Panel, Export> = {
  tiles: "tiles",
  memory: "memory",
  steps: "step",
  compare: "compare",
};

async function frameOf({ scene }: Page, isRevealed: boolean): Promise<Frame> {
  const [client, view] = [new Client(), readView(scene.view)];
  const panel = view.ask ? undefined : openPanel(view);
  const request = {
    view: { ...view, selection: view.ask ? undefined : view.selection },
    room: {
      width: panel ? WIDTH * 0.7 : WIDTH,
      height: HEIGHTS[view.ask && !isRevealed ? "exercise" : "other"],
      type: 1,
    },
    panels: panel ? [panel] : [],
    attempt: { draw: 0, checked: [], isRevealed },
  };
  const outcome = await ask((api) => api.render({ ...client.subject(scene), ...request }));
  client.release();
  if (outcome?.problem) throw new Error(describe(outcome.problem));
  return outcome?.value as Frame;
}

function figure(frame: Frame, look: Look): TemplateResult {
  const panel = openPanel(frame.view);
  const parts: Export[] = ["tensors", "arithmetic", ...(panel ? [PANEL_FIGURES[panel]] : [])];
  return drawn(
    compose(
      { ...frame, exercise: undefined },
      parts,
      new Lights(frame.view.selection, frame.trace),
      look,
    ),
    "Tensors",
    "img",
  );
}

async function section(page: Page, i: number, look: Look): Promise<TemplateResult> {
  const frame = await frameOf(page, false);
  const { question, task } = frame.exercise ?? {};
  return html`<section>
    <p class="caption" dir="auto"><b>${i + 1}. </b>${page.caption}</p>
    ${question ? html`<p>${question.setting.join(" ")} <b>${question.request}</b>${task?.ask === "shape" ? html`<span class="rule"></span>` : nothing}</p>` : nothing}
    ${figure(frame, look)}
  </section>`;
}

async function answer(page: Page, i: number, look: Look): Promise<TemplateResult | undefined> {
  if (!readView(page.scene.view).ask) return undefined;
  const frame = await frameOf(page, true);
  const asked = frame.overview.tensors.find(({ name }) => name === frame.exercise?.question.tensor);
  const isShape = frame.exercise?.task.ask === "shape";
  return html`<section>
    <p><b>${i + 1}. </b>${asked?.name} is ${asked?.caption}.</p>
    ${isShape ? nothing : figure(frame, look)}
  </section>`;
}

export async function printWorksheet(lesson: Lesson, withKey: boolean): Promise<void> {
  document.querySelector(".worksheet")?.remove();
  const sheet = Object.assign(document.createElement("div"), { className: "worksheet" });
  sheet.append(Object.assign(document.createElement("style"), { textContent: theme + styles }));
  document.body.append(sheet);
  try {
    const look = readLook(sheet, 1);
    const pages = await Promise.all(lesson.pages.map((page, i) => section(page, i, look)));
    const key = withKey
      ? (await Promise.all(lesson.pages.map((page, i) => answer(page, i, look)))).filter(Boolean)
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
