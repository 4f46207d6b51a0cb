import { run } from "./shell.mjs";

await import("./build.mjs");
run("npx", "vite", "preview", "www", "--mode", "site", ...process.argv.slice(2));
