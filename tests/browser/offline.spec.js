import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { findFirefox } from "../../scripts/browsers.mjs";
import { counting, expect, linkTo, test } from "./support.js";

const FILE = new URL("../../dist/tilescope.html", import.meta.url).href;

test("the offline file works with no network", async ({ open, page, context }) => {
  const requests = [];
  page.on(
    "request",
    (request) => /^(data|blob):/.test(request.url()) || requests.push(request.url()),
  );
  await context.setOffline(true);
  const scope = await open(FILE);
  await scope.press("Subsample");
  await scope.numbers("y").toBe("1 4/13 16/25 28");
  await expect(page).toHaveURL(/#scene=.*subsample/);
  await scope.press("Open…");
  await scope.root
    .getByLabel("file to open")
    .setInputFiles({ name: "a.csv", mimeType: "", buffer: Buffer.from("5,6\n7,8") });
  await scope.numbers("y").toBe("5");
  expect(requests).toEqual([FILE]);
});

// Playwright drives only its own build of Firefox, so this speaks WebDriver to the installed one.
test("the offline file opens in Firefox", async () => {
  const driver = spawn("geckodriver", ["--port", "0", "--binary", findFirefox()], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [listening] = await once(createInterface(driver.stdout), "line");
  const send = async (path, body, method = "POST") => {
    const response = await fetch(`http://${listening.split(" ").at(-1)}/session${path}`, {
      method,
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    return (await response.json()).value;
  };
  const { sessionId } = await send("", {
    capabilities: { alwaysMatch: { "moz:firefoxOptions": { args: ["-headless"] } } },
  });
  try {
    const scene = {
      input: counting(300, 300),
      steps: [{ op: "subsample", strides: [2, 2] }],
      view: { selection: { tensor: "y", index: [1, 1] } },
    };
    await send(`/${sessionId}/url`, { url: FILE + linkTo(scene).slice(2) });
    const script = `const root = document.querySelector("tilescope-page").shadowRoot;
      return [root.querySelector(".working p").textContent, root.querySelectorAll(".stage image[href^='data:image/']").length]`;
    await expect
      .poll(() => send(`/${sessionId}/execute/sync`, { script, args: [] }))
      .toEqual(["y[1,1] = x[1·2, 1·2] = x[2,2] = 603", 4]);
  } finally {
    await send(`/${sessionId}`, undefined, "DELETE");
    driver.kill();
  }
});
