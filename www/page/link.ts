// Scenes and lessons in addresses: `#scene=` and `#lesson=` are URL-encoded JSON, and `#z=` is
// either one's JSON deflated, in base64url.

import { stringify } from "../../package/json.js";
import type { Lesson } from "../lessons/lesson.js";
import { type Scene, hasBulk, writtenCells } from "../scene/scene.js";

/** Up to here a link stays readable. */
const MAX_PLAIN = 1500;
const MAX_PACKED = 32_000;
/** More cells than this are not worth trying to pack. */
const MAX_LINKED_CELLS = 100_000;

/** Starts the fragment of what is too large for a link, and is kept in the browser. */
export const KEPT = "#kept=";

const through = (data: BlobPart, transform: GenericTransformStream): Response =>
  new Response(new Blob([data]).stream().pipeThrough(transform));

/** The fragment, or nothing if it is too large for a link. */
export async function toFragment(linked: Scene | Lesson): Promise<string | undefined> {
  const isScene = !("pages" in linked);
  if (isScene && hasBulk(linked) && writtenCells(linked) > MAX_LINKED_CELLS) return undefined;
  const json = stringify(linked);
  const plain = encodeURIComponent(json);
  if (plain.length <= MAX_PLAIN) return `#${isScene ? "scene" : "lesson"}=${plain}`;
  const bytes = new Uint8Array(
    await through(json, new CompressionStream("deflate-raw")).arrayBuffer(),
  );
  if (bytes.length > (MAX_PACKED * 3) / 4) return undefined;
  const base64 = btoa(String.fromCharCode(...bytes));
  return `#z=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** The JSON text in a fragment, or nothing if the fragment is empty. */
export async function fromFragment(fragment: string): Promise<string | undefined> {
  if (fragment.length <= 1) return undefined;
  const [, form, payload = ""] = /^#(scene|lesson|z)=(.*)$/s.exec(fragment) ?? [];
  if (!form) throw new Error("the part after # should start with scene=, lesson= or z=");
  if (form === "z" && payload.length > MAX_PACKED) {
    throw new Error(`it has ${payload.length} characters, past the limit of ${MAX_PACKED}`);
  }
  try {
    if (form !== "z") return decodeURIComponent(payload);
    const binary = atob(payload.replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(binary, (byte) => byte.charCodeAt(0));
    return await through(bytes, new DecompressionStream("deflate-raw")).text();
  } catch {
    throw new Error(`the text after #${form}= is damaged, or was cut short`);
  }
}

/** A lesson's fragment, opening on a page that is counted from 0. */
export const atPage = (fragment: string, page: number): string => `${fragment}&page=${page + 1}`;
