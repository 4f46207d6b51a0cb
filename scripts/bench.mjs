await import("./build.mjs");
await import("../benches/layout.mjs");
