// Asks the worker for a frame. Its cells come as columns, which cross quickly, and become objects here.

import type { BriefFrame, Frame, SentFrame } from "../layout/frame.js";
import type { Cell, CellColumns } from "../scene/scene.js";
import { ask } from "./engine.js";
import type { FrameRequest, Outcome } from "./protocol.js";

/**
 * `request` is called again if the worker is replaced meanwhile. Cells that are as they were in
 * `last` stay the same list, by which a figure knows that it need not draw them again.
 */
export async function askForFrame(
  request: () => FrameRequest,
  { signal, last }: { signal?: AbortSignal; last?: Frame } = {},
): Promise<Outcome<Frame> | undefined> {
  const outcome = await ask((api) => api.render({ ...request(), known: last?.stamp }), signal);
  return outcome?.value ? { value: received(outcome.value, last) } : outcome;
}

export function received(sent: SentFrame | BriefFrame, last?: Frame): Frame {
  const whole = "overview" in sent ? sent : last;
  const { overview, listing, steps, fitted } = whole as Frame<unknown>;
  const { stage, tiles } = sent;
  const pictures = stage.pictures.map((picture, i) => ({
    ...picture,
    cells: picture.cells && cellsOf(picture.cells, last?.stage.pictures[i]?.cells),
  }));
  const held = tiles?.cells && cellsOf(tiles.cells, last?.tiles?.cells);
  return {
    ...sent,
    overview,
    listing,
    steps,
    fitted,
    stage: { ...stage, pictures },
    tiles: tiles && { ...tiles, cells: held },
  };
}

function cellsOf({ numbers, markKinds, ...lines }: CellColumns, last: Cell[] | undefined): Cell[] {
  const exacts = lines.exacts.split("\n");
  const cells = lines.texts.split("\n", numbers.length / 4).map((text, i): Cell => {
    const number = (field: number): number => numbers[4 * i + field] as number;
    return {
      text,
      exact: exacts[i] as string,
      paint: number(0),
      tile: number(1),
      origin: number(2) < 0 ? undefined : number(2),
      mark: markKinds[number(3)],
    };
  });
  const isUnchanged =
    last?.length === cells.length && cells.every((cell, i) => areAlike(cell, last[i] as Cell));
  return isUnchanged ? last : cells;
}

const areAlike = (a: Cell, b: Cell): boolean =>
  a.text === b.text &&
  a.exact === b.exact &&
  a.paint === b.paint &&
  a.tile === b.tile &&
  a.mark === b.mark &&
  a.origin === b.origin;
