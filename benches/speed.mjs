// Every operator and two networks, beside other libraries.

import { SIZES, casesAt } from "./cases.mjs";
import { OPERATIONS, layersAt, lookupsAt, networksAt } from "./layers.mjs";
import { printMeanLead, printTimes, timeOf, withLibraries } from "./race.mjs";
import { printTable } from "./report.mjs";

const FIRST_SIX = Object.keys(casesAt(SIZES.base));

await withLibraries(async (measure) => {
  const layers = await measure("compareGraph", Object.keys(layersAt()), false);
  printTimes("Layers", layers);
  printTable(
    "Beside the peak, in GFLOP/s",
    ["Case", "Tilescope", "Peak", "Share, %"],
    Object.entries(OPERATIONS).map(([name, operations = 0]) => {
      const times = layers.get(name) ?? {};
      const peak = Math.min(timeOf(times, "4×2 tile"), timeOf(times, "5×2 tile"));
      const own = timeOf(times, "Tilescope");
      return [name, operations / own / 1000, operations / peak / 1000, (100 * peak) / own];
    }),
  );
  printTimes(
    "Index, scatter and scan",
    await measure("compareGraph", Object.keys(lookupsAt()), false),
  );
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
