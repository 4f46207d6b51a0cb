import { run } from "./shell.mjs";
import { setUpToolchain } from "./toolchain.mjs";

await setUpToolchain();
// Imported late, since it needs the npm packages that set-up installs.
const { draftModules } = await import("./modules.mjs");
const { buildSite } = await import("./products.mjs");
await draftModules();
await buildSite();
await run(["npx", "vite", "preview", "www", "--mode", "site", ...process.argv.slice(2)]);
