// Has the worker measure the rows of the scene on show.

import type { Problem } from "../engine/protocol.js";
import { Query } from "../engine/query.js";
import { networkOf } from "../network/of-scene.js";
import { GRAINS, type Grain, type Profile } from "../scene/profile.js";
import type { LayerReport } from "../scene/scene.js";
import type { Store } from "../state/store.js";
import { profileOf } from "./profile.js";
import { type Row, depthRows, everyNthRow } from "./rows.js";
import { Spine } from "./spine.js";

export interface Measured {
  /** The stamp of the frame that this was made for. */
  stamp: string | undefined;
  /** If it is of one iteration of a run: which, and the code. */
  moment?: { iteration: number; code: string };
  /** The grains that the network has. */
  grains: Grain[];
  rows: Row[];
  reports: LayerReport[];
  profile: Profile;
}

export class SceneDepth {
  readonly #store: Store;
  readonly #query: Query<Measured>;
  #found: { stamp: string | undefined; rows: Record<Grain, Row[]> } | undefined;

  constructor(store: Store) {
    [this.#store, this.#query] = [store, new Query(() => store.redraw())];
  }

  get isBusy(): boolean {
    return this.#query.isBusy;
  }

  /** It may be of the scene before, until the worker has answered. */
  get measured(): Measured | undefined {
    return this.#query.latest?.value;
  }

  get isFresh(): boolean {
    return !this.isBusy && this.measured?.stamp === this.#store.frame?.stamp;
  }

  get problem(): Problem | undefined {
    return this.#query.latest?.problem;
  }

  /** Not while an edit is being run, since the worker holds one run at a time. */
  update(): void {
    const store = this.#store;
    const { frame, view } = store;
    if (!frame || frame.survey || store.isBusy) return;
    const { stamp, overview, steps } = frame;
    if (!this.#found || this.#found.stamp !== stamp)
      this.#found = {
        stamp,
        rows: depthRows(new Spine(networkOf(store.validScene, frame), overview), steps),
      };
    const all = this.#found.rows;
    const grains = GRAINS.filter((own) => all[own].length > 0);
    const grain = grains.includes(view.depthOf) ? view.depthOf : (grains[0] ?? "steps");
    const [request, { iteration }] = [store.request(), store];
    const moment =
      typeof iteration === "number" ? { iteration, code: frame.listing?.code ?? "" } : undefined;
    this.#query.get([stamp, grain], async (api) => {
      const { rows, stride } = everyNthRow(all[grain]);
      const { value: reports, problem } = await api.layers(request, rows);
      return problem
        ? { problem }
        : {
            value: {
              stamp,
              moment,
              grains,
              rows,
              reports,
              profile: profileOf(grain, rows, stride, reports),
            },
          };
    });
  }
}
