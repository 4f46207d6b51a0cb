// Figures as files for slides.

import { render, svg } from "lit";
import type { Frame, Picture } from "../layout/frame.js";
import { comparisonFigure } from "./excerpt.js";
import { type Figure, type Look, drawn, flow, padded, paragraphs, stack } from "./figure.js";
import { intermediateFigure } from "./intermediate.js";
import type { Lights } from "./lights.js";
import { memoryFigure, memorySummary, stridesSummary } from "./memory.js";
import { paletteFor } from "../layout/palette.js";
import { stageFigure } from "./stage.js";
import { counted } from "../layout/text.js";
import { exchangeFigure } from "./exchange.js";
import { tileSummary, tilesFigure } from "./tiles.js";

export const EXPORTS = {
  curves: "Curves",
  learning: "Learning",
  update: "Update",
  map: "Map",
  depth: "Depth",
  tensors: "Tensors",
  arithmetic: "Arithmetic",
  tiles: "Tiles",
  memory: "Memory",
  step: "Lowering step",
  compare: "Frameworks",
} as const;
export type Export = keyof typeof EXPORTS;

/** The figures that their own views draw. */
export const WHOLES = ["curves", "learning", "update", "map", "depth"] as const;

const PANEL_WIDTH = 340;
const PNG_SCALE = 3;
/** Browsers refuse larger canvases. */
const MAX_PNG_SIDE = 8192;

/** The chosen panels side by side, with the arithmetic under them. On a mesh, `wholes` has the tiles too. */
export function compose(
  frame: Frame,
  chosen: Export[],
  lights: Lights,
  look: Look,
  wholes: Partial<Record<Export, Figure>> = {},
): Figure {
  const { view, tiles, memory, lowering, stage, overview, exercise } = frame;
  const width = PANEL_WIDTH * look.textScale;
  const text = (lines: string[], size: number, bold = false, room = width): Figure =>
    paragraphs(lines, room, { size: size * look.textScale, fill: look.ink, bold });
  const panel = (title: string, figure: Figure, ...notes: string[]): Figure =>
    stack([text([title], 15, true), figure, text(notes, 12)], 6);
  const info = (name: string) => overview.tensors.find((tensor) => tensor.name === name);

  const panels = WHOLES.flatMap((part) => (chosen.includes(part) && wholes[part]) || []);
  if (chosen.includes("tensors"))
    panels.push(stageFigure(withPortableImages(frame), lights, Math.max(stage.width, 420), look));
  const onTiles = tiles && info(tiles.tensor);
  if (chosen.includes("tiles") && wholes.tiles) {
    panels.push(wholes.tiles);
  } else if (chosen.includes("tiles") && frame.exchange) {
    const figure = exchangeFigure(frame.exchange, lights, 360 * look.textScale, look);
    panels.push(panel("Exchange", figure, frame.exchange.summary));
  } else if (chosen.includes("tiles") && onTiles) {
    const figure = tilesFigure(
      tiles,
      paletteFor(view.colouring, onTiles.scale),
      lights,
      width,
      look,
    );
    panels.push(panel(`Tiles of ${tiles.title}`, figure, tileSummary(tiles), tiles.warning ?? ""));
  }
  if (chosen.includes("memory") && memory) {
    panels.push(
      panel(
        "Memory",
        memoryFigure(memory, info(memory.tensor)?.shape ?? [], lights, width, look),
        memorySummary(memory),
        stridesSummary(memory) ?? "",
      ),
    );
  }
  const action = lowering?.shown && lowering.actions[lowering.shown.action];
  if (chosen.includes("step") && lowering?.shown && action) {
    const figure = intermediateFigure(
      lowering.shown,
      view.colouring,
      lights,
      { width, height: 400, cellSize: view.cellSize },
      look,
    );
    const cost = `A ${action.kind === "compute" ? "computation" : action.kind}; ${counted(action.bytesMoved, "byte")} between tiles.`;
    panels.push(panel(`${lowering.shown.action + 1}. ${action.title}`, figure, cost, action.note));
  }
  if (chosen.includes("compare") && frame.comparison)
    panels.push(panel("Frameworks", comparisonFigure(frame.comparison, width, look)));
  const row = flow(panels, Infinity, [28, 0]);
  const lines = chosen.includes("arithmetic") ? (lights.trace?.lines ?? []) : [];
  const asked = exercise ? [...exercise.question.setting, exercise.question.request] : [];
  const prose = (said: string[]): Figure[] =>
    said.length ? [text(said, 15, false, Math.max(row.width, 480))] : [];
  const whole = padded(stack([...prose(asked), row, ...prose(lines)], 10), 14);
  return {
    ...whole,
    body: svg`<rect width="100%" height="100%" fill=${look.paper} />${whole.body}`,
  };
}

/** Not every SVG program reads the bitmaps that the page uses. */
export const withPortableImages = (frame: Frame): Frame => ({
  ...frame,
  stage: { ...frame.stage, pictures: frame.stage.pictures.map(withPngImage) },
});

export function withPngImage<T extends Pick<Picture, "pixels" | "image">>(picture: T): T {
  if (!picture.pixels) return picture;
  const { width, height } = picture.pixels;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(picture.pixels, 0, 0);
  return { ...picture, image: canvas.toDataURL() };
}

export function toSvg(figure: Figure): string {
  const holder = document.createElement("div");
  render(drawn(figure, "Tilescope figure"), holder);
  const root = holder.querySelector("svg") as SVGElement;
  // A clear fill is there to be pointed at. In a drawing program it would only be in the way.
  for (const clear of root.querySelectorAll('[fill-opacity="0"]')) {
    clear.removeAttribute("fill-opacity");
    clear.setAttribute("fill", "none");
    if (!clear.hasAttribute("stroke")) clear.remove();
  }
  for (const element of root.querySelectorAll("*")) {
    const forThePage = element
      .getAttributeNames()
      .filter((name) => /^(data-|aria-|role$|pointer-events$)/.test(name));
    for (const name of forThePage) element.removeAttribute(name);
  }
  const markup = new XMLSerializer().serializeToString(root);
  // Lit's markers are comments, and XML has no way to write most control characters.
  return markup.replaceAll(/<!--.*?-->/g, "").replaceAll(/[\s\p{Cc}\p{Cs}\ufffe\uffff]+/gu, " ");
}

export const toDataUrl = (figure: Figure): string =>
  `data:image/svg+xml,${encodeURIComponent(toSvg(figure))}`;

export async function toCanvas(figure: Figure, wanted: number): Promise<OffscreenCanvas> {
  const image = new Image();
  image.src = toDataUrl(figure);
  await image.decode();
  const scale = Math.min(wanted, MAX_PNG_SIDE / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas;
}

export const toPng = async (figure: Figure): Promise<Blob> =>
  (await toCanvas(figure, PNG_SCALE)).convertToBlob();
