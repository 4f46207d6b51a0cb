import type { Lesson } from "../lessons/lesson.js";

/** In the order of their file names. */
export const COURSE = Object.values(
  import.meta.glob<Lesson>("./*.json", { eager: true, import: "default" }),
);
