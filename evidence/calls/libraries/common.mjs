// Arguments, overrides and forms that several libraries share.

import { list } from "../../dice.mjs";
import { oneOf, python } from "../draw.mjs";

/** @typedef {import("../draw.mjs").Draw} Draw */
/** @typedef {import("../libraries.mjs").Drawer} Drawer */

export const flag = oneOf("True", "True", "False");
export const small = oneOf(1, 2, 2, 3, 0);
export const offset = oneOf(0, 1, -1, 2, -4);
/** @type {Drawer} */
export const tensor = (draw) => draw.tensor();
/** @type {Drawer} */
export const operand = (draw) => draw.operand();
/** @type {Drawer} */
export const number = (draw) => draw.number();
/** @type {Drawer} */
export const axis = (draw) => draw.axis();
/** @type {Drawer} */
export const anyAxis = (draw) => draw.anyAxis();
/** @type {Drawer} */
export const axes = (draw) => draw.axes();
/** For a result with one axis more. @type {Drawer} */
export const newAxis = (draw) => draw.anyAxis(draw.rank + 1);
/** @type {Drawer} */
export const dtype = (draw) => draw.type();
/** @type {Drawer} */
export const shape = (draw) => draw.sequence(draw.shape);
/** @type {Drawer} */
export const order = (draw) => draw.sequence(draw.someAxes(draw.rank));
/** A number for each axis, or for more or fewer. @type {Drawer} */
export const counts = (draw) =>
  draw.sequence(list(draw.rarely(0.3) ? draw.between(1, 3) : draw.rank, () => draw.between(1, 2)));
/** Amounts before and after each axis. @type {Drawer} */
export const pairs = (draw) =>
  python(draw.shape.map(() => [draw.between(0, 1), draw.between(0, draw.rarely(0.2) ? 4 : 1)]));

/** The two operands of a product, of any one of these pairs of shapes. @param {[number[], number[]][]} shapes */
export const product =
  (...shapes) =>
  (/** @type {Draw} */ draw) => {
    const [left, right] = draw.pick(shapes);
    draw.shaped(left);
    return { 0: draw.tensor(), 1: draw.other(right) };
  };

// prettier-ignore
export const matmul = product(
  [[2, 3], [3, 2]], [[2, 3], [3, 2]], [[3], [3]], [[2, 3], [3]], [[3], [3, 2]], [[2, 1, 3], [3, 2]], [[2, 1, 3], [2, 3, 2]],
);

/** An equation and its operands. @param {Draw} draw */
export function einsum(draw) {
  // prettier-ignore
  const equation = draw.pick([
    "ij,jk->ik", "ij,jk", "ij->ji", "ii", "ii->i", "ij->", "j,j", "i,j->ij", "bij,bjk->bik",
    "...j,jk->...k", "ij,ij->i", "ij, jk, k -> i", "ij->ij", "ji", "ij->k",
  ]);
  const terms = (equation.split("->")[0] ?? "").replace("...", "bi").split(",");
  const shapes = terms.map((term) => [...term.trim()].map((letter) => (letter === "j" ? 3 : 2)));
  const operands = shapes.map((own, i) => (i ? draw.other(own) : draw.tensor(own)));
  return { 0: python(equation), 1: operands.join(", ") };
}

const ARITHMETIC = ["+", "-", "*", "/", "//", "%", "**", "&", "|", "^"];
const COMPARISONS = ["<", "<=", ">", ">=", "==", "!="];

/** @type {Record<string, Drawer>} */
export const FORMS = {
  operators(draw) {
    const sides = [draw.tensor(), draw.operand()];
    const operator = draw.pick([...ARITHMETIC, ...ARITHMETIC, ...COMPARISONS]);
    return (draw.chance(0.3) ? sides.toReversed() : sides)
      .map((side) => (side.startsWith("-") ? `(${side})` : side))
      .join(` ${operator} `);
  },
  unary: (draw) =>
    `${draw.pick(["-", "~", "abs", "float", "int", "bool", "len", "list"])}(${draw.tensor()})`,
  "@": (draw) => Object.values(matmul(draw)).join(" @ "),
  augmented: (draw) => `${draw.tensor()} ${draw.pick(ARITHMETIC)}= ${draw.operand()}\na`,
  slices: (draw) => `${draw.tensor()}[${draw.subscript(false)}]`,
  indices: (draw) => `${draw.tensor()}[${draw.subscript(true)}]`,
};

/** What is written over a subscript's cells. @type {Drawer} */
export const written = (draw) =>
  draw.chance(0.5) ? draw.number() : draw.other(draw.pick([[], [1], [2], draw.shape.slice(-1)]));

/** @type {Drawer} */
export const assignment = (draw) =>
  `${draw.tensor()}[${draw.subscript(draw.chance(0.5))}] ${draw.pick(["=", "=", "+="])} ${written(draw)}\na`;
