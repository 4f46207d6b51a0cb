import { defineConfig } from "@playwright/test";
import { findHeadlessChromium } from "./scripts/browsers.mjs";

const PORT = Number(process.env.PORT ?? 4178);

export default defineConfig({
  testDir: "tests",
  snapshotPathTemplate: "{testDir}/{testFileDir}/figures/{arg}{ext}",
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 15_000 },
  // Each spends a part of its time waiting for frames.
  workers: 3,
  forbidOnly: true,
  use: {
    // Served from dist/, so that the site is tested under a sub-path.
    baseURL: `http://127.0.0.1:${PORT}/site/`,
    viewport: { width: 1280, height: 720 },
    launchOptions: { executablePath: findHeadlessChromium() },
  },
  webServer: {
    command: `node tests/serve.js ${PORT}`,
    port: PORT,
  },
});
