// What the map of one part shows: its boxes, the frames of what is unfolded, and the links between boxes.

import type { Network } from "../network/network.js";
import { type Part, holdsStep, isPlain, resultOfPart, sizeOfPart } from "../network/parts.js";
import { range } from "../scene/scene.js";
import { isConstant, isMinor } from "./minor.js";

/** A plain part of up to this many steps shows even its views and weights. */
const MOST_DETAILED_STEPS = 6;
/**
 * The most inputs drawn among those that only one folded box reads, and among those that nothing
 * reads.
 */
const MOST_INPUTS = { folded: 3, unread: 24 };

export interface MapBox {
  key: string;
  /** None for an input, or for a result from outside the part on show. */
  part?: Part;
  /** The tensor that the box gives. */
  tensor: string;
}

export interface MapFrame {
  part: Part;
  /** For a repeat, the one copy that stands for them all. Otherwise the part itself. */
  shown: Part;
  members: MapMember[];
}

export type MapMember = MapBox | MapFrame;

export const isFrame = (member: MapMember): member is MapFrame => "members" in member;

export interface Link {
  from: MapBox;
  to: MapBox;
  /** The tensors that leave the one box, and those that reach the other. */
  tensors: string[];
  /** The steps that are folded into it. */
  views: number[];
  /** If not, it is true only of copies that are not shown, as the way out of a stack is of the last. */
  isOfShownCopies: boolean;
}

export interface Unfolding {
  isOpen(part: Part): boolean;
  /** A repeat shows the copy that holds this step. Without one, it shows every copy. */
  step?: number;
}

interface Origin {
  tensor: string;
  views: number[];
}

const copyOf = (repeat: Part, copy: Part, step: number): number =>
  Math.floor((step - repeat.begin) / sizeOfPart(copy));

export class Sheet {
  readonly network: Network;
  readonly root: MapFrame;
  readonly boxes: MapBox[] = [];
  readonly frames: MapFrame[] = [];
  readonly links: Link[];
  /** In the turns of a loop, the boxes that read what an earlier turn has made. A stack of layers says so by itself. */
  readonly recurrent = new Set<MapBox>();
  readonly #isDetailed: boolean;
  /** By step. One in a copy that is not shown has none, and nor has a minor one. */
  readonly #boxes = new Map<number, MapBox>();
  readonly #inputs = new Map<string, MapBox>();
  readonly #repeats: MapFrame[];

  constructor(network: Network, root: Part, unfolding: Unfolding) {
    this.network = network;
    this.#isDetailed =
      network.isSmall || (isPlain(root) && sizeOfPart(root) <= MOST_DETAILED_STEPS);
    this.root = { part: root, shown: root, members: this.#membersOf(root.parts, root, unfolding) };
    this.#repeats = this.frames.filter(({ part, shown }) => part !== shown).toReversed();
    this.links = this.#linked();
    const unread = [...network.inputs.keys()].filter((name) => network.readers(name).length === 0);
    for (const name of root.parent ? [] : unread.slice(0, MOST_INPUTS.unread)) this.#input(name);
    const order = new Map([...network.inputs.keys()].map((name, i) => [name, i]));
    const inputs = [...this.#inputs.values()].toSorted(
      (a, b) => (order.get(a.tensor) ?? -1) - (order.get(b.tensor) ?? -1),
    );
    this.root.members.unshift(...inputs);
    this.boxes.unshift(...inputs);
  }

  /** The box that a step is, or is folded into. */
  boxOf(step: number): MapBox | undefined {
    const { network } = this;
    for (let k: number | undefined = step; k !== undefined && holdsStep(this.root.part, k);) {
      const box = this.#boxes.get(this.#inShownCopy(k));
      if (box) return box;
      k = network.readers(network.result(k))[0];
    }
    return undefined;
  }

  /** The box that makes a tensor, or else the first that reads it. */
  boxWith(tensor: string): MapBox | undefined {
    const { network } = this;
    const step = network.maker(tensor) ?? network.readers(tensor)[0];
    return this.#inputs.get(tensor) ?? (step === undefined ? undefined : this.boxOf(step));
  }

  #membersOf(parts: Part[], root: Part, unfolding: Unfolding): MapMember[] {
    const { network } = this;
    return parts.flatMap((part): MapMember[] => {
      if (!this.#isDetailed && isMinor(network, part, root)) return [];
      if (part.parts.length > 0 && unfolding.isOpen(part)) {
        const { step } = unfolding;
        const isRepeat = part.kind === "repeat" && step !== undefined;
        const shown = isRepeat
          ? ((part.parts.find((copy) => holdsStep(copy, step)) ?? part.parts[0]) as Part)
          : part;
        const members = this.#membersOf(
          shown.parts.length > 0 ? shown.parts : [shown],
          root,
          unfolding,
        );
        if (members.length > 0) {
          this.frames.push({ part, shown, members });
          return this.frames.slice(-1);
        }
      }
      const tensor = resultOfPart(network, part);
      const box = { key: `steps ${part.begin} ${part.end}`, part, tensor };
      for (let step = part.begin; step < part.end; step++) this.#boxes.set(step, box);
      this.boxes.push(box);
      return [box];
    });
  }

  #inShownCopy(step: number): number {
    return this.#repeats.reduce(
      (k, { part, shown }) =>
        holdsStep(part, k) ? shown.begin + ((k - part.begin) % sizeOfPart(shown)) : k,
      step,
    );
  }

  /** The copy that a step lies in, if another is shown in its place. */
  copyHiding(step: number): Part | undefined {
    const repeat = this.#repeats.find(
      ({ part, shown }) => holdsStep(part, step) && !holdsStep(shown, step),
    );
    return repeat?.part.parts.find((copy) => holdsStep(copy, step));
  }

  /** Another copy's input is on the map only where the shown copy reads what has become of it. */
  #standsFor(step: number, slot: number): boolean {
    const twin = this.#inShownCopy(step);
    const isCarried = ({ tensor }: Origin): boolean =>
      !!this.copyHiding(this.network.maker(tensor) ?? -1);
    return (
      twin === step || this.#originsOf(this.network.step(twin).reads[slot] ?? "").some(isCarried)
    );
  }

  #input(tensor: string): MapBox {
    const box = this.#inputs.get(tensor) ?? { key: `tensor ${tensor}`, tensor };
    this.#inputs.set(tensor, box);
    return box;
  }

  /** Goes back through the steps that have no box. */
  #originsOf(tensor: string): Origin[] {
    const [origins, open, seen]: [Origin[], Origin[], Set<string>] = [
      [],
      [{ tensor, views: [] }],
      new Set(),
    ];
    for (let next; (next = open.pop());) {
      if (seen.has(next.tensor)) continue;
      seen.add(next.tensor);
      const maker = this.network.maker(next.tensor) ?? -1;
      if (!holdsStep(this.root.part, maker) || this.#boxes.has(this.#inShownCopy(maker)))
        origins.push(next);
      else
        for (const read of this.network.step(maker).reads)
          open.push({ tensor: read, views: [...next.views, maker] });
    }
    return origins;
  }

  /** Whether a tensor from outside the boxes gets one of its own, for a step that reads it. */
  #isWorthABox(tensor: string, step: number, reader: Part): boolean {
    const { network } = this;
    const isBuilt =
      network.readers(tensor).every((k) => isConstant(network, k)) ||
      isConstant(network, network.maker(tensor) ?? -1);
    const role = isBuilt ? "weight" : network.inputs.get(tensor);
    if (role === "weight") return this.#isDetailed && reader.parts.length === 0;
    if (role === "local") return isPlain(reader) && this.#inShownCopy(step) === step;
    return true;
  }

  #linked(): Link[] {
    const { network, root } = this;
    const links = new Map<string, Link>();
    const inputsOf = new Map<MapBox, number>();
    for (const step of range(sizeOfPart(root.part)).map((i) => root.part.begin + i)) {
      const to = this.#boxes.get(this.#inShownCopy(step));
      if (!to?.part) continue;
      for (const [slot, read] of network.step(step).reads.entries()) {
        for (const { tensor, views } of this.#originsOf(read)) {
          const maker = network.maker(tensor) ?? -1;
          let from = holdsStep(root.part, maker)
            ? this.#boxes.get(this.#inShownCopy(maker))
            : undefined;
          const isOfAnotherCopy = ({ part, shown }: MapFrame): boolean =>
            holdsStep(part, maker) &&
            holdsStep(part, step) &&
            !(holdsStep(shown, maker) && holdsStep(shown, step));
          const isCarried = ({ part, shown }: MapFrame): boolean =>
            shown.kind !== "layer" &&
            holdsStep(part, maker) &&
            holdsStep(part, step) &&
            copyOf(part, shown, maker) < copyOf(part, shown, step);
          if (this.#repeats.some(isCarried)) this.recurrent.add(to);
          if (from === to || this.#repeats.some(isOfAnotherCopy)) continue;
          if (!from && !this.#standsFor(step, slot)) continue;
          if (!from && !this.#isWorthABox(tensor, step, to.part)) continue;
          if (!from && !this.#inputs.has(tensor) && to.part.parts.length > 0) {
            const count = inputsOf.set(to, (inputsOf.get(to) ?? 0) + 1).get(to) as number;
            if (count > MOST_INPUTS.folded && maker < 0) continue;
          }
          from ??= this.#input(tensor);
          const link = links.get(`${from.key} ${to.key}`) ?? {
            from,
            to,
            tensors: [],
            views: [],
            isOfShownCopies: false,
          };
          links.set(`${from.key} ${to.key}`, link);
          link.isOfShownCopies ||= !this.copyHiding(step) && !this.copyHiding(maker);
          link.tensors.push(read);
          link.views.push(...views);
        }
      }
    }
    return [...links.values()];
  }
}
