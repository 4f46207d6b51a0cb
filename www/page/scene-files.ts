// Tells which file holds a scene, a lesson or a program, and reads it.

import { decode } from "../../package/decode.js";
import { isProgram } from "../engine/file-names.js";
import { AUTOMATIC } from "../scene/edits.js";
import type { View } from "../scene/view.js";

/** Scene files are JSON text, which is slow far past this. */
const MAX_SCENE_BYTES = 256 << 20;

export const mayBeScene = (file: File): boolean =>
  isProgram(file) || /\.(json|txt)$/i.test(file.name);

export async function firstScene(files: File[]): Promise<File | undefined> {
  const areScenes = await Promise.all(files.map(isScene));
  return files[areScenes.indexOf(true)];
}

async function isScene(file: File): Promise<boolean> {
  if (!mayBeScene(file) || file.size > MAX_SCENE_BYTES) return false;
  if (isProgram(file)) return true;
  const start = await textOf(file.slice(0, 4096)).catch(() => "");
  return /"(input|steps|code|version|pages)"\s*:/.test(start);
}

export async function sceneTextOf(file: File, view: Partial<View> | undefined): Promise<string> {
  const text = await textOf(file);
  // The editor counts a line's end as one character, and so must the positions in the code.
  if (!isProgram(file)) return text;
  return JSON.stringify({ code: text.replaceAll(/\r\n?/g, "\n"), upstream: AUTOMATIC, view });
}

const textOf = async (file: Blob): Promise<string> =>
  decode(new Uint8Array(await file.arrayBuffer()));
