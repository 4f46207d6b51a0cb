// A question about the scene on its mesh, which is asked again when either changes.

import type { Outcome } from "../engine/protocol.js";
import { Query } from "../engine/query.js";
import type { MeshAxes } from "../scene/mesh.js";
import type { StrategyQuestion, StrategyReport } from "../scene/scene.js";
import type { Store } from "../state/store.js";

/** As they were typed, or else as the code makes them. */
export const meshAxesOf = ({ scene, frame }: Store): MeshAxes =>
  scene.mesh
    ? Object.entries(scene.mesh)
    : (frame?.overview.mesh?.axes ?? []).map(({ name, size }) => [name, size]);

export class StrategyQuery {
  readonly #store: Store;
  readonly #query: Query<StrategyReport>;
  readonly #ofLastRun: Query<StrategyReport>;
  #answered: StrategyReport | undefined;

  constructor(store: Store) {
    [this.#store, this.#query] = [store, new Query(() => store.redraw())];
    this.#ofLastRun = new Query(() => store.redraw());
  }

  get isBusy(): boolean {
    return this.#query.isBusy || this.#ofLastRun.isBusy;
  }

  /** The latest answer, which may be to an earlier question. */
  ask(question: StrategyQuestion): Outcome<StrategyReport> | undefined {
    const store = this.#store;
    // The worker keeps one run, and is making the next.
    if (store.isBusy) return this.#query.latest;
    return this.#query.get([store.frame?.stamp ?? store.authoredScene, question], (api) =>
      api.strategy(store.request(), question),
    );
  }

  /** Where a sharding is refused, it answers for the mesh as it was typed, so that one can choose another. */
  ofDraft(question: StrategyQuestion): StrategyReport | undefined {
    const store = this.#store;
    const arrangement = store.problem?.path.startsWith("placement")
      ? {
          mesh: meshAxesOf(store),
          placement: { ...this.#shardingsOfCode(), ...store.scene.placement },
        }
      : undefined;
    return (this.#answered = this.ask({ ...question, arrangement })?.value ?? this.#answered);
  }

  /** The shardings that the code gave its tensors, the last time that the scene could be run. */
  #shardingsOfCode(): StrategyReport["placement"] {
    const store = this.#store;
    if (store.isCoded && !store.isBusy)
      this.#ofLastRun.get([store.frame?.stamp], (api) => api.strategy(store.request(), {}));
    const { placement = {}, isOfCode } = this.#ofLastRun.latest?.value ?? {};
    const isCoded = (name: string): boolean =>
      !Object.hasOwn(store.validScene.placement ?? {}, name);
    return Object.fromEntries(
      Object.entries(store.isCoded && isOfCode ? placement : {}).filter(([name]) => isCoded(name)),
    );
  }
}
