import { stringify } from "../../package/json.js";
import { type Lesson, titleOf } from "./lesson.js";

export function download(blob: Blob, name: string): void {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(blob),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export const downloadJson = (value: object, name: string): void =>
  download(new Blob([stringify(value)], { type: "application/json" }), `${name}.json`);

/** The first words of its title, without an extension. */
export const fileName = (lesson: Lesson): string =>
  titleOf(lesson)
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu)
    ?.slice(0, 8)
    .join("-") ?? "lesson";

export const saveLesson = (lesson: Lesson): void => downloadJson(lesson, fileName(lesson));
