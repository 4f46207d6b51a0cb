import { expect, test } from "@playwright/test";
import { History } from "../../www/state/history.js";

const holding = (data) => ({ scene: { steps: [], tensors: { w: { data } } } });
const megabytes = (count) => new Uint8Array(count << 20);

function depthAfter(works) {
  const history = new History();
  for (const work of works) history.record(work);
  let depth = 0;
  while (history.travel("undo", holding([]))) depth++;
  return depth;
}

test("Undo keeps 128 MiB of cells beyond its nearest step, and counts shared cells once", () => {
  const weights = Array.from({ length: 20 }, () => megabytes(40));
  expect(depthAfter(weights.map(holding))).toBe(4);
  expect(depthAfter(weights.map(() => holding(weights[0])))).toBe(20);
  expect(depthAfter([holding([1]), holding(megabytes(200))])).toBe(2);
  expect(depthAfter([holding(megabytes(200).subarray(0, 1)), holding([1])])).toBe(1);
});
