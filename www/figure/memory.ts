// Each variable's flat storage, and the element that each cell of the result refers to.

import { type MemoryReport, type VariableInfo, indexOf } from "../scene/scene.js";
import { type Loose, looseCells, sideForLoose } from "./cell.js";
import { type Figure, type Look, flow, padded, paragraphs, stack } from "./figure.js";
import type { Lights } from "./lights.js";
import { LAST_PAINT, PALETTES, type Paint } from "../layout/palette.js";
import { counted } from "../layout/text.js";

/** A, B, … Z, A1, B1, … */
const letter = (i: number): string =>
  String.fromCharCode(65 + (i % 26)) + (Math.floor(i / 26) || "");
const TINTS = [0.66, 0.34, 0.5, 0.74, 0.26, 0.58, 0.42];
const paintOf = (variable: number): Paint =>
  PALETTES.diverging(Math.round((TINTS[variable % TINTS.length] ?? 0) * LAST_PAINT));

export function memorySummary({ bytesAllocated, aliases, title }: MemoryReport): string {
  const shared = aliases
    ? ` ${counted(aliases, "cell")} of ${title} ${aliases === 1 ? "is an alias" : "are aliases"}.`
    : "";
  return `Allocates ${counted(bytesAllocated, "byte")}.${shared}`;
}

/** How NumPy and PyTorch would hold the same view. */
export function stridesSummary({ strides, title }: MemoryReport): string | undefined {
  if (strides?.kind !== "regular")
    return (
      strides && `No strides describe ${title}, so a library with only strides has to copy it.`
    );
  const steps = strides.strides.join(", ").replaceAll("-", "−");
  if (strides.variable === title && strides.offset === 0)
    return `${title} has storage of its own, with strides (${steps}).`;
  return `${title} reads ${strides.variable} from offset ${strides.offset}, with strides (${steps}).`;
}

export function memoryFigure(
  report: MemoryReport,
  shape: number[],
  lights: Lights,
  outer: number,
  look: Look,
): Figure {
  const width = outer - 4;
  const inRows = (cells: Loose[], columns = Infinity): Figure => {
    const side = Math.max(33, sideForLoose(cells, look));
    return flow(looseCells(cells, side, look), Math.min(width, columns * side), [0, 0]);
  };
  const heading = (text: string, isStrong: boolean): Figure =>
    paragraphs([text], width, {
      size: 12 * look.textScale,
      fill: isStrong ? look.ink : look.muted,
      bold: isStrong,
    });
  const storage = (variable: VariableInfo, id: number): Figure => {
    const kind = variable.constant ? "new constant" : variable.fresh ? "new" : "exists";
    const cells = (variable.elements ?? []).map(({ cell, anchors, readers }, element) => {
      const [tag, mark] = [
        `${element}${readers > 1 ? ` ×${readers}` : ""}`,
        variable.constant ? ("constant" as const) : undefined,
      ];
      return {
        ...cell,
        mark,
        tag,
        paint: paintOf(id),
        light: lights.on(anchors, cell.tile),
        target: anchors[0],
      };
    });
    const title = `${letter(id)}: ${variable.name} · ${variable.caption} · ${counted(variable.bytes, "byte")} · ${kind}`;
    return stack([heading(title, variable.fresh), inRows(cells)], 2);
  };
  const parts = report.variables.map(storage);
  if (report.references?.length) {
    const cells = report.references.map(([id, element], offset) => {
      const target = { tensor: report.tensor, index: indexOf(offset, shape) };
      const light = lights.on([target], report.variables[id]?.elements?.[element]?.cell.tile ?? -1);
      return {
        text: `${letter(id)}${element}`,
        mark: undefined,
        paint: paintOf(id),
        light,
        target,
      };
    });
    parts.push(
      stack(
        [heading(`Each cell of ${report.title} refers to`, true), inRows(cells, shape.at(-1) ?? 1)],
        2,
      ),
    );
  }
  return padded(stack(parts, 9), 2);
}
