import { chromium } from "@playwright/test";
import { preview } from "vite";
import { findChromium, installPrograms } from "../scripts/browsers.mjs";

/** @typedef {import("@playwright/test").Page} Page */
/** Opens a path in a new page, once `prepare` has set that up. @typedef {(path?: string, prepare?: (page: Page) => Promise<unknown>) => Promise<Page>} Open */

/**
 * Serves a folder to headless Chromium. It is not cross-origin isolated, so nothing can start threads.
 * @param {string} outDir @param {(open: Open) => Promise<void>} use
 */
export async function inChromium(outDir, use) {
  await installPrograms("chromium");
  const server = await preview({ logLevel: "error", build: { outDir }, preview: { port: 0 } });
  // Frames are drawn as soon as they are ready, so that waiting for the display is not timed.
  const args = ["--disable-frame-rate-limit", "--disable-gpu-vsync"];
  const browser = await chromium.launch({ executablePath: findChromium(), args });
  console.log(`\nChromium ${browser.version()}`);
  try {
    await use(async (path = "", prepare) => {
      const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
      page.on("pageerror", (error) => console.error(error));
      await prepare?.(page);
      await page.goto(new URL(path, server.resolvedUrls?.local[0]).href);
      return page;
    });
  } finally {
    await browser.close();
    await server.close();
  }
}
