// Writes and finds tensors as people know them. Rust works out the titles.

import type { Scene, TensorInfo } from "./scene.js";

type Titled = Pick<TensorInfo, "name" | "title" | "brief" | "within">;

/** As a scene itself gives it, which holds even while that scene is refused. */
export const givenTitle = ({ titles }: Pick<Scene, "titles">, name: string): string =>
  titles && Object.hasOwn(titles, name) ? `${titles[name]}` : name;

/** Such as `x[1,2]` or `(q @ k.T)[0,1]`. */
export function cellTitle(
  { title, isCompound }: Pick<TensorInfo, "title" | "isCompound">,
  index: readonly unknown[],
): string {
  return index.length ? `${isCompound ? `(${title})` : title}[${index.join(",")}]` : title;
}

/** For a list of all a network's tensors, where a title such as `att` comes once in each block. */
export const placedTitle = ({ title, brief, within }: Titled): string =>
  within && title === brief ? `${title} in ${within}` : title;

/** What a keyboard would make of a title. `blocks[0].x₁″` and `blocks.0.x1''` are alike. */
export const asTyped = (text: string): string =>
  text
    .normalize("NFKC")
    .replaceAll(/['’]/g, "′")
    .replaceAll(/(?<!\w)\s+|\s+(?!\w)/g, "")
    .replaceAll(/\[(\d+)]/g, ".$1");

/** The tensors that some text could mean, by the first of these ways that gives any. */
export function tensorsCalled<T extends Titled>(text: string, tensors: readonly T[]): T[] {
  const typed = asTyped(text);
  const bare = typed.replace(/^\((.*)\)$/, "$1");
  const inFull = ({ title, brief, within }: T): string =>
    asTyped(within && title === brief ? `${within}.${title}` : title);
  const ways: ((tensor: T) => boolean)[] = [
    ({ title }) => title === text.trim(),
    ({ name }) => name === text.trim(),
    (one) => [one.title, one.brief, placedTitle(one)].some((own) => asTyped(own) === bare),
    (one) => `.${inFull(one)}`.endsWith(`.${typed}`),
    // A path may begin with the variable that titles do without.
    (one) => !!one.within && inFull(one) === typed.slice(typed.indexOf(".") + 1),
    ({ title }) => asTyped(title).toLowerCase() === bare.toLowerCase(),
  ];
  for (const way of ways) {
    const found = tensors.filter(way);
    if (found.length > 0) return found;
  }
  return [];
}
