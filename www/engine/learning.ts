// What the Learning panel asks of the worker.

import { decode } from "../../package/decode.js";
import { refusal } from "../../package/errors.js";
import { stringify } from "../../package/json.js";
import { type Edges, Learner, type Session, readRecords } from "../wasm/page.js";
import { bytesOf } from "./files.js";
import { type SceneRequest, outcome } from "./protocol.js";
import { sessionFor } from "./sessions.js";

/** A page may have several playgrounds that train at once. */
const KEPT_LEARNERS = 8;
const MAX_TABLE_BYTES = 16 << 20;

/** By program, the one used longest ago first. */
const learners = new Map<string, Learner>();

function learnerFor({ client, x, bulks, graph }: SceneRequest): Learner {
  const given = [x, ...bulks].map((input) => input?.key);
  const key = stringify([client, graph.code, graph.tensors, graph.rules, given]);
  const learner = learners.get(key) ?? new Learner();
  learners.delete(key);
  learners.set(key, learner);
  for (const [old, unused] of [...learners].slice(0, -KEPT_LEARNERS)) {
    unused.free();
    learners.delete(old);
  }
  return learner;
}

/** Whether the scene has a Learning tab. It is asked once for each session. */
export const offersLearning = (session: Session, request: SceneRequest): boolean =>
  request.graph.code !== undefined && learnerFor(request).hasSomething(session);

export const learningApi = {
  learning: (request: SceneRequest) =>
    outcome(() => learnerFor(request).pictures(sessionFor(request))),
  readRecords: (file: File, edges: Edges) =>
    outcome(async () => {
      if (file.size > MAX_TABLE_BYTES)
        throw refusal(
          "",
          `a table to train on has up to ${MAX_TABLE_BYTES} bytes (16 MiB)`,
          "limit",
        );
      return readRecords(decode(await bytesOf(file)), edges);
    }),
};
