// A product as it is drawn on a blackboard: the left factor beside the result and the right factor
// above it, so that a row and a column meet at each result cell. The gradients stand in the same way.

import {
  type Arrangement,
  type Meeting,
  type Placed,
  levelled,
  passesOf,
  sizeWithTitle,
  titleHeight,
} from "./arrange.js";
import { margins, measure } from "./grid.js";

const GAP = 8;
const BETWEEN_PASSES = 30;

/** The three columns of `placed` are the left factor, the right factor and the result. */
export function asProduct(placed: Placed[], isStacked: boolean): Arrangement {
  const [left, above, result] = [0, 1, 2].map((column) =>
    placed.find((member) => member.column === column),
  ) as [Placed, Placed, Placed];
  const { textScale } = result.grid;
  const titleOver = (...columns: number[]): number =>
    Math.max(...placed.filter(({ column }) => columns.includes(column)).map(titleHeight));
  const [upper, title] = [titleOver(1), titleOver(0, 2)];
  const widthOf = (...columns: number[]): number =>
    Math.max(
      ...placed
        .filter(({ column }) => columns.includes(column))
        .map((one) => sizeWithTitle(one).width - margins(one.grid).left),
    );
  // Where the result's cells begin. Rulers and titles hang to the left of them and above.
  const ruler = Math.max(margins(above.grid).left, margins(result.grid).left);
  const x = margins(left.grid).left + widthOf(0) + GAP + ruler;
  const y =
    upper +
    measure(above.grid).height +
    GAP +
    title +
    Math.max(margins(left.grid).top, margins(result.grid).top);
  const width = x + widthOf(1, 2);
  const height = y + measure(result.grid).height - margins(result.grid).top;

  const passes = passesOf(placed);
  const pitch = isStacked ? [0, height + BETWEEN_PASSES] : [width + BETWEEN_PASSES, 0];
  const meetings = passes.flatMap((pass, i): Meeting[] => {
    const [across = 0, down = 0] = pitch.map((side) => side * i);
    for (const member of pass) {
      member.x = across + (member.column === 0 ? 0 : x - margins(member.grid).left);
      member.y = down + (member.column === 1 ? upper : y - margins(member.grid).top);
    }
    const names = pass.map(({ info }) => info.name) as Meeting["names"];
    const corner: Meeting["corner"] = [across + (x - ruler) / 2, down + (y - title) / 2];
    return pass.length === 3 ? [{ names, corner, width: x - ruler }] : [];
  });
  const [across = 0, down = 0] = pitch.map((side) => side * (passes.length - 1));
  return { width: width + across, height: height + down, placed, arrows: [], meetings, textScale };
}

/** The same for the values alone, with the gradients in a plain row under them. */
export function overGradients(placed: Placed[]): Arrangement {
  const [values = [], gradients = []] = passesOf(placed);
  const product = asProduct(values, false);
  const widths = gradients.map((member) => sizeWithTitle(member).width);
  const row = widths.reduce((sum, own) => sum + 2 * GAP + own);
  const width = Math.max(product.width, row);
  const shift = (width - product.width) / 2;
  for (const member of values) member.x += shift;
  for (const { corner } of product.meetings) corner[0] += shift;
  let x = (width - row) / 2;
  for (const [i, member] of gradients.entries()) {
    member.x = x;
    x += (widths[i] ?? 0) + 2 * GAP;
  }
  return { ...product, width, height: levelled(gradients, product.height + GAP).bottom, placed };
}

/** The same with the gradients in a column to their right. */
export function besideGradients(placed: Placed[]): Arrangement {
  const [values = [], gradients = []] = passesOf(placed);
  const product = asProduct(values, false);
  const left = product.width + 2 * GAP;
  let bottom = -GAP;
  for (const member of gradients) {
    member.x = left;
    ({ bottom } = levelled([member], bottom + GAP));
  }
  for (const member of gradients) member.y += Math.max(0, product.height - bottom);
  const width = left + Math.max(...gradients.map((member) => sizeWithTitle(member).width));
  return { ...product, width, height: Math.max(product.height, bottom), placed };
}
