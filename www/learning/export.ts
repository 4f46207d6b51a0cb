// The pictures as one figure. Its size stays the same through a run, so that it can be animated.

import { type Figure, type Look, flow, paragraphs, stack } from "../figure/figure.js";
import { elided } from "../layout/text.js";
import type { HiddenLayer, LandscapePicture } from "../scene/scene.js";
import { fitFigure, fitKey, plotOf } from "./fit.js";
import { groundOf, landscapeFigure, landscapeKey } from "./landscape.js";
import { UNIT_GAP, layerTitle, unitFigure } from "./units.js";
import { type NamedFit, positionText, scoresOf } from "./words.js";

const SIDE = 300;
const UNIT_SIDE = 36;
const UNITS_ACROSS = 8;
/** There is always room for so many lines under a picture. */
const LINES = 4;

export function learningExport(
  fit: NamedFit | undefined,
  landscape: LandscapePicture | undefined,
  look: Look,
): Figure {
  const scale = look.textScale;
  const box = { width: SIDE * scale, height: SIDE * scale };
  const text = (lines: string[], width: number, fill = look.ink): Figure =>
    paragraphs(lines, width, { size: 12 * scale, fill });
  const captioned = (picture: Figure, key: Figure, lines: string[], notes: string[]): Figure => {
    const words = stack([text(lines, picture.width), text(notes, picture.width, look.muted)], 0);
    const height = Math.max(words.height, LINES * 1.4 * 12 * scale);
    return stack([picture, key, { ...words, height }], 4);
  };
  const parts: Figure[] = [];
  if (fit) {
    const picture = fitFigure(fit, plotOf(fit, box, look), look);
    parts.push(captioned(picture, fitKey(fit, picture.width, look), scoresOf(fit), fit.notes));
    const width = UNITS_ACROSS * (UNIT_SIDE * scale + UNIT_GAP);
    const layer = (own: HiddenLayer, depth: number): Figure => {
      const units = own.units.map((values) =>
        unitFigure(values, fit.axes.length, UNIT_SIDE * scale, look),
      );
      return stack(
        [
          text([elided(layerTitle(own, depth), 48)], width),
          flow(units, width, [UNIT_GAP, UNIT_GAP]),
        ],
        2,
      );
    };
    if (fit.layers.length > 0) parts.push(stack(fit.layers.map(layer), 8));
  }
  if (landscape) {
    const picture = landscapeFigure(landscape, groundOf(landscape, box, look), look);
    parts.push(
      captioned(
        picture,
        landscapeKey(landscape, picture.width, look),
        positionText(landscape),
        landscape.notes,
      ),
    );
  }
  return flow(parts, Infinity, [20, 0]);
}
