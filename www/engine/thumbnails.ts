// The outline's small pictures.

import type { Session } from "../wasm/page.js";
import type { Thumbnail } from "../layout/frame.js";
import { MAX_OUTLINED_STEPS, THUMBNAIL } from "../layout/outline.js";
import { paletteFor, toRgba } from "../layout/palette.js";
import { idsNear, isGradient, named, withId } from "../scene/overview.js";
import { type Colouring, type Overview, type TensorInfo, sizeOf } from "../scene/scene.js";
import { type View, selectedTensor } from "../scene/view.js";
import { toBitmapUrl } from "./bitmap.js";
import { remembered } from "./sessions.js";

/** Of a tensor of rank 3 or more, it shows the first matrix. */
export function imageOf(
  session: Session,
  { name, shape, scale }: TensorInfo,
  colouring: Colouring = "value",
): string {
  const ranges = shape.map((len, axis): [number, number] => [0, axis < shape.length - 2 ? 1 : len]);
  const [window, palette] = [
    { tensor: name, ranges, colouring },
    toRgba(paletteFor(colouring, scale)),
  ];
  return remembered(session, ["image", name, colouring], () =>
    toBitmapUrl(
      session.raster(window, shape.at(-1) ?? 1, THUMBNAIL.width, THUMBNAIL.height, palette),
    ),
  );
}

export function thumbnailsOf(
  session: Session,
  overview: Overview,
  view: View,
): Map<string, Thumbnail> {
  const selected = named(overview, selectedTensor(view.selection));
  const values = idsNear(overview, view.step, MAX_OUTLINED_STEPS).flatMap(
    (id) => withId(overview, id) ?? [],
  );
  const thumbnail = (value: TensorInfo): Thumbnail => {
    const info =
      (selected && isGradient(selected) && withId(overview, value.subject.id, "gradient")) || value;
    const { name, shape } = info;
    return { name, shape, image: sizeOf(shape) > 0 ? imageOf(session, info) : undefined };
  };
  return new Map(values.map((value) => [value.name, thumbnail(value)]));
}
