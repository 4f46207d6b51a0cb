// The map of the scene on show, with its thumbnails, its trace and its faults.

import type { TemplateResult } from "lit";
import { stepOf } from "../engine/protocol.js";
import { Query } from "../engine/query.js";
import type { Glimpses } from "../engine/thumbnails.js";
import { withPngImage } from "../figure/export.js";
import type { Figure } from "../figure/figure.js";
import type { Thumbnail } from "../layout/frame.js";
import { ringsOf } from "../layout/thumbnail.js";
import type { Network } from "../network/network.js";
import { withId } from "../scene/overview.js";
import type { ListedCollective, MeshOverview, Overview, Trace } from "../scene/scene.js";
import { isOnShow, showCollective } from "../state/collectives.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import type { Collectives } from "./collectives.js";
import type { Mark, Reach } from "./figure.js";
import type { Flow } from "./plan.js";
import type { MapState } from "./moves.js";
import { MapView } from "./view.js";

const reaches = new WeakMap<Trace, Reach>();

function reachOf(overview: Overview, trace: Trace): Reach {
  const names = (ids: number[]): Set<string> =>
    new Set(ids.map((id) => withId(overview, id)?.name ?? ""));
  if (!reaches.has(trace))
    reaches.set(trace, {
      sources: names(trace.sources),
      readers: names(trace.readers),
    });
  return reaches.get(trace) as Reach;
}

const forwards = new WeakMap<MeshOverview, ListedCollective[]>();

/** None unless there are some. A scene that hides its gradients has only those of the forward pass. */
function collectivesOf(store: Store): Collectives | undefined {
  const { mesh } = store.frame?.overview ?? {};
  if (!mesh) return undefined;
  const forward =
    forwards.get(mesh) ?? mesh.collectives.filter(({ call }) => call.pass === "forward");
  forwards.set(mesh, forward);
  const all = store.shows("backward") ? mesh.collectives : forward;
  if (all.length === 0) return undefined;
  return {
    all,
    isOnShow: (one) => isOnShow(store, one),
    async show(one, tag) {
      const app = tag.closest(".app");
      showCollective(store, one);
      await store.idle();
      // The panel may be far down a narrow page, or may have taken the map's place.
      if (store.panel) app?.querySelector(".inspector")?.scrollIntoView({ block: "nearest" });
      if (!tag.isConnected)
        app?.querySelector<HTMLElement>(".inspector [aria-pressed=true]")?.focus();
    },
    isExplained: store.panel === "tiles",
  };
}

export class SceneMap {
  readonly #store: Store;
  readonly #view: MapView;
  readonly #query: Query<Glimpses>;
  #glimpses: Glimpses | undefined;

  constructor(store: Store, flow: Flow) {
    this.#store = store;
    this.#view = new MapView(flow, () => store.redraw());
    this.#query = new Query(() => store.redraw());
  }

  get isBusy(): boolean {
    return this.#query.isBusy || !this.#view.isMeasured;
  }

  render(context: Context, network: Network, marks: Mark[]): TemplateResult {
    this.#glimpses = this.#query.latest?.value;
    const drawn = this.#view.render(this.#state(context, network, marks));
    this.#ask();
    return drawn;
  }

  updated(): void {
    this.#view.updated();
  }

  figure(context: Context, network: Network, marks: Mark[]): Figure {
    const state = this.#state(context, network, marks);
    const thumbnail = (tensor: string): Thumbnail | undefined => {
      const own = state.thumbnail(tensor);
      return own && withPngImage(own);
    };
    return this.#view.figure({ ...state, thumbnail });
  }

  /** Not while an edit is being run, since the worker holds one run at a time. */
  #ask(): void {
    const [store, { inSight }] = [this.#store, this.#view];
    const { frame } = store;
    if (!frame || frame.survey || store.isBusy) return;
    const { selection } = frame.view;
    this.#query.get([frame.stamp, selection, inSight], (api) =>
      api.glimpses(store.request(), selection, inSight),
    );
  }

  #state({ store, pointer, look }: Context, network: Network, given: Mark[]): MapState {
    const [{ frame, view, problem }, { lights }] = [store, pointer];
    const glimpses = frame?.survey ? undefined : this.#glimpses;
    const thumbnail = (tensor: string): Thumbnail | undefined => {
      const own = glimpses?.thumbnails.get(tensor);
      const lit = lights.of(tensor);
      if (!own || lights.trace === frame?.trace) return own;
      return { ...own, ...ringsOf(lit, own.plane) };
    };
    const refused = problem && !store.isCoded ? network.steps[stepOf(problem) ?? -1] : undefined;
    const nan = store.tensor(glimpses?.firstNan);
    const value = frame && nan && withId(frame.overview, nan.subject.id);
    const marks = [
      ...given,
      ...(refused ? [{ tensor: refused.makes[0] ?? "", badge: "refused" }] : []),
      ...(value
        ? [
            {
              tensor: value.name,
              badge: "NaN",
              sentence: network.isSmall ? undefined : `NaN first appears in ${nan.title}.`,
            },
          ]
        : []),
    ];
    return {
      network,
      place: { step: Math.min(view.step, network.steps.length - 1), level: view.level },
      isStale: store.isStale && store.isCoded,
      look,
      thumbnail,
      reach: frame && lights.cell && lights.trace && reachOf(frame.overview, lights.trace),
      marks,
      collectives: collectivesOf(store),
      go: (place, input) => store.look({ ...place, action: 0, ...(input && { input }) }),
    };
  }
}
