// The playground itself, which the page and `<tile-scope>` both are. All of it lives in a shadow
// root, and it listens only to its own events.

import { LitElement, type TemplateResult, html, nothing, unsafeCSS } from "lit";
import { live } from "lit/directives/live.js";
import { ComparePanel } from "./compare/panel.js";
import { DepthPanel } from "./depth-panel.js";
import { DevicesPanel } from "./devices/panel.js";
import { ExerciseView } from "./exercise/exercise.js";
import { chipsOf } from "./exercise/shardings.js";
import { type Look, readLook } from "./figure/figure.js";
import { STAGE_MARGIN } from "./figure/stage.js";
import { CodeView } from "./forms/code.js";
import { DoubleClickGuard } from "./forms/double-click.js";
import { type Control, Form } from "./forms/form.js";
import { Options } from "./forms/options.js";
import { Inspector } from "./inspector.js";
import { LearningPanel } from "./learning/panel.js";
import { Player } from "./lessons/player.js";
import { spotlight } from "./lessons/spotlight.js";
import { Maps } from "./maps.js";
import { type Scene, same } from "./scene/scene.js";
import type { Selection } from "./scene/view.js";
import { Pointer } from "./state/pointer.js";
import { Preferences } from "./state/preferences.js";
import type { Cause } from "./state/draft.js";
import { Stepper } from "./state/stepper.js";
import { Store } from "./state/store.js";
import { Sweep } from "./state/sweep.js";
import { StrategyControls } from "./strategy/controls.js";
import { SizesPanel } from "./strategy/panel.js";
import code from "./styles/code.css?inline";
import comparing from "./styles/compare.css?inline";
import controls from "./styles/controls.css?inline";
import depth from "./styles/depth.css?inline";
import devices from "./styles/devices.css?inline";
import exchange from "./styles/exchange.css?inline";
import graph from "./styles/graph.css?inline";
import layout from "./styles/layout.css?inline";
import learning from "./styles/learning.css?inline";
import lessons from "./styles/lessons.css?inline";
import map from "./styles/map.css?inline";
import modules from "./styles/modules.css?inline";
import output from "./styles/output.css?inline";
import plots from "./styles/plots.css?inline";
import print from "./styles/print.css?inline";
import shapes from "./styles/shapes.css?inline";
import strategy from "./styles/strategy.css?inline";
import theme from "./styles/theme.css?inline";
import time from "./styles/time.css?inline";
import tryOut from "./styles/try-out.css?inline";
import update from "./styles/update.css?inline";
import { TimePanel } from "./time/panel.js";
import { UpdatePanel } from "./update/panel.js";
import type { Context } from "./views/context.js";
import { GraphBar } from "./views/graph-bar.js";
import { Stage } from "./views/stage.js";
import { announcement, strip } from "./views/strip.js";

/** Side columns give way when the stage would be narrower than this. */
const NARROWEST_STAGE = 440;
const SIDE_WIDTHS = { options: 238, code: 420, network: 330, inspector: 308 };
/** Below this, tensors stand in one column. */
const NARROWEST_ROW = 520;
const LEGEND_HEIGHT = 50;
/** The folded form over it, and a strip of several lines under it. */
const AROUND_A_NARROW_STAGE = 220;
/** A projector's text grows with a playground that is larger than this. */
const PROJECTOR = { width: 1280, height: 620 };

/** Most results come sooner than this, and the page is then drawn once and not twice. */
const TYPING_WAIT_MS = 30;

/** A finger wavers by this many pixels when it only means to tap, or to start a pinch. */
const TOUCH_SLACK = 8;

const printing = matchMedia("print");
const darkScheme = matchMedia("(prefers-color-scheme: dark)");

export abstract class Playground extends LitElement {
  static override styles = [
    theme,
    controls,
    layout,
    graph,
    map,
    shapes,
    depth,
    learning,
    update,
    comparing,
    lessons,
    code,
    tryOut,
    output,
    modules,
    plots,
    exchange,
    devices,
    strategy,
    time,
    print,
  ].map(unsafeCSS);

  protected readonly store: Store;
  protected readonly compare: ComparePanel;
  protected readonly player: Player;
  protected readonly sweep: Sweep;
  /** Whether there are menus, from which a closed lesson can be opened again. */
  protected readonly hasMenus: boolean;
  protected readonly readFile: Context["readFile"];
  readonly #form: Form;
  readonly #pointer: Pointer;
  readonly #stage: Stage;
  readonly #graphBar: GraphBar;
  readonly #stepper: Stepper;
  readonly #code: CodeView;
  readonly #options: Options;
  readonly #maps: Maps;
  readonly #depth: DepthPanel;
  readonly #learning: LearningPanel;
  readonly #update: UpdatePanel;
  readonly #devices: DevicesPanel;
  readonly #sizes: SizesPanel;
  readonly #strategy: StrategyControls;
  readonly #time: TimePanel;
  readonly #inspector: Inspector;
  readonly #observer = new ResizeObserver(() => requestAnimationFrame(() => this.#measure()));
  readonly #doubleClicks = new DoubleClickGuard();
  readonly #redraw = (): void => this.requestUpdate();
  readonly #beforePrint = (): void => {
    for (const { surface } of [this.#stage, this.#inspector]) surface?.coverForPrint();
  };
  /** Scrolling does not bubble, so it is caught on its way down. */
  readonly #scrolls = {
    capture: true,
    handleEvent: ({ target }: Event): void => {
      for (const { surface } of [this.#stage, this.#inspector])
        if (surface && (target as Element).contains(surface.canvas)) surface.followScroll();
    },
  };
  #owedRedraw: ReturnType<typeof setTimeout> | undefined;
  #owesMeasure = false;
  #measures = { host: 1280, stage: 640, panel: 300, column: 520, pixelRatio: devicePixelRatio };
  /** Where the pointer last went down, and whether it has dragged a window from there. */
  #pressed: { cell: unknown; at: [number, number]; hasSlid: boolean } | undefined;
  /** Reading colours makes the browser work out every style, so it is done once for a theme. */
  #look: { key: string; look: Look } | undefined;

  constructor({ hasMenus = false } = {}) {
    super();
    const listener = {
      redraw: this.#redraw,
      typed: () => this.#redrawSoon(),
      settled: (scene: Scene, cause: Cause) => this.settled(scene, cause),
    };
    const store = (this.store = new Store(listener, new Preferences(hasMenus)));
    this.hasMenus = hasMenus;
    this.compare = new ComparePanel(store);
    this.player = new Player(store);
    this.#form = new Form(store);
    this.#pointer = new Pointer(store);
    this.sweep = new Sweep(store, this.#pointer);
    this.#stage = new Stage({ store });
    this.#graphBar = new GraphBar(store);
    this.#stepper = new Stepper(store);
    this.#code = new CodeView(store, this.#stepper);
    this.#options = new Options(this.#form, this.#code);
    this.#maps = new Maps(store, this.compare.observed);
    this.#depth = new DepthPanel(store);
    this.#learning = new LearningPanel(store);
    this.#update = new UpdatePanel(store);
    this.#devices = new DevicesPanel(store);
    this.#sizes = new SizesPanel(store);
    this.#strategy = new StrategyControls(store);
    // In someone else's page, a run waits to be asked.
    this.#time = new TimePanel(store, hasMenus);
    this.#inspector = new Inspector(store, this.compare, {
      maps: this.#maps,
      depth: this.#depth,
      learning: this.#learning,
      update: this.#update,
      devices: this.#devices,
      sizes: this.#sizes,
      strategy: this.#strategy,
    });
  }

  protected abstract settled(scene: Scene, cause: Cause): void;

  /** What stands above everything else. */
  protected header(_context: Context): Control {
    return nothing;
  }

  override connectedCallback(): void {
    super.connectedCallback();
    darkScheme.addEventListener("change", this.#redraw);
    document.addEventListener("visibilitychange", this.#redraw);
    window.addEventListener("beforeprint", this.#beforePrint);
    this.addEventListener("keydown", this.turnByKey, { capture: true });
    this.requestUpdate();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    darkScheme.removeEventListener("change", this.#redraw);
    document.removeEventListener("visibilitychange", this.#redraw);
    window.removeEventListener("beforeprint", this.#beforePrint);
    this.#observer.disconnect();
    this.#inspector.pause();
    this.sweep.stop();
    this.#time.updated({ isDrawn: false, isHeld: true });
    this.store.release();
  }

  protected override updated(): void {
    clearTimeout(this.#owedRedraw);
    this.#owedRedraw = undefined;
    if (!this.isConnected) return;
    if (this.#owesMeasure && !this.store.isSlow) requestAnimationFrame(() => this.#measure());
    this.#pointer.follow();
    this.#options.updated();
    this.#stage.updated(this.renderRoot as ShadowRoot, {
      store: this.store,
      pointer: this.#pointer,
      stepper: this.#stepper,
    });
    this.#inspector.updated(this.renderRoot);
    this.#maps.updated();
    this.#time.updated({
      isDrawn: !this.#isDrawing,
      isHeld: !!this.#stepper.walk || !!this.renderRoot.querySelector("dialog"),
    });
    spotlight(this.renderRoot, this.store.view.spotlight);
    for (const element of this.renderRoot.querySelectorAll(".app, .stage, .panel"))
      this.#observer.observe(element);
  }

  get #isDrawing(): boolean {
    const asides = [this.#maps, this.#depth, this.#learning, this.#update, this.compare];
    return [
      this.store,
      this.#options,
      this.#stepper,
      this.player,
      this.#stage.tryOut,
      this.#devices,
      this.#sizes,
      this.#strategy,
      chipsOf(this.store),
      ...asides,
    ].some(({ isBusy }) => isBusy);
  }

  #redrawSoon(): void {
    this.renderRoot.querySelector(".app")?.setAttribute("aria-busy", "true");
    this.#owedRedraw ??= setTimeout(this.#redraw, TYPING_WAIT_MS);
  }

  /** The classes that say where the side columns go: on both sides, on one, or underneath. */
  get #shape(): ("wide" | "one-sided" | "stacked" | "column")[] {
    const [options, inspector] = [this.#options.isShown, !!(this.store.panel ?? this.store.aside)];
    const room = this.#measures.host / Math.max(1, this.store.textScale * 0.9) - NARROWEST_STAGE;
    const sides =
      (options
        ? SIDE_WIDTHS[
            this.#options.hasCode ? (this.store.isNetwork ? "network" : "code") : "options"
          ]
        : 0) + (inspector ? SIDE_WIDTHS.inspector : 0);
    if (this.#measures.host < NARROWEST_ROW) return ["stacked", "column"];
    if (room >= sides) return ["wide"];
    // A map or a chart of depth needs more than half a column. A wall, though, cannot be scrolled.
    const mayShareASide = !this.store.isNetwork || this.store.isProjected;
    return options && inspector && mayShareASide && room >= SIDE_WIDTHS.inspector
      ? ["wide", "one-sided"]
      : ["stacked"];
  }

  #measure(): void {
    const [app, stage, panel] = [".app", ".stage", ".panel"].map((selector) =>
      this.renderRoot.querySelector<HTMLElement>(selector),
    );
    // A hidden slide has no size yet, and is measured when it is shown. Paper takes the screen's figure.
    if (!app?.offsetWidth || !stage || printing.matches) return;
    // The word on slow work takes room only while it lasts. Laying out for it would be slow work again.
    this.#owesMeasure = this.store.isSlow && app.offsetWidth === this.#measures.host;
    if (this.#owesMeasure) return;
    // A slide may be scaled as a whole.
    const pixelRatio =
      Math.round((100 * devicePixelRatio * app.getBoundingClientRect().width) / app.offsetWidth) /
      100;
    this.#measures = {
      host: app.offsetWidth,
      stage: stage.offsetWidth,
      panel: panel?.offsetWidth ?? 300,
      column: panel?.parentElement?.offsetHeight ?? 520,
      pixelRatio,
    };
    const height = stage.offsetHeight - 2 * STAGE_MARGIN - LEGEND_HEIGHT * this.store.textScale;
    this.store.resize({
      width: stage.offsetWidth - 2 * STAGE_MARGIN - 2,
      height: app.offsetWidth < NARROWEST_ROW ? undefined : height,
      fold: app.offsetWidth < NARROWEST_ROW ? this.#fold(app) : undefined,
      pixelRatio,
      magnification: Math.max(
        1,
        Math.min(app.offsetWidth / PROJECTOR.width, app.offsetHeight / PROJECTOR.height),
      ),
    });
    this.requestUpdate();
  }

  /** It does not count a form that is opened over the stage. A lesson is read by scrolling anyway. */
  #fold(app: HTMLElement): number | undefined {
    const [body = 0, middle = 0, stage = 0] = [".body", ".middle", ".stage"].map(
      (selector) => app.querySelector<HTMLElement>(selector)?.offsetTop,
    );
    const top = body + stage - middle;
    return this.player.lesson
      ? undefined
      : document.documentElement.clientHeight - top - AROUND_A_NARROW_STAGE;
  }

  get #context(): Context {
    const { store, sweep, player, readFile } = this;
    const { theme: wanted } = store.view;
    const isDark = wanted === "auto" ? darkScheme.matches : wanted === "dark";
    // Figures take their colours from the variables that this attribute chooses.
    this.#mark("theme", isDark ? "dark" : "light");
    const key = `${isDark} ${store.textScale}`;
    if (this.#look?.key !== key || !this.#look.look.paper)
      this.#look = { key, look: readLook(this, store.textScale) };
    const context: Context = {
      store,
      sweep,
      player,
      readFile,
      form: this.#form,
      code: this.#code,
      stepper: this.#stepper,
      time: this.#time,
      pointer: this.#pointer,
      look: this.#look.look,
      pixelRatio: this.#measures.pixelRatio,
      mapFigure: () => this.#maps.figure(context),
      depthFigure: () => this.#depth.figure(context.look),
      learningFigure: () => this.#learning.figure(context.look),
      updateFigure: () => this.#update.figure(context.look),
      devicesFigure: (lights) => this.#devices.figure(lights, context.look),
    };
    return context;
  }

  protected override render(): TemplateResult {
    const [{ store }, context, shape] = [this, this.#context, this.#shape];
    const { frame } = store;
    const exercise = frame?.exercise && new ExerciseView(context, frame, frame.exercise);
    const refusal = this.#options.error ?? (store.isStopped ? undefined : store.refusal);
    const isStale = !!this.#options.error || store.isStale;
    const needsWholeSide = shape.includes("one-sided") && !!this.#stepper.walk;
    this.#mark("layout", shape.includes("wide") ? "wide" : "stacked");
    this.#form.begin();
    this.#maps.begin();
    this.compare.observed.update();
    const timeBand = this.#time.render(context);
    this.#stage.hasKnobs = timeBand === nothing || !shape.includes("column");
    // The maps ask the worker as they are drawn, so they come before the page says whether it is busy.
    const band = this.#maps.band(context, shape.includes("stacked"));
    const height = shape.includes("wide") ? this.#measures.column : undefined;
    const inspector = needsWholeSide
      ? nothing
      : this.#inspector.render(context, this.#measures.panel, height, isStale);
    return html`<div
      class="app ${shape.join(" ")} ${this.#options.hasCode ? "coded" : ""} ${store.isNetwork ? "network" : ""} ${store.isProjected ? "projector" : ""} ${store.panel === "compare" ? "comparing" : ""}"
      style="--text-scale: ${store.textScale}"
      aria-busy=${live(this.#isDrawing || this.#time.isBusy)}
      tabindex="-1"
      @keydown=${this.shortcut}
      @focusin=${() => store.endTyping()}
      @change=${() => store.endTyping()}
      @click=${this.#doubleClicks}
      @keypress=${keepFromHost}
      @keyup=${keepFromHost}
      @pointerdown=${this.#press}
    >
      ${this.header(context)} ${this.player.bar(this.hasMenus)} ${this.#graphBar.render(context)}
      ${band}
      <div
        class="body"
        @click=${this.#click}
        @scroll=${this.#scrolls}
        @pointermove=${this.#hover}
        @pointerleave=${this.#hover}
      >
        ${timeBand} ${this.#stage.hasKnobs ? nothing : this.#stage.knobs.render(store)}
        ${this.#options.render(shape.includes("column"))}
        ${this.#stage.render(context, this.#measures.stage, isStale, exercise)} ${inspector}
        ${(store.shows("arithmetic") && store.hasTensors) || refusal ? strip(context, this.#stage.editor, refusal) : exercise?.marking()}
      </div>
      ${this.player.footer(() => this.#goOn())}
      ${exercise || this.#time.isRunning ? nothing : announcement(context)}
    </div>`;
  }

  /** Setting it to the same value would still have every style worked out again. */
  #mark(key: string, value: string): void {
    if (this.dataset[key] !== value) this.dataset[key] = value;
  }

  #hover(event: PointerEvent): void {
    const isPanning = event.type === "pointermove" && this.#stage.zoom.drag(event);
    const isTouch = event.pointerType === "touch";
    const target = isPanning
      ? undefined
      : isTouch
        ? this.#underFinger(event)
        : this.#pointer.target(event);
    if (target) this.sweep.giveWay();
    const pressed = event.buttons === 1 ? this.#pressed : undefined;
    if (
      pressed?.cell &&
      (pressed.hasSlid || !same(target, pressed.cell)) &&
      this.#pointer.slideWindow(target)
    ) {
      pressed.hasSlid = true;
      return this.sweep.stop();
    }
    if (!this.sweep.isPlaying) this.#pointer.hover(isTouch ? undefined : target);
  }

  /** The cell that a finger has dragged a window to. Its events all name the cell where it went down. */
  #underFinger(event: PointerEvent): Selection | undefined {
    const [{ clientX: x, clientY: y }, pressed] = [event, this.#pressed];
    const hasMoved = pressed && Math.hypot(x - pressed.at[0], y - pressed.at[1]) > TOUCH_SLACK;
    const element = (this.renderRoot as ShadowRoot).elementFromPoint(x, y);
    return (hasMoved || pressed?.hasSlid) && element?.closest(".under-window")
      ? this.#pointer.target(event, element)
      : undefined;
  }

  #click(event: MouseEvent): void {
    const target = this.#pointer.target(event);
    const endsPan = this.#stage.zoom.wasDragged && (event.target as Element).closest(".stage");
    if (!target || endsPan || this.#pressed?.hasSlid) return;
    this.sweep.stop();
    this.#pointer.pin(target);
  }

  #press(event: PointerEvent): void {
    const { target } = event;
    this.#pressed = {
      cell: this.#pointer.target(event),
      at: [event.clientX, event.clientY],
      hasSlid: false,
    };
    if (!(target as Element).closest(".play")) this.sweep.giveWay();
    for (const menu of this.renderRoot.querySelectorAll("details.menu[open]")) {
      if (!menu.contains(target as Node)) menu.removeAttribute("open");
    }
  }

  /** Page Up and Page Down, which are also what a presenter's clicker sends. */
  protected readonly turnByKey = (event: KeyboardEvent): void => {
    const by = { PageUp: -1, PageDown: 1 }[event.key];
    const isModified = event.shiftKey || event.ctrlKey || event.altKey || event.metaKey;
    if (!by || isModified || this.renderRoot.querySelector("dialog") || !this.#turn(by)) return;
    event.preventDefault();
    event.stopPropagation();
  };

  #turn(by: number): boolean {
    this.sweep.stop();
    const hasTurned = this.player.turn(by);
    if (hasTurned) this.#goToCaption();
    return hasTurned;
  }

  async #goOn(): Promise<void> {
    this.sweep.stop();
    await this.player.goOn();
    this.#goToCaption();
  }

  /** The focus goes there too, since the control that had it may be gone. */
  #goToCaption(): void {
    this.renderRoot.querySelector<HTMLElement>(".caption")?.focus({ preventScroll: true });
    this.renderRoot.querySelector(".column .lesson")?.scrollIntoView({ block: "start" });
  }

  protected readonly shortcut = (event: KeyboardEvent): void => {
    const { key, ctrlKey, metaKey, shiftKey } = event;
    const target = event.target as Element;
    const isTyping =
      target.matches("input[type=text], textarea, .cm-content") || target.closest("dialog");
    const menu = target.closest("details.menu[open]");
    if (key === "Escape") this.sweep.stop();
    else if (!target.closest(".play")) this.sweep.giveWay();
    if (key === "Escape" && menu) {
      menu.removeAttribute("open");
      menu.querySelector("summary")?.focus();
      event.preventDefault();
    } else if (key === "Escape" && !isTyping && this.store.view.selection) {
      this.#pointer.pin(undefined);
      event.preventDefault();
    } else if ((ctrlKey || metaKey) && !isTyping && /^[yz]$/i.test(key)) {
      this.store.travel(key === "y" || shiftKey ? "redo" : "undo");
      event.preventDefault();
    }
    keepFromHost(event);
  };
}

/** A host sees only our element as the target, so it would take typing in here for its shortcuts. */
function keepFromHost(event: KeyboardEvent): void {
  const target = event.target as Element;
  const presses = (event.key === " " || event.key === "Enter") && target.matches("button, summary");
  if (event.defaultPrevented || presses || target.matches("input, textarea, select, .cm-content"))
    event.stopPropagation();
}
