// Bytes and seconds as the Sizes panel and the chips write them.

import { FEWEST_ROUNDED, counted, grouped } from "../layout/text.js";

const threeDigits = (value: number): string => grouped(Number(value.toPrecision(3)));

/** A tensor's sizes are mostly powers of two, which these units keep whole. */
export function binaryBytes(bytes: number): string {
  if (bytes < FEWEST_ROUNDED) return counted(bytes, "byte");
  const units = ["KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.min(units.length, Math.floor(Math.log2(bytes) / 10));
  const count = bytes / 1024 ** power;
  return `${Number.isInteger(count) ? grouped(count) : threeDigits(count)} ${units[power - 1]}`;
}

export function secondsText(seconds: number): string {
  const units = ["s", "ms", "µs", "ns", "ps"];
  const power = units.findIndex((_, own) => seconds * 1000 ** own >= 1 || seconds === 0);
  if (power < 0) return "under 1 ps";
  return `${threeDigits(seconds * 1000 ** power)} ${units[power]}`;
}
