// The offline file, which is the whole page in one piece of HTML and may carry a lesson, a scene or a model.

import { stringify } from "../../package/json.js";
import { type Lesson, titleOf } from "../lessons/lesson.js";

const PAGE = "tilescope-page";

const saved = (name: string): string | undefined =>
  document.querySelector(PAGE)?.getAttribute(name) ?? undefined;

/** The JSON of the lesson or the scene that this file was saved with. */
export const ownLesson = (): string | undefined => saved("lesson");
export const ownScene = (): string | undefined => saved("scene");
/** By name, the `data:` addresses of the files that it was saved with. */
export const ownFiles = (): Record<string, string> => JSON.parse(saved("files") ?? "{}");

/** ONNX Runtime's script and wasm, gzipped, if the page was saved with a model. */
export const ownRuntime = (): string[] | undefined => saved("runtime")?.split(" ");

export async function offlineFile(lesson: Lesson): Promise<Blob> {
  const copy = new DOMParser().parseFromString(await offlineMarkup(), "text/html");
  const page = copy.createElement(PAGE);
  page.setAttribute("lesson", stringify(lesson));
  copy.body.replaceChildren(page, ...copy.querySelectorAll("noscript"));
  copy.title = titleOf(lesson);
  return new Blob([`<!doctype html>${copy.documentElement.outerHTML}`], { type: "text/html" });
}

/** The offline file is its own source, and a site has a copy of it. */
async function offlineMarkup(): Promise<string> {
  if (import.meta.env.MODE === "offline") return document.documentElement.outerHTML;
  const response = await fetch("tilescope.html");
  if (!response.ok)
    throw new Error(
      `tilescope.html, which belongs beside this page, gave status ${response.status}`,
    );
  return response.text();
}
