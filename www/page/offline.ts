// The offline file, which is the whole page in one piece of HTML and may carry a lesson.

import { stringify } from "../../package/json.js";
import { type Lesson, titleOf } from "../lessons/lesson.js";

const PAGE = "tilescope-page";

/** The JSON of the lesson that this file was saved with. */
export const ownLesson = (): string | undefined =>
  document.querySelector(PAGE)?.getAttribute("lesson") ?? undefined;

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
