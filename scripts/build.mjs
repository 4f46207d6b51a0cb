import { setUpToolchain } from "./toolchain.mjs";

await setUpToolchain();
// Imported late, since it needs the npm packages that set-up installs.
const { buildPackage, buildSite } = await import("./products.mjs");
await buildPackage();
await buildSite();
