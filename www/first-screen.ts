// What the build needs to make the first screen quick. It runs this in Node, and no browser fetches it.

import { Client } from "./engine/client.js";
import { received } from "./engine/frames.js";
import { render } from "./engine/render.js";
import { inputText, sessionFor } from "./engine/sessions.js";
import { traceOf } from "./engine/tracing.js";
import { compose, toSvg } from "./figure/export.js";
import { lookOf } from "./figure/figure.js";
import { Lights } from "./figure/lights.js";
import type { Frame } from "./layout/frame.js";
import { OPERATORS, isCore } from "./scene/operators.js";
import { type Scene, VERSION, indexOf, sizeOf } from "./scene/scene.js";
import { PANELS, readView } from "./scene/view.js";
import { FIRST_SCENE } from "./state/draft.js";
import themes from "./styles/theme.css?raw";
import { watchProgress } from "./wasm/page.js";

export { initSync } from "./wasm/page.js";

/** About the stage's room on a screen of 1280×720. */
const ROOM = { width: 730, height: 470, textScale: 1 };

const client = new Client();

const frameOf = (scene: Scene): Frame =>
  received(
    render({
      ...client.request(scene),
      view: readView(scene.view),
      room: ROOM,
      panels: [...PANELS],
      refitFrom: 0,
    }),
  );

/** The first scene as SVG, in the light theme and then in the dark one. */
export function posters(): string[] {
  const frame = frameOf(FIRST_SCENE);
  const lights = new Lights(frame.view.selection, frame.trace);
  return [0, -1].map((theme) => {
    // The dark theme comes last, and leaves some colours as the light one has them.
    const colour = (name: string): string =>
      [...themes.matchAll(new RegExp(`--${name}: (.+);`, "g"))].at(theme)?.[1] ?? "";
    return toSvg(compose(frame, ["tensors"], lights, lookOf(colour, 1)));
  });
}

/** Does what a visitor is likely to do first: opens each of the six operators, and points at its cells. */
export function tour(): void {
  const examples = OPERATORS.filter(isCore).map(({ example }): Scene => ({
    version: VERSION,
    ...example,
  }));
  watchProgress(() => {});
  for (const scene of [FIRST_SCENE, ...examples]) {
    const { overview, view } = frameOf(scene);
    inputText(client.request(scene), "x");
    const session = sessionFor(client.request(scene));
    for (const { name, shape } of overview.tensors)
      for (let offset = 0; offset < sizeOf(shape); offset++)
        traceOf(session, view, { tensor: name, index: indexOf(offset, shape) });
  }
}
