import { findPython } from "./python.mjs";
import { setUpToolchain } from "./toolchain.mjs";

await setUpToolchain();
// Imported late, since it needs the npm packages that set-up installs.
const { releaseModules } = await import("./modules.mjs");
const { buildPackage, buildSite, buildWheel } = await import("./products.mjs");
await releaseModules();
await buildPackage();
await buildSite();
// Installing the npm package from git runs this too, and that needs no wheel.
if (process.env.npm_lifecycle_event === "build") {
  if (findPython()) await buildWheel();
  else console.error("\nThe Python wheel is left out, since Python is not installed.");
}
