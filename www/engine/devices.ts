// The part of a frame that tells what the devices of a mesh hold.

import type { Placed } from "../layout/arrange.js";
import { isOfStep, named } from "../scene/overview.js";
import { type DevicesReport, type Overview, same } from "../scene/scene.js";
import type { View } from "../scene/view.js";
import type { Session } from "../wasm/page.js";

/** A chosen form or device stays behind with its step, but a selected cell is followed anywhere. */
export function devicesOf(
  session: Session,
  overview: Overview,
  view: View,
  pictures: Placed[],
): DevicesReport {
  const { step, backward, hop, selection, tilesOf } = view;
  const ofStep = (name: string | undefined): string | undefined => {
    const info = named(overview, name);
    return info && isOfStep(overview, info, step) ? name : undefined;
  };
  const form = ofStep(view.form?.tensor) ? view.form : undefined;
  const selected = selection && ("tensor" in selection ? selection.tensor : ofStep(selection.of));
  const tensor = named(overview, tilesOf)?.name ?? selected;
  // A number has the colour that it has on the stage.
  const limitOf = (name: string | undefined): number | undefined =>
    (pictures.find(({ info }) => info.name === name)?.info ?? named(overview, name))?.scale.limit;
  const request = { step, backward, form, tensor, limit: limitOf(form?.tensor ?? tensor) };
  const report = session.devices({ ...request, hop: form && hop });
  const [found, limit] = [report.form, limitOf(report.form.tensor)];
  const isStrayHop =
    report.hops?.hop !== undefined && !same([found.tensor, found.as], [form?.tensor, form?.as]);
  return isStrayHop || limit !== request.limit ? session.devices({ ...request, limit }) : report;
}
