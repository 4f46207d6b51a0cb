// What the package gives for a scene on a mesh, in the terms in which JAX's answers are kept.

import { readFileSync } from "node:fs";
import { run } from "../calls/rows.mjs";
import { list } from "../dice.mjs";

/** @typedef {{ shape: readonly number[], data: readonly unknown[] }} Shard */
/** @typedef {[pass: string, op: string, over: string, bytes: number]} Collective */
/** @typedef {{ name: string, code: string, shards: Record<string, Digest>, collectives?: Collective[] }} Entry */
/** @typedef {{ shape: readonly number[], sums: number[] }} Digest */

export const RECORD = new URL("record.json", import.meta.url);
export const DEVICES = 8;

/** @returns {{ jax: string, cases: Entry[] }} */
export const readRecord = () => JSON.parse(readFileSync(RECORD, "utf8"));

/** A tensor's gradient goes by "d" and its name. @param {object} scene @param {string[]} names */
export function ourAnswer(scene, names) {
  const result = run(Object(scene));
  /** @param {string} name @param {number} device @returns {Shard} */
  const shard = (name, device) =>
    Object(
      name.startsWith("d ")
        ? result.gradientShard(name.slice(2), device)
        : result.shard(name, device),
    ).toJSON();
  const shards = new Map(names.map((name) => [name, list(DEVICES, (i) => shard(name, i))]));
  /** @type {Collective[]} */
  const collectives = result.collectives().map((own) => [own.pass, own.op, own.over, own.bytes]);
  result.free();
  return { shards, collectives };
}

/** Each device's cells in one sum, with a weight for each place. @param {Shard[]} shards @returns {Digest} */
export const digest = (shards) => ({
  shape: shards[0]?.shape ?? [],
  sums: shards.map(({ data }) =>
    Number(
      data
        .map((cell, i) => Number(cell) * (2 + Math.sin(i)))
        .reduce((sum, term) => sum + term, 0)
        .toPrecision(9),
    ),
  ),
});

/** @param {readonly unknown[]} ours @param {readonly unknown[]} real @param {number} share Of the larger of a cell and 1. */
export const areClose = (ours, real, share) =>
  ours.length === real.length &&
  real
    .map(Number)
    .every((cell, i) => Math.abs(Number(ours[i]) - cell) <= share * Math.max(1, Math.abs(cell)));

/** Such as "2 all-gathers over X (896)", with the bytes of them all. @param {Collective[]} collectives @param {string} pass */
function described(collectives, pass) {
  const own = collectives.filter(([of]) => of === pass);
  const kinds = [...new Set(own.map(([, op, over]) => `${op} ${over}`))].toSorted();
  const words = kinds.map((kind) => {
    const count = own.filter(([, op, over]) => `${op} ${over}` === kind).length;
    const [op = "", over] = kind.split(" ");
    return `${count} ${op.replaceAll("_", "-")}${count > 1 ? "s" : ""}${over && ` ${over}`}`;
  });
  const bytes = own.reduce((sum, collective) => sum + collective[3], 0);
  return own.length > 0 ? `${words.join(", ")} (${bytes.toLocaleString("en")})` : "none";
}

/** The cells of a row of the table in docs/evidence.md. @param {string} name @param {Collective[]} ours @param {Collective[]} real */
export function rowOf(name, ours, real) {
  const cells = ["forward", "backward"].flatMap((pass) => {
    const [a, b] = [ours, real].map((all) => all.filter(([of]) => of === pass).map(String));
    const isSame = String(a?.toSorted()) === String(b?.toSorted());
    return [described(ours, pass), isSame ? "the same" : described(real, pass)];
  });
  return `| ${[name, ...cells].join(" | ")} |`;
}
