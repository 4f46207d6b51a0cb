// The dice for one case, and the tensors that it has asked for.

import { dice, list, sizeOf } from "../dice.mjs";

/** @typedef {"plain" | "positive" | "unit" | "ties" | "zeros" | "infinite"} Mood */
/** @typedef {{ dtype?: string, mood?: Mood, cells?: (number | boolean)[] }} Filling */

/** Few, since JAX compiles a call anew for each. */
const SHAPES = [[4], [5], [2, 3], [2, 3], [3, 3], [3, 2], [1, 4], [2, 3, 2], [2, 1, 3]];
const ODD_SHAPES = [[], [], [], [1], [0, 3]];
/** @type {Mood[]} */
const MOODS = ["plain", "plain", "positive", "ties", "ties", "zeros", "infinite"];
/** A row's first cases are tame and of these types, so that some case is likely to be valid. */
const TAME_TYPES = ["float32", "int32", "float32", "bool"];
const WEAK_CASE = 10;

/** A number, a word, or nested lists of those, as Python. @param {unknown} value @returns {string} */
export function python(value) {
  if (Array.isArray(value)) return `[${value.map(python).join(", ")}]`;
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "string") return JSON.stringify(value);
  return value === null ? "None" : String(value).replace("Infinity", "inf").replace("NaN", "nan");
}

/** @param {(number | string)[]} items Text is Python already. */
export const tuple = (items) => `(${items.join(", ")}${items.length === 1 ? "," : ""})`;

/** Draws one of these pieces of Python. @param {(string | number)[]} choices */
export const oneOf =
  (...choices) =>
  (/** @type {Draw} */ draw) =>
    String(draw.pick(choices));

/** Draws one of these strings. @param {string[]} choices */
export const word = (...choices) => oneOf(...choices.map(python));

export class Draw {
  /** The case's tensors, as Python. They are called a, b, c and so on. @type {string[]} */
  inputs = [];

  /** @param {import("./libraries.mjs").Library} library @param {string} name The row's.
   * @param {number} seed @param {number} index The case's place in its row. */
  constructor(library, name, seed, index) {
    const { between, pick, chance } = dice(seed);
    this.between = between;
    this.pick = pick;
    this.chance = chance;
    this.library = library;
    this.name = name;
    this.isWeak = Boolean(library.weakened) && index === WEAK_CASE;
    this.isTame = index < TAME_TYPES.length || this.isWeak;
    /** That of the first tensor, which the other arguments are drawn to fit. */
    this.shape = this.isTame ? [2, 3] : pick(chance(0.12) ? ODD_SHAPES : SHAPES);
    this.dtype = TAME_TYPES[this.isWeak ? 0 : index] ?? pick(library.dtypes);
    /** @type {Mood} */
    this.mood = this.isTame ? "plain" : pick(MOODS);
    /** The axis that `axis()` gives, counted from the front. */
    this.along = between(0, 11);
  }

  get rank() {
    return this.shape.length;
  }

  /** The length of the axis that `axis()` gives. */
  get length() {
    return this.shape[this.along % this.rank] ?? 1;
  }

  get isFloat() {
    return this.dtype.includes("float");
  }

  /** Never in a tame case. @param {number} share */
  rarely(share) {
    return !this.isTame && this.chance(share);
  }

  /** For a row that mostly takes these shapes. @param {number[][]} shapes */
  shaped(...shapes) {
    if (!this.rarely(0.08)) this.shape = this.pick(shapes);
  }

  /** For a row that mostly takes floats. */
  floats() {
    if (!this.isFloat && !this.rarely(0.3)) this.dtype = "float32";
  }

  /** @template T @param {T[]} items */
  shuffled(items) {
    const left = [...items];
    return items.flatMap(() => left.splice(this.between(0, left.length - 1), 1));
  }

  /** @param {number} count @param {string} dtype @param {Mood} mood */
  #cells(count, dtype, mood) {
    if (dtype === "bool") return list(count, () => mood !== "zeros" && this.chance(0.6));
    const isFloat = dtype.includes("float");
    const distinct = this.shuffled(list(Math.max(count, 12), (i) => i + 1));
    return list(count, (i) => {
      const size = (distinct[i] ?? 1) / (isFloat ? 4 : 1);
      const sign = dtype.startsWith("u") || this.chance(0.6) ? 1 : -1;
      if (mood === "zeros") return this.chance(0.85) ? 0 : size;
      if (mood === "ties") return sign * this.pick([0, 1, 1, 2]) + 0;
      if (mood === "unit" && isFloat) return this.between(1, 15) / 16;
      if (mood === "infinite" && isFloat && this.chance(0.35))
        return this.pick([Infinity, -Infinity, -Infinity, NaN]);
      return mood === "positive" ? size : sign * size;
    });
  }

  /** A tensor that is written in place, and so gets no gradient. @param {number[]} shape @param {Filling} filling */
  constant(shape = this.shape, { dtype = this.dtype, mood = this.mood, cells } = {}) {
    const given = cells ?? this.#cells(sizeOf(shape), dtype, mood);
    return `tensor(${python(given)}, ${tuple(shape)}, "${dtype}")`;
  }

  /** Adds an input, and gives its name. @param {string} text */
  input(text) {
    return String.fromCharCode(96 + this.inputs.push(text));
  }

  /** An input, whose cells now and then lie in another order. @param {number[]} shape @param {Filling} filling */
  tensor(shape = this.shape, filling = {}) {
    const isTurned =
      this.library.hasStrides && shape.length > 1 && !filling.cells && this.rarely(0.15);
    const { weakened } = this.library;
    if (weakened && this.isWeak && !filling.cells && (filling.dtype ?? this.dtype) === "float32")
      return this.input(weakened(this.constant(shape, filling), tuple(shape)));
    if (!isTurned) return this.input(this.constant(shape, filling));
    const turned = [...shape.slice(0, -2), ...shape.slice(-2).toReversed()];
    return this.input(`${this.constant(turned, filling)}.mT`);
  }

  /** A shape that broadcasts to this one. @param {number[]} shape */
  narrower(shape = this.shape) {
    if (this.isTame || this.chance(0.5)) return shape;
    return shape.slice(this.between(0, shape.length)).map((len) => (this.chance(0.3) ? 1 : len));
  }

  /** Mostly the first tensor's type. */
  otherType() {
    return this.rarely(0.3) ? this.pick(this.library.dtypes) : this.dtype;
  }

  /** A second tensor. @param {number[]} shape */
  other(shape = this.narrower()) {
    return this.tensor(this.rarely(0.02) ? [7] : shape, { dtype: this.otherType() });
  }

  number() {
    return this.pick(["0", "1", "2", "-1", "3", "0.5", "-1.5", "2.0", "0.0", "True"]);
  }

  /** A second tensor, or a number. */
  operand() {
    return this.rarely(0.3) ? this.number() : this.other();
  }

  /** @param {number[]} shape */
  mask(shape = this.shape) {
    return this.tensor(shape, { dtype: "bool", mood: "plain" });
  }

  /** Indices into an axis, now and then negative or outside it.
   * @param {number[]} shape @param {number} length @param {string} dtype */
  indices(shape, length = this.length, dtype = "int64") {
    const [least, most] = [this.rarely(0.15) ? -length : 0, length - (this.rarely(0.08) ? -1 : 1)];
    const cells = list(sizeOf(shape), () => this.between(least, Math.max(most, least)));
    return this.tensor(shape, { dtype, cells });
  }

  /** The same one each time, from either end, and now and then one that is not there. */
  axis(rank = this.rank) {
    if (this.rarely(0.04)) return String(this.pick([rank, -rank - 1]));
    const count = Math.max(rank, 1);
    return String((this.along % count) - (this.chance(0.4) ? count : 0));
  }

  /** Another one each time. */
  anyAxis(rank = this.rank) {
    return String(this.between(-Math.max(rank, 1), Math.max(rank, 1) - 1));
  }

  /** Different axes, in any order. @param {number} count */
  someAxes(count = this.between(this.rarely(0.1) ? 0 : 1, Math.max(this.rank, 1))) {
    const all = list(this.rank, (i) => (this.rarely(0.25) ? i - this.rank : i));
    return this.shuffled(all).slice(0, count);
  }

  /** One axis, several, or None. */
  axes() {
    if (this.isTame || this.chance(0.6)) return this.axis();
    return this.chance(0.15) ? "None" : this.sequence(this.someAxes());
  }

  /** Mostly a tuple. @param {(number | string)[]} items */
  sequence(items) {
    return this.rarely(0.25) ? `[${items.join(", ")}]` : tuple(items);
  }

  /** Another shape for as many cells. */
  reshaped() {
    const size = sizeOf(this.shape);
    const half = size % 2 ? 1 : 2;
    if (this.rarely(0.06)) return this.pick([[7], [-1, -1]]);
    return this.pick([[size], [-1], [half, -1], [size / half, 1, half], this.shape.toReversed()]);
  }

  /** Tensors that can be joined. @param {boolean} mayDiffer Along the axis. */
  several(mayDiffer) {
    const shape = () =>
      this.shape.map((len, axis) =>
        mayDiffer && axis === this.along % this.rank && this.rarely(0.4) ? 1 : len,
      );
    return this.sequence([this.tensor(), ...list(this.between(0, 2), () => this.other(shape()))]);
  }

  type() {
    return this.library.dtype(this.pick(this.library.dtypes));
  }

  /** What stands between the brackets of a subscript. @param {boolean} isAdvanced */
  subscript(isAdvanced) {
    /** @param {number} len */
    const bound = (len) => (this.chance(0.5) ? "" : this.between(-len - 1, len + 1));
    /** @param {number} len @param {number} axis */
    const part = (len, axis) => {
      if (isAdvanced && this.chance(0.5))
        return this.pick([
          () => this.indices(this.pick([[2], [2], [2, 1], []]), len),
          () => python(list(2, () => this.between(-len, Math.max(len - 1, 0)))),
          () => this.mask(this.shape.slice(axis, axis + this.between(1, 2))),
        ])();
      if (this.chance(0.35))
        return this.between(-len, this.rarely(0.1) ? len + 1 : Math.max(len - 1, 0));
      return `${bound(len)}:${bound(len)}${this.pick(["", "", "", ":2", ":-1"])}`;
    };
    const parts = this.shape.slice(0, this.between(1, Math.max(this.rank, 1))).map(part);
    for (const [extra, share] of Object.entries({ None: 0.2, "...": 0.15, True: 0.03 }))
      if (this.rarely(share)) parts.splice(this.between(0, parts.length), 0, extra);
    return parts.join(", ") || "()";
  }
}
