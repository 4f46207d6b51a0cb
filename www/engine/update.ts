// What the Update panel asks of the worker.

import type { Session } from "../wasm/page.js";
import type { SceneRequest } from "./protocol.js";

/** Whether the scene has a Update tab. It is asked once for each session. */
export const offersUpdate = (_session: Session, _request: SceneRequest): boolean => false;

export const updateApi = {};
