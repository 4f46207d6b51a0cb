// The outline's small pictures.

import type { Session } from "../wasm/page.js";
import type { Thumbnail } from "../layout/frame.js";
import { NEARBY_STEPS, THUMBNAIL } from "../layout/outline.js";
import { paletteFor, toRgba } from "../layout/palette.js";
import { isGradient, isOfStep, named, withId } from "../scene/overview.js";
import { type Overview, type TensorInfo, range, sizeOf } from "../scene/scene.js";
import { type View, selectedTensor } from "../scene/view.js";
import { toBitmapUrl } from "./bitmap.js";

/** Moving the selection asks for the same pictures again. */
const drawn = new WeakMap<Session, Map<string, string>>();

/** Of a tensor of rank 3 or more, it shows the first matrix. */
function imageOf(session: Session, { name, shape, scale }: TensorInfo): string {
  const images = drawn.get(session) ?? new Map<string, string>();
  drawn.set(session, images);
  const ranges = shape.map((len, axis): [number, number] => [0, axis < shape.length - 2 ? 1 : len]);
  const window = { tensor: name, ranges, colouring: "value" } as const;
  const palette = toRgba(paletteFor("value", scale));
  const image =
    images.get(name) ??
    toBitmapUrl(
      session.raster(window, shape.at(-1) ?? 1, THUMBNAIL.width, THUMBNAIL.height, palette),
    );
  images.set(name, image);
  return image;
}

export function thumbnailsOf(
  session: Session,
  overview: Overview,
  view: View,
): Map<string, Thumbnail> {
  const selected = named(overview, selectedTensor(view.selection));
  const nearby = range(overview.steps.length).filter(
    (k) => Math.abs(k - view.step) <= NEARBY_STEPS,
  );
  const values = overview.tensors.filter(
    (info) =>
      info.subject.role === "value" && nearby.some((step) => isOfStep(overview, info, step)),
  );
  const thumbnail = (value: TensorInfo): Thumbnail => {
    const info =
      (selected && isGradient(selected) && withId(overview, value.subject.id, "gradient")) || value;
    const { name, shape } = info;
    return { name, shape, image: sizeOf(shape) > 0 ? imageOf(session, info) : undefined };
  };
  return new Map(values.map((value) => [value.name, thumbnail(value)]));
}
