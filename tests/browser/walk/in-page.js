// The parts of a walk that run in the page. They stand alone, since only their text is sent there.

/** Installed before the page loads, as `walk`. */
export function instrument() {
  const unanswered = new Map();
  const { postMessage, terminate } = Worker.prototype;
  Worker.prototype.postMessage = function (message, ...rest) {
    if (!unanswered.has(this)) {
      unanswered.set(this, new Set());
      this.addEventListener("message", ({ data }) => unanswered.get(this).delete(data.id));
    }
    unanswered.get(this).add(message.id);
    postMessage.call(this, message, ...rest);
  };
  Worker.prototype.terminate = function () {
    unanswered.get(this)?.clear();
    terminate.call(this);
  };
  window.print = () => {};

  const host = () => document.querySelector("tilescope-page");
  const all = (selector, within = host().shadowRoot) => [...within.querySelectorAll(selector)];
  const RUNNING = ".app:not(:has(dialog)) .run.running";
  const isBusy = () =>
    !host()?.shadowRoot?.querySelector(".app[aria-busy=false]") ||
    all(`[data-grid][aria-busy], progress, ${RUNNING}`).length > 0 ||
    [...unanswered.values()].some((ids) => ids.size > 0);
  const CONTROLS = `button, summary, select, input, textarea:not([readonly]), .cm-content,
    [role=gridcell], [data-raster], [data-tile], [data-tensor]`;
  const nameOf = (control) =>
    control.matches("svg *")
      ? `${control.dataset.tile ? "tile" : "cell"} ${control.dataset.tensor ?? control.dataset.tile ?? ""} ${control.dataset.index ?? ""}`
      : (control.ariaLabel ?? (control.closest("label") ?? control).textContent)
          .trim()
          .replaceAll(/\s+/g, " ");
  const spell = (_, value) =>
    ArrayBuffer.isView(value)
      ? Array.from(value)
      : Object.is(value, -0)
        ? "-0"
        : typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))
          ? `${value}`.toLowerCase().replace("infinity", "inf")
          : value;
  let controls = [];

  window.walk = {
    /** One piece of work may lead to the next, a frame later. */
    async idle() {
      const began = performance.now();
      for (let quiet = 0; quiet < 2; quiet = isBusy() ? 0 : quiet + 1) {
        await new Promise(requestAnimationFrame);
        // Nobody watches a long run to its end.
        if (performance.now() - began > 1000 && host()?.shadowRoot) all(RUNNING)[0]?.click();
      }
    },

    /** Those that a person could use now. */
    controls() {
      controls = all(CONTROLS, all("dialog[open], .menu[open]")[0]).filter(
        (control) =>
          control.checkVisibility() && !control.disabled && control.ariaDisabled !== "true",
      );
      return controls.map((control) => ({
        name: nameOf(control),
        tag: control.localName,
        type: control.matches(".cm-content") ? "textarea" : control.type,
        options: control.options?.length,
        // Long lists of like things count as one control.
        kind: control.closest(
          ".gallery, .picker > div, .operators .choices, .map-window, .found, .strip",
        )?.className,
        opensMore: control.matches(".top .items:not([open]) > summary, .top [aria-haspopup]"),
        closesMenu: control.matches(".menu[open]:not(.items, .picker) > summary"),
      }));
    },

    control: (i) => controls[i],

    /** Scrolls to a control, and gives its middle unless something covers that. */
    reach(i) {
      controls[i].scrollIntoView({ block: "nearest", inline: "nearest" });
      const { x, y, width, height } = controls[i].getBoundingClientRect();
      const point = [x + width / 2, y + height / 2];
      const found = host().shadowRoot.elementFromPoint(...point);
      return controls[i].contains(found) || found?.matches("svg *") ? point : undefined;
    },

    /** The scene as it was typed, and what a person sees of it. */
    look() {
      const { store, player } = host();
      const valueOf = (label) => all(`[aria-label="${label}"]`)[0]?.value;
      const seen = {
        scene: store.scene,
        drawn: store.validScene,
        isRefused: !!store.problem,
        fault: store.problem?.span?.from,
        caller: store.problem?.callers?.at(-1)?.from,
        iteration: all(".time:not([inert]) .count b")[0]?.textContent,
        hasFaultyCode: store.hasFaultyCode,
        place: player.lesson && [player.lesson.title, player.page],
        canUndo: all("[aria-label=Undo][aria-disabled=false]").length > 0,
        dialog: all("dialog[open]")[0]?.ariaLabel,
        isDimmed: all(".stage.stale").length > 0,
        isExercise: all(".question").length > 0,
        cells: all(".stage [role=gridcell]").map(({ dataset }) => ({ ...dataset })),
        // The editor has elements only for the lines near those in sight.
        code: all(".cm-content")[0]?.cmTile.root.view.state.doc.toString(),
        numbers: valueOf("numbers"),
        isUnreadable: all("[aria-label=numbers][aria-invalid=true]").length > 0,
        input: /^Input (\S+)/.exec(all("[aria-label=Input] summary b")[0]?.textContent)?.[1],
        usesOutput: all('[aria-label="Observed output"][placeholder^=Using]').length > 0,
        link: valueOf("link"),
        program: valueOf("code"),
        saveable: all('[aria-label="tensor to save"] option').map(({ value }) => value),
        text: all(".app")[0].innerText,
      };
      return JSON.stringify(seen, spell);
    },
  };
}
