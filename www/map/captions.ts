// What is written in each box of a map, and what is said of it to someone who cannot see it.

import { counted, listOf, textWidth } from "../layout/text.js";
import { type Part, sizeOfPart } from "../network/parts.js";
import { shapeText } from "../scene/scene.js";
import type { Link, MapBox, MapFrame, Sheet } from "./sheet.js";

export const TYPE = { title: 12.5, note: 11 };
export const BOX = { height: 32, thumbnail: 24, padding: 4, sum: 20 };
const MOST_LETTERS = 30;

export interface Caption {
  title: string;
  /** What kind of thing it is, unless its title says so. */
  note: string;
  shape: string;
  /** A sum of two boxes is only a small sign, so that a residual stream reads as a line. */
  isSum: boolean;
}

/** The end of a long name tells most. */
const shortened = (text: string): string =>
  text.length > MOST_LETTERS ? `…${text.slice(1 - MOST_LETTERS)}` : text;

/** A long name loses the container that holds the layer, as `transformer.wte` does. */
const briefName = (name: string): string =>
  name.length > 12 ? (/[^.]+(\.\d+)*$/.exec(name)?.[0] ?? name) : name;

export function captionOf({ network, links }: Sheet, box: MapBox): Caption {
  const { part, tensor } = box;
  const facts = network.facts(tensor);
  const caption = (title: string, note = "", isSum = false): Caption => ({
    title: shortened(title),
    note: note === title ? "" : note,
    shape: facts.shape ? shapeText(facts.shape) : "",
    isSum,
  });
  if (!part) return caption(facts.title);
  if (part.kind === "repeat")
    return caption(
      part.parts[0]?.kind === "layer" ? briefName(part.title) : part.title,
      `× ${part.parts.length}`,
    );
  if (part.kind === "layer") return caption(briefName(part.title), part.note);
  if (part.kind !== "step" && part.kind !== "call") return caption(part.title, part.note);
  const { variable, role } = network.step(part.end - 1);
  const isSum = (): boolean =>
    role === "sum" && part.kind === "step" && links.filter(({ to }) => to === box).length === 2;
  if (!network.isSmall && isSum()) return caption(variable ?? part.title, "", true);
  return caption(variable ?? part.title, role === "view" && !network.isSmall ? "" : part.title);
}

export const titleWidth = (title: string): number => textWidth(title, 1.1 * TYPE.title);

export function sizeOfBox(
  { title, note, shape, isSum }: Caption,
  { part }: MapBox,
): [width: number, height: number] {
  if (isSum) return [BOX.sum, BOX.sum];
  const first = titleWidth(title) + (note ? 5 + textWidth(note, TYPE.note) : 0);
  const text = Math.max(first, textWidth(shape, 1.06 * TYPE.note));
  const margin = part?.parts.length ? 15 : 7;
  return [Math.ceil(BOX.thumbnail + 2.5 * BOX.padding + text + margin), BOX.height];
}

export const frameTitle = ({ shown }: MapFrame): string =>
  shortened(shown.kind === "layer" ? briefName(shown.title) : shown.title);

const stepsIn = (part: Part): string => counted(sizeOfPart(part), "step");

export function spokenName(sheet: Sheet, box: MapBox): string {
  const [{ network }, { part, tensor }] = [sheet, box];
  if (!part)
    return `${network.inputs.has(tensor) ? "Input" : "From before:"} ${network.facts(tensor).title}`;
  if (part.kind === "step") return `Step ${part.begin + 1}: ${network.step(part.begin).title}`;
  const { title, note } = captionOf(sheet, box);
  return `${title} ${note}`.trim();
}

const through = ({ isOfShownCopies }: Link): string =>
  isOfShownCopies ? "" : " by way of other copies";

/** Such as `att, 2×5×5. Reads q and k.` */
export function spokenFacts(sheet: Sheet, box: MapBox): string {
  const { network, links } = sheet;
  const { part, tensor } = box;
  const nameOf = (own: MapBox): string => captionOf(sheet, own).title;
  const [before, after] = [
    links.filter(({ to }) => to === box).map((link) => nameOf(link.from) + through(link)),
    links.filter(({ from }) => from === box).map((link) => nameOf(link.to) + through(link)),
  ];
  const { title, shape } = network.facts(tensor);
  return [
    part && sizeOfPart(part) > 1 && `${stepsIn(part)}.`,
    `${part ? `Gives ${title}` : title}${shape ? `, ${shapeText(shape)}` : ""}.`,
    before.length > 0 && `Reads ${listOf(before)}.`,
    sheet.recurrent.has(box) && "It reads the turn before.",
    after.length > 0 && `Feeds ${listOf(after)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
