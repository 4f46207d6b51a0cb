// The values that a number goes through as it is turned.

import { range } from "../../scene/scene.js";
import type { Knob } from "../../scene/view.js";
import type { Literal } from "../../scene/literals.js";
import { decimalsOf, hasExponent, isWhole, spelled } from "./spelling.js";

/** Values, and the stretch of them that a slider covers. A drag and the keys go on past that. */
interface Scale {
  values: number[];
  min: number;
  max: number;
}

/** How many even steps there are each way, on a slider and in all. */
const NEAR = 20;
const FAR = 500;

const RATE = /(^|[._])(lr|learning_?rate|eta|weight_decay|wd)$/i;
const SHARE = /(^|[._])(momentum|beta_?[12]|dropout(_p|_rate|_prob)?|p_drop)$/i;

/** Rounds away the noise that floating-point arithmetic leaves. */
const tidy = (value: number): number =>
  Number.isSafeInteger(value) ? value : Number(value.toPrecision(12));

const exponentOf = (value: number): number => Number(value.toExponential().split("e")[1]);

const inDecades = (from: number, to: number, digits: number[]): number[] =>
  range(to - from + 1).flatMap((k) => digits.map((digit) => Number(`${digit}e${from + k}`)));

const SHARES = [...range(20).map((k) => k / 20), 0.98, 0.99, 0.995, 0.999];

const ROUND_COUNTS = [
  ...range(33),
  ...range(40).map((k) => 2 ** k),
  ...inDecades(1, 12, [1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9]),
];

function even(value: number, step: number, origin = 0): Scale {
  const at = (k: number): number => {
    const steps = Math.round((value - origin) / step) + k;
    return tidy(steps * step) === -origin ? 0 : tidy(origin + steps * step);
  };
  return { values: range(2 * FAR + 1).map((k) => at(k - FAR)), min: at(-NEAR), max: at(NEAR) };
}

/** Stops on a logarithmic scale, which keep the value's sign. */
function logarithmic(value: number, knob?: Knob): Scale {
  const [exponent, sign] = [exponentOf(value || 0.01), value < 0 ? -1 : 1];
  const sizes = inDecades(
    Math.min(exponent, 0) - 12,
    Math.max(exponent, 0) + 6,
    [1, 1.5, 2, 3, 5, 7],
  );
  const powers = exponent < -4 || exponent > 0 ? [exponent - 2, exponent + 3] : [-5, 1];
  const ends = powers.map((power) => sign * Number(`1e${power}`));
  // Next to 0 comes the least size that matters.
  const hasZero = value === 0 || knob?.min === 0;
  const least = hasZero ? Math.min(Math.abs(ends[0] ?? 0), (knob?.max ?? 1) / 1000) : 0;
  const values = sizes
    .filter((size) => size >= least && size < Infinity)
    .map((size) => sign * size);
  return { values, min: value === 0 ? 0 : Math.min(...ends), max: Math.max(...ends) };
}

/** Stops for a whole number. One that is not round, such as a seed, moves in steps of 1. */
function whole({ value, isListed }: Literal, isCount: boolean): Scale {
  const size = Math.abs(value);
  if (!ROUND_COUNTS.includes(size)) return even(value, 1);
  const values = ROUND_COUNTS.flatMap((count) => [count, -count]);
  const reach = size < 10 ? NEAR : size * 10;
  if (value > 0 && (isCount || (size >= 10 && !isListed))) return { values, min: 1, max: reach };
  return { values, min: isCount && value === 0 ? 0 : -reach, max: reach };
}

/** Two figures, but no finer than it is written. */
function evenAbout({ value, text }: Literal): Scale {
  const finest = -Math.max(decimalsOf(text).length, 1);
  return even(value, Number(`1e${Math.max(finest, exponentOf(value) - 1)}`));
}

function scaleOf(literal: Literal, knob: Knob | undefined): Scale {
  const { value, text, name = "", isListed } = literal;
  const { min, max, step } = knob ?? {};
  if (step) return even(value, step, min);
  if (SHARE.test(name) && value >= 0 && value < 1) return { values: SHARES, min: 0, max: 1 };
  if (RATE.test(name) && value >= 0) return logarithmic(value, knob);
  if (isWhole(text)) {
    const isShort = min !== undefined && max !== undefined && max - min <= 100;
    return isShort ? even(value, 1) : whole(literal, !!knob);
  }
  if (min !== undefined && max !== undefined) {
    if (min > 0 && max >= 100 * min) return logarithmic(min);
    const exponent = exponentOf(max - min);
    const steps = inDecades(exponent - 2, exponent, [1, 2, 5]);
    return even(min, steps.find((own) => tidy((max - min) / own) <= 50) ?? max - min);
  }
  const isSmallAndRound = /^-?0?\.0+[1-9]5?0*$/.test(text) && !isListed;
  if (value !== 0 && (hasExponent(text) || isSmallAndRound)) return logarithmic(value);
  if (isListed || value === 0 || !SHARES.includes(value)) return evenAbout(literal);
  const outside = even(0, 0.1).values.filter((own) => own < 0 || own >= 1);
  return { values: [...SHARES, ...outside], min: 0, max: 2 };
}

export class Stops {
  /** Rising. */
  readonly #values: number[];
  readonly #start: Literal;
  /** The first and the last that a slider has. */
  readonly first: number;
  readonly last: number;

  constructor(start: Literal, knob?: Knob) {
    const scale = scaleOf(start, knob);
    const [min, max] = [knob?.min ?? scale.min, knob?.max ?? scale.max];
    const ends = [knob?.min ?? [], knob?.max ?? []].flat();
    const fitting = isWhole(start.text) && !knob?.step ? ends.filter(Number.isInteger) : ends;
    const all = new Set([...scale.values, ...fitting, start.value]);
    const isWanted = (value: number): boolean =>
      value === start.value ||
      ((start.takesSign || value >= 0) && (!knob || (value >= min && value <= max)));
    this.#values = [...all].filter(isWanted).toSorted((a, b) => a - b);
    this.#start = start;
    this.first = this.#values.findIndex((value) => value >= Math.min(min, start.value));
    this.last = this.#values.findLastIndex((value) => value <= Math.max(max, start.value));
  }

  get length(): number {
    return this.#values.length;
  }

  /** −1 if it is none of them. */
  indexOf(value: number): number {
    return this.#values.indexOf(value);
  }

  /** Back at the start, it is the very text that was there. */
  text(index: number): string {
    const { value, text } = this.#start;
    const wanted = this.#values[index] ?? value;
    return wanted === value ? text : spelled(wanted, text);
  }
}
