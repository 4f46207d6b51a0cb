// Runs a program in Tilescope, and holds what it prints against what the real library printed.

import { programOf } from "./libraries.mjs";
import { firstDifference, isSameLine, toleranceOf } from "./lines.mjs";
import { run } from "./rows.mjs";

/** @typedef {import("./libraries.mjs").Library} Library */
/** @typedef {import("./cases.mjs").Case & { answer: string, verdict: string, real?: string, ours?: string, excuse?: import("./libraries.mjs").Excuse }} Judged */

export const VERDICTS = {
  agrees: "agree on a result",
  raises: "raise in both",
  invalid: "raise in the library, and are refused as unmodelled",
  refused: "are refused as unmodelled",
  excused: "differ for a stated cause",
  differs: "differ",
};

/** @param {string} code @returns {{ printed: string, error?: string, isUnmodelled?: boolean }} */
export function ourAnswer(code) {
  try {
    const result = run({ code });
    const { printed } = result;
    result.free();
    return { printed };
  } catch (error) {
    if (!(error instanceof Error) || error.name !== "TilescopeError")
      throw new Error(`Tilescope broke down on:\n${code.slice(-800)}`, { cause: error });
    const isUnmodelled = Object(error).kind === "unmodelled";
    return { printed: "", error: error.message.split("\n")[0], isUnmodelled };
  }
}

/** Messages and the classes of errors are not compared. @param {string} line */
const lessReason = (line) => line.replace(/^([a-z ]+: raises).*/, "$1");

/** @param {Library} library @param {import("./cases.mjs").Case} one @param {string} answer The real one. @returns {Judged} */
export function judge(library, one, answer) {
  const { printed, error, isUnmodelled } = ourAnswer(programOf(library, one.body));
  const raises = answer.startsWith("result: raises");
  if (isUnmodelled) {
    const verdict = raises ? VERDICTS.invalid : VERDICTS.refused;
    return { ...one, answer, verdict, real: answer.split("\n")[0], ours: error };
  }
  const ours = error ? `an error that code cannot catch: ${error}` : printed;
  const difference = firstDifference(answer, ours, (a, b) =>
    isSameLine(lessReason(a), lessReason(b), toleranceOf(one.body + answer, a)),
  );
  if (!difference) return { ...one, answer, verdict: raises ? VERDICTS.raises : VERDICTS.agrees };
  const excuse = library.excuses.find(({ applies }) => applies({ ...one, ...difference }));
  const verdict = excuse ? VERDICTS.excused : VERDICTS.differs;
  return { ...one, answer, verdict, ...difference, excuse };
}
