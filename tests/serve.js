// Serves dist/ to the browser tests. Vite's preview would compress the wasm anew for every page.

import { createServer } from "node:http";
import sirv from "sirv";

createServer(sirv("dist", { dev: true })).listen(Number(process.argv[2]), "127.0.0.1");
