// The map's small pictures.

import type { Session } from "../wasm/page.js";
import type { Thumbnail } from "../layout/frame.js";
import { paletteFor, toRgba } from "../layout/palette.js";
import { type Rings, THUMBNAIL_SIDE, planeOf, ringsOf } from "../layout/thumbnail.js";
import { isGradient, named, withId } from "../scene/overview.js";
import { type Colouring, type TensorInfo, sizeOf } from "../scene/scene.js";
import type { Selection } from "../scene/view.js";
import { toBitmapUrl } from "./bitmap.js";
import { overviewOf, remembered } from "./sessions.js";

export interface Glimpses {
  /** By the name of a value. While a gradient is selected, they are of gradients. */
  thumbnails: Map<string, Thumbnail>;
  firstNan: string | undefined;
}

/** Of a tensor of rank 3 or more, it shows the first matrix. */
export function imageOf(
  session: Session,
  info: TensorInfo,
  colouring: Colouring = "value",
): Omit<Thumbnail, keyof Rings> {
  const { name, shape, scale } = info;
  const plane = planeOf(overviewOf(session), info);
  const [rows = 1, columns = 1] = plane.map((axis) => shape[axis]);
  const ranges = shape.map((len, axis): [number, number] => [0, plane.includes(axis) ? len : 1]);
  const window = {
    tensor: name,
    ranges,
    colouring,
    limit: scale.limit,
    plane: shape.length > 2 ? plane : undefined,
  };
  return remembered(session, ["image", name, colouring], () => {
    if (sizeOf(shape) === 0) return { plane, rows, columns };
    const pixels = session.raster(
      window,
      columns,
      THUMBNAIL_SIDE,
      THUMBNAIL_SIDE,
      toRgba(paletteFor(colouring, scale)),
    );
    return { plane, rows, columns, pixels, image: toBitmapUrl(pixels) };
  });
}

export function glimpsesOf(
  session: Session,
  selection: Selection | undefined,
  names: string[],
): Glimpses {
  const overview = overviewOf(session);
  const cell = selection && "tensor" in selection ? selection : undefined;
  const selected = named(overview, cell?.tensor);
  const values = names.flatMap((name) => named(overview, name) ?? []);
  const ids = Uint32Array.from([selected, ...values].flatMap((info) => info?.subject.id ?? []));
  const lit = cell && selected ? session.trace(cell, ids).lit : [];
  const thumbnail = (value: TensorInfo): Thumbnail => {
    const gradient =
      selected && isGradient(selected) && withId(overview, value.subject.id, "gradient");
    const picture = imageOf(session, gradient || value);
    return {
      ...picture,
      ...ringsOf(
        lit.find(({ tensor }) => tensor === value.name),
        picture.plane,
      ),
    };
  };
  return {
    thumbnails: new Map(values.map((value) => [value.name, thumbnail(value)])),
    firstNan: remembered(session, ["first NaN"], () => session.firstNan()),
  };
}
