// The lesson format: a title, and pages that each put a caption over a scene.

import { stringify } from "../../package/json.js";
import { ask } from "../engine/engine.js";
import { ProblemError, invalid } from "../engine/protocol.js";
import { listOf } from "../layout/text.js";
import { type Scene, VERSION } from "../scene/scene.js";
import { ASKS, readView, taskOf, unusableKeys } from "../scene/view.js";
import { FIRST_VERSION, upgraded, versioned } from "../state/upgrade.js";

export interface Page {
  caption: string;
  scene: Scene;
}

export interface Lesson {
  version: typeof VERSION;
  title: string;
  pages: Page[];
}

export const MAX_PAGES = 200;
const MAX_LENGTHS = { title: 200, caption: 4000 };

export const titleOf = ({ title }: Lesson): string => title.trim() || "Untitled lesson";

/** By its keys, so that a lesson which is not quite JSON is still refused as a lesson. */
export const looksLikeLesson = (text: string): boolean =>
  /"(pages|input|steps|code|view)"\s*:/.exec(text)?.[1] === "pages";

/** Throws an error that says which page is wrong, and why. */
export async function readLesson(text: string): Promise<Lesson> {
  const json = parse(text);
  const { version = VERSION } = Object(json) as { version?: unknown };
  if (version !== FIRST_VERSION && version !== VERSION)
    throw new Error(
      `it is version ${stringify(version).slice(0, 40)}, but this release reads versions ${FIRST_VERSION} to ${VERSION}`,
    );
  const { title, pages } = fields(json, "a lesson", ["version", "title", "pages"]);
  if (!Array.isArray(pages) || pages.length === 0)
    throw new Error("a lesson needs a list of at least one page");
  if (pages.length > MAX_PAGES)
    throw new Error(`it has ${pages.length} pages, past the limit of ${MAX_PAGES}`);
  const lesson: Lesson = { version: VERSION, title: prose(title, "title"), pages: [] };
  const read = await Promise.allSettled(pages.map((page) => readPage(page, version)));
  for (const [i, page] of read.entries()) {
    if (page.status === "rejected")
      throw new Error(`page ${i + 1}: ${(page.reason as Error).message}`);
    lesson.pages.push(page.value);
  }
  return lesson;
}

/** `version` is that of its lesson. */
export async function readPage(json: unknown, version: Scene["version"] = VERSION): Promise<Page> {
  const { caption, scene } = fields(json, "a page", ["caption", "scene"]);
  if (scene === undefined) throw new Error("a page needs a scene");
  const { view } = Object(scene) as Scene;
  // Ignoring this setting, as other unusable ones are, would give the answer away.
  if (unusableKeys(view).includes("view.ask"))
    throw new ProblemError(invalid(`the choices are ${listOf(Object.keys(ASKS))}`, "view.ask"));
  const words = prose(caption, "caption");
  // Whatever is not an object goes as it is, for Rust to say what it is.
  const isObject = scene instanceof Object && !Array.isArray(scene);
  const read = isObject ? await upgraded(versioned({ steps: [], ...scene }, version)) : scene;
  const problem = (await ask((api) => api.checkPage(stringify(read), taskOf(readView(view)))))
    ?.problem;
  if (problem) throw new ProblemError(problem);
  return { caption: words, scene: read as Scene };
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`this is not JSON: ${(cause as Error).message}`, { cause });
  }
}

function fields(json: unknown, noun: string, keys: string[]): Record<string, unknown> {
  const listed = keys.join(", ");
  if (!(json instanceof Object) || Array.isArray(json))
    throw new Error(`${noun} is an object with these keys: ${listed}`);
  const unknown = Object.keys(json).find((key) => !keys.includes(key));
  if (unknown !== undefined)
    throw new Error(`unknown key "${unknown.slice(0, 40)}"; ${noun} has ${listed}`);
  return json as Record<string, unknown>;
}

function prose(text: unknown = "", key: keyof typeof MAX_LENGTHS): string {
  if (typeof text !== "string") throw new Error(`the ${key} is not text`);
  if (text.length > MAX_LENGTHS[key])
    throw new Error(
      `the ${key} has ${text.length} characters, past the limit of ${MAX_LENGTHS[key]}`,
    );
  return text;
}
