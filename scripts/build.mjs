import { setUpToolchain } from "./toolchain.mjs";

setUpToolchain();
// Imported late, since it needs the npm packages that set-up installs.
const { buildAll } = await import("./products.mjs");
buildAll();
