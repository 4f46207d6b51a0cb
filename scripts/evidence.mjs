await import("./build.mjs");
await import("../evidence/record.mjs");
