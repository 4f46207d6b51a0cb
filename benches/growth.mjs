// How time grows with ten times the work. A copy's grows too, once its cells leave the cache.

import { layersAt, lookupsAt, networksAt } from "./layers.mjs";
import { timeOf, withLibraries } from "./race.mjs";
import { printTable } from "./report.mjs";

await withLibraries(async (measure) => {
  const cases = [
    ...(await measure("grow", Object.keys({ ...layersAt(), ...lookupsAt() }), false)),
    ...(await measure("grow", Object.keys(networksAt()), true)),
  ];
  const rows = cases.map(([name, times]) => [
    name,
    ...["", "copy "].map((of) => timeOf(times, `${of}tenfold`) / timeOf(times, `${of}once`)),
  ]);
  printTable(
    "At ten times the work, time grows by",
    ["Case", "Tilescope", "A copy of its cells"],
    rows,
  );
});
