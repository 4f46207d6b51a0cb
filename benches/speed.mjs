// Every operator and two networks, beside other libraries.

import { SIZES, casesAt } from "./cases.mjs";
import { layersAt, networksAt } from "./layers.mjs";
import { printMeanLead, printTimes, withLibraries } from "./race.mjs";

const FIRST_SIX = Object.keys(casesAt(SIZES.base));

await withLibraries(async (measure) => {
  const layers = await measure("compareGraph", Object.keys(layersAt()), false);
  printTimes("Layers", layers);
  printTimes(
    "Networks, forward and backward",
    await measure("compareGraph", Object.keys(networksAt()), true),
  );
  const forward = [...layers.values()];
  for (const size of Object.values(SIZES)) {
    const cases = await measure("compareCase", FIRST_SIX, size, false);
    printTimes(`The first six, ${size.join("×")}`, cases);
    forward.push(...cases.values());
  }
  printMeanLead("the layers' leads, and the first six's at each size", forward);
  printTimes(
    `The first six, forward and backward, ${SIZES.base.join("×")}`,
    await measure("compareCase", FIRST_SIX, SIZES.base, true),
  );
});
