// The way through a network that passes the most products, and what that tells of each step.

import { isConstant } from "../map/minor.js";
import type { Network } from "../network/network.js";
import { named } from "../scene/overview.js";
import { type Overview, range, same, sizeOf } from "../scene/scene.js";

/** The first of those with the highest score, where a later number only breaks a tie. */
function best<T>(items: T[], score: (item: T) => [number, number]): T | undefined {
  return items.reduce<T | undefined>((leader, item) => {
    const [[a, b], [c, d]] = [score(item), leader === undefined ? [-Infinity, 0] : score(leader)];
    return (a - c || b - d) > 0 ? item : leader;
  }, undefined);
}

export class Spine {
  readonly network: Network;
  /** Its steps, in order. */
  readonly steps: number[] = [];
  /** The input that it starts from. */
  readonly source: string | undefined;
  readonly #overview: Overview;
  /** By step, the most products on any way to its result. */
  readonly #depths: number[] = [];
  readonly #tensors = new Set<string>();
  readonly #unitAxes: (number | null)[] = [];
  /** Which operand carries the data: the first in `x @ w`, and the second in `w @ x`. */
  readonly #usualSlot: number;

  constructor(network: Network, overview: Overview) {
    [this.network, this.#overview] = [network, overview];
    const all = range(network.steps.length);
    for (const k of all) {
      const before = network.step(k).reads.map((name) => this.#depth(name));
      this.#depths.push(Math.max(0, ...before) + Number(this.isProduct(k)));
    }
    const telling = all
      .filter((k) => this.isProduct(k))
      .map((k) => network.step(k).reads.map((name) => this.#depth(name) > 0))
      .find((areDeep) => areDeep.includes(true) && areDeep.includes(false));
    this.#usualSlot = telling?.indexOf(true) ?? 0;
    for (const k of all) this.#unitAxes.push(this.#findUnitAxis(k));

    let k = best(all, (own) => [this.#depths[own] ?? 0, own]);
    for (; k !== undefined; k = network.maker(this.source ?? "")) {
      this.steps.push(k);
      this.source = this.#carrier(k);
      this.#tensors.add(network.result(k)).add(this.source ?? "");
    }
    this.steps.reverse();
  }

  /**
   * Whether the step multiplies the data by something, as a linear layer or a convolution does. A
   * pool does not.
   */
  isProduct(k: number): boolean {
    const { role, reads } = this.network.step(k);
    return role === "heavy" && reads.length > 1 && !isConstant(this.network, k);
  }

  /** Whether a tensor is the data at some stage, and not a weight, a mask or a label. */
  flows(name: string): boolean {
    return this.#depth(name) > 0 || this.#tensors.has(name);
  }

  /** Whether two streams of data meet in these steps, as they do at a residual connection. */
  joins(begin: number, end = begin + 1): boolean {
    const { network } = this;
    const read = network.steps.slice(begin, end).flatMap(({ reads }) => reads);
    const isOutside = (name: string): boolean => (network.maker(name) ?? -1) < begin;
    return new Set(read.filter((name) => isOutside(name) && this.flows(name))).size > 1;
  }

  /** What a product multiplies the data by. A convolution's third operand is its bias. */
  weightsOf(k: number): string[] {
    const { reads } = this.network.step(k);
    const isWeight = (name: string): boolean =>
      this.#depth(name) === 0 && name !== this.#carrier(k);
    return this.isProduct(k) ? reads.slice(0, 2).filter(isWeight) : [];
  }

  /** The axis of a result's features or channels. A convolution without channels has none. */
  unitAxis(k: number): number | null {
    return this.#unitAxes[k] ?? null;
  }

  isFloat(name: string): boolean {
    return !!named(this.#overview, name)?.dtype.includes("float");
  }

  #shape(name: string): readonly number[] {
    return this.network.facts(name).shape ?? [];
  }

  #depth(name: string): number {
    return this.#depths[this.network.maker(name) ?? -1] ?? 0;
  }

  /** The operand by which the data comes. */
  #carrier(k: number): string | undefined {
    const { network } = this;
    const { reads } = network.step(k);
    const madeAt = (name: string): number => network.maker(name) ?? -1;
    if (reads.some((name) => this.#depth(name) > 0))
      return best(reads, (name) => [this.#depth(name), madeAt(name)]);
    const isData = (name: string): boolean =>
      network.inputs.get(name) !== "weight" && !isConstant(network, madeAt(name));
    return best(reads, (name) => [
      Number(isData(name)),
      this.isProduct(k) ? Number(name === reads[this.#usualSlot]) : sizeOf(this.#shape(name)),
    ]);
  }

  #findUnitAxis(k: number): number | null {
    const { network } = this;
    const [shape, carrier = ""] = [this.#shape(network.result(k)), this.#carrier(k)];
    const { sliding, picture } = this.#overview.steps[k] ?? {};
    const isAcross = (axis: number): boolean => !sliding?.axes.some((own) => own.axis === axis);
    if (sliding) return range(shape.length).findLast(isAcross) ?? null;
    // In `w @ x`, each column is one case.
    const isByColumns = picture === "product" && this.weightsOf(k)[0] === network.step(k).reads[0];
    if (isByColumns && this.#shape(carrier).length > 1) return Math.max(0, shape.length - 2);
    const maker = network.maker(carrier);
    if (maker !== undefined && !this.isProduct(k) && same(shape, this.#shape(carrier)))
      return this.unitAxis(maker);
    return shape.length > 0 ? shape.length - 1 : null;
  }
}
