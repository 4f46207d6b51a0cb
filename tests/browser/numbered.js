// Whether a projector's larger type leaves cells without their numbers.

import { expect } from "./support.js";

/** By tensor, how many of its cells have a number painted in them. It runs in the page. */
export function numberedCells({ shadowRoot }) {
  const canvas = shadowRoot.querySelector(".stage canvas");
  const corner = canvas?.parentElement.getBoundingClientRect();
  const hasNumber = (cell) => {
    const { left, right, top, bottom } = cell.getBoundingClientRect();
    return canvas.texts?.some(
      ([, x, y]) =>
        left < corner.x + x && corner.x + x < right && top < corner.y + y && corner.y + y < bottom,
    );
  };
  const count = (grid) => [...grid.querySelectorAll("[role=gridcell]")].filter(hasNumber).length;
  const grids = [...shadowRoot.querySelectorAll(".stage [data-grid]")];
  return Object.fromEntries(grids.map((grid) => [grid.dataset.grid, count(grid)]));
}

/** Each lists the same scenes, by their titles and their `numberedCells`. */
export function expectNumbersKept(usual, projected) {
  expect(usual.flatMap(([, counts]) => Object.values(counts)).some((count) => count > 0)).toBe(
    true,
  );
  const dropped = usual.flatMap(([title, counts], i) =>
    Object.entries(counts)
      .filter(([name, count]) => (projected[i][1][name] ?? 0) < count)
      .map(([name, count]) => `${title}: ${name} has ${projected[i][1][name] ?? 0} of ${count}`),
  );
  expect(dropped).toEqual([]);
}
