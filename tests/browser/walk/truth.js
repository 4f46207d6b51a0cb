// Holds what the page shows against its scene, which the package runs afresh.

import { inflateRawSync } from "node:zlib";
import { Tensor, init, run } from "tilescope";
import { expect } from "../support.js";

await init();

/** What someone wrote, apart from how they look at it. Code stands for its steps. */
export function contentOf({ view = {}, steps = [], ...whole }) {
  const { inputs: _inputs, version: _version, iteration: _iteration, ...scene } = whole;
  const { labels, pinned, axisNames, axes } = view;
  return {
    ...scene,
    steps: scene.code === undefined ? steps : [],
    labels,
    pinned,
    axisNames,
    axes,
  };
}

const numberIn = (text) =>
  ({ true: 1, false: 0, "∞": Infinity, "-∞": -Infinity, inf: Infinity, "-inf": -Infinity })[
    `${text}`.replaceAll("−", "-")
  ] ?? Number(`${text}`.replaceAll("−", "-"));

/** A cell is written with the fewest digits that identify it in its type. */
const isWrittenAs = (cell, text, dtype) => {
  const [value, written] = [numberIn(cell), numberIn(text)];
  const slack = { float16: 1e-3, bfloat16: 1e-2, float32: 2e-7 }[dtype] ?? 0;
  return (
    Object.is(value + 0, written + 0) ||
    Math.abs(value - written) <= slack * (Math.abs(value) + 1e-4)
  );
};

function attempt(action) {
  try {
    return action();
  } catch (error) {
    if (error.name !== "TilescopeError") throw error;
    return undefined;
  }
}

const tensorNamed = (result, name) =>
  attempt(() => result.value(name)) ??
  (name.startsWith("d") ? attempt(() => result.gradient(name.slice(1))) : undefined);

const isOfDropoutOrOneHot = (name) => /^(mask\d*|dv)′*$/.test(name);

function expectCellsOf(result, cells) {
  const tensors = new Map();
  const wrong = cells.filter(({ tensor: name, index, exact }) => {
    if (isOfDropoutOrOneHot(name)) return false;
    if (!tensors.has(name)) tensors.set(name, tensorNamed(result, name)?.toJSON());
    const { shape, data, dtype } = tensors.get(name) ?? {};
    const at = index.split(",");
    const offset = shape?.reduce((sum, len, axis) => sum * len + Number(at[axis]), 0);
    return !shape || !isWrittenAs(data[offset], exact, dtype);
  });
  expect(wrong.slice(0, 3), "cells that are not the scene's").toEqual([]);
}

function sceneIn(link) {
  const [, form, payload] = /#(scene|z)=([^&]*)$/.exec(link) ?? [];
  const text = form === "z" ? inflateRawSync(Buffer.from(payload, "base64url")) : payload;
  return form && JSON.parse(form === "z" ? text : decodeURIComponent(text));
}

function expectFieldsOf({ scene, code, numbers, input, isUnreadable }) {
  if (code !== undefined) expect(code, "the editor's code").toBe(scene.code);
  const given = input === "x" ? scene.input : scene.tensors?.[input];
  const tensor = numbers && !isUnreadable && attempt(() => Tensor.from(given).toJSON());
  if (!tensor) return;
  const written = numbers.match(/[-−]?(\d[\d.]*(e[-+−]?\d+)?|inf|∞)|nan|true|false/gi) ?? [];
  expect(written, "the box of numbers").toHaveLength(tensor.data.length);
  // Typed text stands as it was typed, also where its type has rounded it.
  const isExact = !given.data || tensor.dtype.includes("float");
  const wrong = written.filter((text, i) => !isWrittenAs(tensor.data[i], text, tensor.dtype));
  if (isExact) expect(wrong, "numbers that are not the input's").toEqual([]);
}

/** The package runs no code that fails. So the code is cut at its fault, or catches one that is inside a call. */
function upToFault(code, { fault, caller }) {
  if (caller === undefined) return code.slice(0, code.lastIndexOf("\n", fault) + 1);
  const { index } = [...code.slice(0, caller + 1).matchAll(/^[^\s#)\]]/gm)].at(-1);
  const rest = code.slice(index).replaceAll(/^/gm, "    ");
  return `${code.slice(0, index)}try:\n${rest}\nexcept Exception:\n    pass\n`;
}

export function expectTruth(seen) {
  const { scene, drawn, isRefused, hasFaultyCode, isDimmed, cells, link, program, text } = seen;
  expect(text).not.toMatch(/the engine failed|undefined|\[object /);
  expectFieldsOf(seen);
  if (isRefused) expect(program, "a program to copy, of a scene that is refused").toBeUndefined();
  const linked = link && sceneIn(link);
  // An exercise shows a problem that was drawn from its scene.
  if (seen.isExercise) return;
  if (linked && (!isRefused || hasFaultyCode)) {
    expect(contentOf(linked), "the link's scene").toEqual(contentOf(scene));
    expect(linked.iteration, "the link's iteration").toBe(scene.iteration);
  }
  const { iteration } = drawn;
  if (seen.iteration && iteration !== "after")
    expect(seen.iteration, "the band's iteration").toBe(iteration.toLocaleString("en"));
  if (isRefused && (isDimmed || cells.length === 0)) return;
  if (isRefused) {
    expect(scene.code?.startsWith(drawn.code), "the picture is of the first lines").toBe(true);
    expect([drawn.input, drawn.tensors]).toEqual([scene.input, scene.tensors]);
  }
  const {
    labels = {},
    pinned = {},
    axisNames: _,
    axes = {},
    ...graph
  } = contentOf(isRefused ? drawn : scene);
  if (isRefused && iteration === undefined && graph.code === scene.code)
    graph.code = upToFault(scene.code, seen);
  const result = run(graph.code === undefined ? graph : { ...graph, steps: undefined, iteration });
  expectCellsOf(result, cells);
  const mentioned = graph.code === undefined ? Object.keys({ ...labels, ...axes, ...pinned }) : [];
  const strays = [...mentioned, ...seen.saveable].filter(
    (name) => !isOfDropoutOrOneHot(name) && !tensorNamed(result, name),
  );
  expect(strays, "names of no tensor").toEqual([]);
}
