// The gradient that arrives at the last result: picked, or typed.

import { html, nothing } from "lit";
import { within } from "../engine/protocol.js";
import { ask } from "../engine/engine.js";
import { cellName } from "../layout/text.js";
import { withView } from "../scene/edits.js";
import { lastResult, named, upstreamOf } from "../scene/overview.js";
import {
  type Overview,
  type Scene,
  type TypedTensor,
  type UpstreamPick,
  same,
} from "../scene/scene.js";
import { type Control, type Form, type Typed, nudge, select, typedList } from "./form.js";
import type { Numbers } from "./numbers.js";

const PICKS = {
  auto: "automatic",
  ones: "ones",
  count: "a count",
  cell: "one cell",
  cross_entropy: "cross-entropy",
};

/** One label for every row, or one for each. */
function readLabels(text: string): Typed | Typed[] {
  const labels = typedList(text);
  return labels.length > 1 ? labels : (labels[0] ?? "");
}

const titleOf = (overview: Overview | undefined, name: string): string =>
  named(overview, name)?.title ?? name;

/** Why a gradient is missing, or why the backward pass starts where it does. */
export function gradientHint(overview: Overview): string | undefined {
  const { missingGradient, cancelled } = overview;
  if (missingGradient || !cancelled?.start) return missingGradient;
  const { start, gradient } = cancelled;
  return `The backward pass starts from ${cellName(titleOf(overview, start.tensor), start.index)} alone, since ones would leave ${titleOf(overview, gradient)} at 0.`;
}

export function upstreamSection(form: Form, numbers: Numbers): Control {
  const { store } = form;
  const result = lastResult(store.frame?.overview);
  const hasGradient = store.frame?.overview.tensors.some(
    ({ subject }) => subject.role === "gradient",
  );
  if (!result || !(hasGradient || within(store.problem?.path ?? "", "upstream"))) return nothing;
  const upstream = store.scene.upstream ?? { kind: "ones" };
  const pick = "kind" in upstream ? upstream : undefined;
  const name = (store.frame && upstreamOf(store.frame.overview)?.name) ?? "";
  const cancelled = store.frame?.overview.cancelled;
  const set = (value: Scene["upstream"], key?: string): void =>
    store.edit((scene) => ({ ...scene, upstream: value }), { group: key && `upstream ${key}` });
  const adopt = ({ shape, data, notes = [] }: TypedTensor): void => {
    set({ dtype: result.dtype, shape, data }, "numbers");
    store.notify(...notes);
  };
  const choose = async (kind: UpstreamPick["kind"] | "typed"): Promise<void> => {
    if (kind === "cell")
      return set({ kind, index: cancelled?.start?.index ?? result.shape.map(() => 0) });
    if (kind !== "typed") return set(kind === "cross_entropy" ? { kind, label: 0 } : { kind });
    const read = await ask((api) => api.asTyped(store.request(), name));
    if (read?.value) set({ dtype: result.dtype, shape: result.shape, data: read.value.data });
  };
  const kinds = {
    ...PICKS,
    ...((store.frame?.editable.includes(name) || !pick) && { typed: "typed numbers" }),
  } as Record<UpstreamPick["kind"] | "typed", string>;

  let detail: Control = nothing;
  if (!pick) {
    detail = numbers.render("upstream numbers", store.frame?.texts.get(name), adopt);
  } else if (pick.kind === "auto") {
    detail = html`<p class="hint">Ones, or one cell where ones would come to nothing.</p>`;
  } else if (pick.kind === "ones" && cancelled) {
    detail = html`<p class="hint">
      Ones leave ${titleOf(store.frame?.overview, cancelled.gradient)} at 0, but for rounding. One
      cell shows more.
    </p>`;
  } else if (pick.kind === "cell") {
    detail = form.row(
      "cell",
      [],
      form.list({
        path: "upstream.index",
        label: "upstream cell",
        value: pick.index,
        set: (index) => set({ ...pick, index }, "cell"),
      }),
    );
  } else if (pick.kind === "cross_entropy") {
    detail = form.row(
      "label",
      [],
      form.text(
        {
          path: "upstream.label",
          label: "label",
          value: pick.label,
          set: (label) => set({ ...pick, label }, "label"),
        },
        readLabels,
        (labels) => [labels].flat().join(", "),
        nudge(1),
      ),
    );
  }
  const gradient = upstreamOf(store.frame?.overview)?.brief ?? `d${result.brief}`;
  const fields = html`<p class="hint">
      ${gradient} says how a loss changes with each cell of ${result.brief}. The backward pass
      starts from it.
    </p>
    ${form.row("values", ["upstream.kind"], select("upstream gradient", kinds, pick?.kind ?? "typed", choose))}
    ${detail} ${form.error("upstream")} ${setAside(form, result.shape, result.dtype)}`;
  const automatic = cancelled?.start ? "cell" : "ones";
  const title = html`<b>Gradient ${gradient}</b>
    <small>${kinds[pick?.kind === "auto" ? automatic : (pick?.kind ?? "typed")]}</small>`;
  const isNeeded = form.isCurated || !!store.view.setAside;
  return html`<section aria-label="Upstream gradient">
    ${form.fold("upstream", title, fields, { paths: ["upstream"], isNeeded })}
  </section>`;
}

function setAside({ store }: Form, shape: number[], dtype: TypedTensor["dtype"]): Control {
  const kept = store.view.setAside;
  if (!kept || !dtype) return nothing;
  const restore = (): void =>
    store.edit((scene) =>
      withView({ ...scene, upstream: { ...kept, dtype } }, { setAside: undefined }),
    );
  return same(kept.shape, shape)
    ? html`<button @click=${restore}>Bring back the typed gradient</button>`
    : html`<p class="hint">
        A typed gradient is set aside until the result is ${kept.shape.join("×") || "a scalar"}
        again.
      </p>`;
}
