// The part of a frame that tells what the devices of a mesh hold.

import { isOfStep, named } from "../scene/overview.js";
import { type DevicesReport, type Overview, same } from "../scene/scene.js";
import type { View } from "../scene/view.js";
import type { Session } from "../wasm/page.js";

/** A chosen form or device stays behind with its step, but a selected cell is followed anywhere. */
export function devicesOf(session: Session, overview: Overview, view: View): DevicesReport {
  const { step, backward, hop, selection, tilesOf } = view;
  const ofStep = (name: string | undefined): string | undefined => {
    const info = named(overview, name);
    return info && isOfStep(overview, info, step) ? name : undefined;
  };
  const form = ofStep(view.form?.tensor) ? view.form : undefined;
  const selected = selection && ("tensor" in selection ? selection.tensor : ofStep(selection.of));
  const tensor = named(overview, tilesOf)?.name ?? selected;
  const request = { step, backward, form, tensor, limit: view.colourLimit };
  const report = session.devices({ ...request, hop: form && hop });
  const isAsked = same([report.form.tensor, report.form.as], [form?.tensor, form?.as]);
  return report.hops?.hop === undefined || isAsked ? report : session.devices(request);
}
