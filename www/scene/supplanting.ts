// Puts a tensor from outside in the place of one that a scene's code makes.

import { inputNamed } from "./graph.js";
import type { Listing, Remark, Scene } from "./scene.js";

const firstUse = ({ expressions }: Listing, name: string): Remark | undefined =>
  expressions
    .filter(({ text }) => text === name)
    .toSorted((a, b) => a.from - b.from || b.to - a.to)[0];

/** The scene's name for one of its code's inputs, which differs if the code assigns to it. None if the code makes it. */
export function givenAs(scene: Scene, listing: Listing, name: string): string | undefined {
  if (listing.given.includes(name) || !listing.inputs.includes(name)) return name;
  const use = firstUse(listing, name);
  const written = use && scene.code?.slice(use.from, use.to);
  return written && written !== name && inputNamed(scene, written) ? written : undefined;
}

/** The inputs that the code reads or makes. */
export const usedInputs = (listing: Listing): string[] =>
  listing.inputs.filter((name) => listing.hasTensors && !listing.unread.includes(name));

/** Whether the code gives this name to a tensor of its own, and never reads the scene's. */
export const isOvershadowed = (scene: Scene, listing: Listing, name: string): boolean =>
  !listing.given.includes(name) &&
  !usedInputs(listing).some((own) => givenAs(scene, listing, own) === name);

export interface Supplanting {
  /** The variable that the code assigns, under which the scene now gives the tensor. */
  variable: string;
  line: number;
  change(scene: Scene): Scene;
}

/**
 * The assignment that makes this input becomes a comment, so that the code reads the scene's tensor.
 * There is no way if it is not a whole assignment, as with a layer's weights.
 */
export function supplanting(scene: Scene, listing: Listing, name: string): Supplanting | undefined {
  const { code = "" } = scene;
  const made = firstUse(listing, name);
  if (!made) return undefined;
  const assignment = /^([\p{L}_][\p{L}\d_]*) *= *(?:\(\s*)*(?![^])/mu.exec(
    code.slice(0, made.from),
  );
  const closing = /^(?:\s*\))*(?=[ \t]*(?:#|\r?\n|$))/.exec(code.slice(made.to));
  if (!assignment || !closing) return undefined;
  const [start, end, variable = ""] = [
    assignment.index,
    made.to + closing[0].length,
    assignment[1],
  ];
  // The variable would keep an earlier value, or lines above would read the new tensor too.
  const words = code
    .slice(0, start)
    .replaceAll(/#.*/g, "")
    .split(/[^\p{L}\d_.]+/u);
  if (words.some((word) => word.split(".")[0] === variable)) return undefined;
  const comment = code.slice(start, end).replaceAll(/^/gm, "# ");
  return {
    variable,
    line: code.slice(0, start).split("\n").length,
    change: (now) => ({
      ...now,
      code: code.slice(0, start) + comment + code.slice(end),
      // That may have been the only line that named the library.
      rules: now.rules ?? listing.rules,
    }),
  };
}
