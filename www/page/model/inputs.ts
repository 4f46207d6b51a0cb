// The fields in which a model's inputs, and anything else that it leaves open, are given.

import { type TemplateResult, html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { Feeds, OpenValue } from "../../../package/readers.js";
import { isModel } from "../../engine/file-names.js";
import { fileInput, typedList } from "../../forms/form.js";
import { DTYPES } from "../../forms/step-form.js";
import { counted } from "../../layout/text.js";
import { type DType, shapeText } from "../../scene/scene.js";
import { type Search, isFound, searchBox } from "../search-list.js";

/** A form costs a browser far more than a row does. */
const MAX_FIELDS = 20;

export interface Feeder {
  feeds: Feeds;
  wants(file: File): boolean;
  use(feeds: Feeds): void;
  useText(name: string, text: string, dtype: DType): void;
  /** Without a name, the file is an archive of all the inputs. */
  useFile(file: File, name?: string): void;
}

/** A model cannot run on a shape, so such an input gets cells. Ones suit both token ids and masks. */
export function withGeneratedCells(feeds: Feeds, inputs: OpenValue[]): Feeds | undefined {
  const complete = { ...feeds };
  for (const {
    name,
    recorded: { dtype, sizes },
  } of inputs) {
    const isFixed = dtype && sizes?.every((size) => typeof size === "number");
    const given = Object.hasOwn(feeds, name) ? feeds[name] : isFixed && { dtype, shape: sizes };
    if (!given) return undefined;
    const isFloat = (dtype ?? given.dtype).includes("float");
    const fill = isFloat
      ? { kind: "uniform", seed: 1, low: -1, high: 1 }
      : { kind: "constant", value: 1 };
    complete[name] = (
      "data" in given || "fill" in given ? given : { ...given, fill }
    ) as Feeds[string];
  }
  return complete;
}

/** For an axis that a model leaves open: a batch of one, and a few of whatever else. */
const OPEN_SIZES = { first: 1, other: 8 };

/** Gives each input that lacks one a shape. An axis with a name has the size that it has in any given input. */
export function withShapes(feeds: Feeds, inputs: OpenValue[]): Feeds {
  const known = new Map(
    inputs.flatMap(({ name, recorded }) =>
      Object.hasOwn(feeds, name)
        ? (recorded.sizes ?? []).map((size, axis) => [size, feeds[name]?.shape[axis]] as const)
        : [],
    ),
  );
  const guessed = inputs.flatMap(({ name, recorded: { dtype, sizes } }) => {
    const shape = sizes?.map((size, axis) =>
      typeof size === "number"
        ? size
        : (known.get(size) ?? OPEN_SIZES[axis === 0 ? "first" : "other"]),
    );
    return dtype && shape ? [[name, { dtype, shape }]] : [];
  });
  return { ...Object.fromEntries(guessed), ...feeds };
}

export function inputFields(inputs: OpenValue[], feeder: Feeder, search: Search): TemplateResult {
  const given = ([name, feed]: [string, Feeds[string]]): TemplateResult => {
    const { [name]: _forgotten, ...others } = feeder.feeds;
    const cells =
      "data" in feed ? "" : "fill" in feed ? ", with generated cells" : ", with no cells yet";
    return html`<p class="need">
      <b>${name}</b> is given as ${shapeText(feed.shape)} ${feed.dtype}${cells}
      <button aria-label="Forget ${name}" @click=${() => feeder.use(others)}>Forget</button>
    </p>`;
  };
  const open = inputs.filter(({ name }) => !Object.hasOwn(feeder.feeds, name));
  const matches =
    open.length > MAX_FIELDS ? open.filter(({ name }) => isFound(name, search)) : open;
  const hidden = open.length - Math.min(matches.length, MAX_FIELDS);
  const archive = html`<p class="need">
    All of them from one .npz: ${fileInput("archive of the inputs", (file) => feeder.useFile(file))}
  </p>`;
  return html`${Object.entries(feeder.feeds).map(given)}
  ${matches.slice(0, MAX_FIELDS).map((input) => needField(input, feeder))}
  ${hidden > 0 ? html`<p class="hint">${counted(hidden, "more input")}: search to find one.</p>` : nothing}
  ${open.length > MAX_FIELDS ? searchBox("input", open.length, search) : nothing}
  ${open.length > 1 ? archive : nothing}`;
}

/** A shape or numbers to type, or a tensor or a picture to choose or drop. */
export function needField({ name, kind, recorded }: OpenValue, feeder: Feeder): TemplateResult {
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const fields = new FormData(event.target as HTMLFormElement);
    const [dtype, text] = [fields.get("dtype") as DType, String(fields.get("text"))];
    if (fields.get("meaning") === "numbers") feeder.useText(name, text, dtype);
    else feeder.use({ ...feeder.feeds, [name]: { dtype, shape: typedList(text) } });
  };
  const drop = (event: DragEvent): void => {
    const [file, another] = event.dataTransfer?.files ?? [];
    // The model sorts out several files, and what is no input.
    if (!file || another || isModel(file) || feeder.wants(file)) return;
    event.preventDefault();
    event.stopPropagation();
    feeder.useFile(file, name);
  };
  const usual = recorded.dtype ?? (kind === "shape" ? "float32" : "int64");
  const meanings =
    kind === "value"
      ? ["numbers"]
      : usual.includes("float")
        ? ["shape", "numbers"]
        : ["numbers", "shape"];
  const sizes = recorded.sizes?.join(", ");
  const form = html`<form class="need" @submit=${submit} @drop=${drop}>
    <span><b>${name}</b>${sizes ? html` <small>[${sizes}]</small>` : nothing}</span>
    <select name="meaning" aria-label="what is typed for ${name}">
      ${meanings.map((meaning) => html`<option>${meaning}</option>`)}
    </select>
    <input
      type="text"
      name="text"
      required
      aria-label="${kind === "value" ? kind : meanings[0]} of ${name}"
      placeholder=${meanings[0] === "shape" ? "such as 1, 8, 64" : "such as 101, 7592, 102"}
      autocomplete="off"
    />
    <select name="dtype" aria-label="type of ${name}">
      ${(recorded.dtype ? [recorded.dtype] : DTYPES).map((dtype) => html`<option ?selected=${dtype === usual}>${dtype}</option>`)}
    </select>
    <button aria-label="Use for ${name}">Use</button>
    or ${fileInput(`tensor for ${name}`, (file) => feeder.useFile(file, name))}
  </form>`;
  // Keyed, so that typed text never passes to the field that takes this one's place.
  return html`${keyed(name, form)}`;
}
