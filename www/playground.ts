// The playground itself, which the page and `<tile-scope>` both are. All of it lives in a shadow
// root, and it listens only to its own events.

import { LitElement, type TemplateResult, html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { Observed } from "./compare/observed.js";
import { isFetchingEngine } from "./engine/engine.js";
import type { Exercises } from "./exercise/exercise.js";
import { type Look, readLook } from "./figure/figure.js";
import { DoubleClickGuard } from "./forms/double-click.js";
import { type Control, Form } from "./forms/form.js";
import { OnDemand } from "./forms/on-demand.js";
import { Options } from "./forms/options.js";
import { Inspector } from "./inspector.js";
import { Player } from "./lessons/player.js";
import { spotlight } from "./lessons/spotlight.js";
import { Maps } from "./maps.js";
import { type Panels, panelsOf } from "./panels.js";
import type { Scene } from "./scene/scene.js";
import type { Cause } from "./state/draft.js";
import { Pointer } from "./state/pointer.js";
import { Preferences } from "./state/preferences.js";
import { Stepper } from "./state/stepper.js";
import { Store } from "./state/store.js";
import { Sweep } from "./state/sweep.js";
import { STYLES } from "./styles/all.js";
import { TimePanel } from "./time/panel.js";
import type { Context } from "./views/context.js";
import { Dimensions } from "./views/dimensions.js";
import { Gestures } from "./views/gestures.js";
import { GraphBar } from "./views/graph-bar.js";
import { keepFromHost, pagesTurnedBy, shortcut } from "./views/shortcuts.js";
import { type Overlay, Stage } from "./views/stage.js";
import { announcement, strip } from "./views/strip.js";

/** Most results come sooner than this, and the page is then drawn once and not twice. */
const TYPING_WAIT_MS = 30;

const darkScheme = matchMedia("(prefers-color-scheme: dark)");

export abstract class Playground extends LitElement {
  static override styles = STYLES;

  protected readonly store: Store;
  protected readonly observed: Observed;
  protected readonly player: Player;
  protected readonly sweep: Sweep;
  /** Whether there are menus, from which a closed lesson can be opened again. */
  protected readonly hasMenus: boolean;
  protected readonly readFile: Context["readFile"];
  readonly #form: Form;
  readonly #pointer: Pointer;
  readonly #stepper: Stepper;
  readonly #graphBar: GraphBar;
  readonly #options: Options;
  readonly #stage: Stage;
  readonly #maps: Maps;
  readonly #panels: Panels;
  readonly #inspector: Inspector;
  readonly #time: TimePanel;
  readonly #exercises: OnDemand<Exercises>;
  readonly #dimensions: Dimensions;
  readonly #gestures: Gestures;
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
    this.observed = new Observed(store);
    this.player = new Player(store);
    this.#form = new Form(store);
    this.#pointer = new Pointer(store);
    this.sweep = new Sweep(store, this.#pointer);
    this.#stepper = new Stepper(store);
    this.#graphBar = new GraphBar(store);
    this.#options = new Options(this.#form, this.#stepper);
    this.#stage = new Stage(store);
    this.#maps = new Maps(store, this.observed);
    this.#panels = panelsOf(store, this.observed);
    this.#inspector = new Inspector(this.#panels, this.#maps);
    // In someone else's page, a run waits to be asked.
    this.#time = new TimePanel(store, hasMenus);
    this.#exercises = new OnDemand(
      store,
      async () => new (await import("./exercise/exercise.js")).Exercises(store),
    );
    this.#dimensions = new Dimensions(store, this.player);
    this.#gestures = new Gestures(this.#pointer, this.sweep, this.#stage.zoom);
  }

  /** Called when a new, valid scene has been drawn. */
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
    this.#dimensions.disconnect();
    this.#inspector.pause();
    this.sweep.stop();
    this.#time.updated({ isDrawn: false, isHeld: true });
    this.store.release();
  }

  protected override updated(): void {
    clearTimeout(this.#owedRedraw);
    this.#owedRedraw = undefined;
    if (!this.isConnected) return;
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
    this.#dimensions.updated(this.renderRoot);
  }

  /** Whether any picture is still to come. A run waits for that before its next iteration. */
  get #isDrawing(): boolean {
    const parts = [
      this.store,
      this.player,
      this.#stepper,
      this.#options,
      this.#stage,
      this.#maps,
      this.#inspector,
      this.#exercises.present,
    ];
    return this.store.hasChores || parts.some((part) => part?.isBusy);
  }

  #redrawSoon(): void {
    this.renderRoot.querySelector(".app")?.setAttribute("aria-busy", "true");
    this.#owedRedraw ??= setTimeout(this.#redraw, TYPING_WAIT_MS);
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
    const [{ look }, { depth, learning, update, devices }] = [this.#look, this.#panels];
    const context: Context = {
      store,
      sweep,
      player,
      readFile,
      look,
      form: this.#form,
      stepper: this.#stepper,
      time: this.#time,
      pointer: this.#pointer,
      pixelRatio: this.#dimensions.sizes.pixelRatio,
      mapFigure: () => this.#maps.figure(context),
      depthFigure: () => depth.ask()?.figure(look),
      learningFigure: () => learning.ask()?.figure(look),
      updateFigure: () => update.ask()?.figure(look),
      devicesFigure: (lights) => devices.ask()?.figure(lights, look),
    };
    return context;
  }

  protected override render(): TemplateResult {
    const [{ store, player }, context, gestures] = [this, this.#context, this.#gestures];
    const [columns, { sizes }] = [this.#dimensions.columns(this.#options), this.#dimensions];
    const [isWide, isNarrow] = [columns.includes("wide"), columns.includes("column")];
    this.#mark("layout", isWide ? "wide" : "stacked");
    this.#form.begin();
    this.#maps.begin();
    this.observed.update();

    // Parts ask the worker as they are drawn, so all are drawn before the page says whether it is busy.
    const exercise = this.#exercise(context);
    const isStale = !!this.#options.error || store.isStale || (store.isSlow && isFetchingEngine());
    const time = this.#time.render(context);
    const map = this.#maps.band(context, !isWide);
    const stepperTakesTheSide = columns.includes("one-sided") && !!this.#stepper.walk;
    const inspector = stepperTakesTheSide
      ? nothing
      : this.#inspector.render(context, sizes.panel, isWide ? sizes.column : undefined, isStale);
    const bars = [this.header(context), player.bar(this.hasMenus), this.#graphBar.render(context)];
    const options = this.#options.render(isNarrow);
    // On a phone the sliders stand under a run's curves, so that they are in sight with what they move.
    const knobs = this.#stage.knobs(store);
    const [underTime, onStage]: [Control, Control] =
      isNarrow && time !== nothing ? [knobs, nothing] : [nothing, knobs];
    const stage = this.#stage.render(context, {
      width: sizes.stage,
      isStale,
      knobs: onStage,
      exercise,
    });
    const refusal = this.#options.error ?? (store.isStopped ? undefined : store.refusal);
    const hasStrip = refusal || (store.shows("arithmetic") && store.hasTensors);
    const classes = [
      ...columns,
      this.#options.hasCode && "coded",
      store.isNetwork && "network",
      store.isProjected && "projector",
      store.panel === "compare" && "comparing",
    ];

    return html`<div
      class="app ${classes.filter(Boolean).join(" ")}"
      style="--text-scale: ${store.textScale}"
      aria-busy=${live(this.#isDrawing || this.#time.isBusy)}
      tabindex="-1"
      @keydown=${this.shortcut}
      @focusin=${() => store.endTyping()}
      @change=${() => store.endTyping()}
      @click=${this.#doubleClicks}
      @keypress=${keepFromHost}
      @keyup=${keepFromHost}
      @pointerdown=${(event: PointerEvent) => gestures.press(event)}
    >
      ${bars} ${map}
      <div
        class="body"
        @click=${(event: MouseEvent) => gestures.click(event)}
        @scroll=${this.#scrolls}
        @pointermove=${(event: PointerEvent) => gestures.hover(event)}
        @pointerleave=${(event: PointerEvent) => gestures.hover(event)}
      >
        ${time} ${underTime} ${options} ${stage} ${inspector}
        ${hasStrip ? strip(context, this.#stage.editor, refusal) : exercise?.marking()}
      </div>
      ${player.footer(() => this.#goOn())}
      ${exercise || this.#time.isRunning ? nothing : announcement(context)}
    </div>`;
  }

  /** The question, the boxes and the marking, if the scene is an exercise. */
  #exercise(context: Context): (Overlay & { marking(): Control }) | undefined {
    const { frame } = this.store;
    if (!frame?.exercise) return undefined;
    return (
      this.#exercises.ask()?.view(context, frame, frame.exercise) ?? {
        question: () => this.#exercises.render(() => nothing),
        blanks: () => nothing,
        marking: () => nothing,
      }
    );
  }

  /** Sets a `data-` attribute only if it changes, since any write has every style worked out again. */
  #mark(key: string, value: string): void {
    if (this.dataset[key] !== value) this.dataset[key] = value;
  }

  protected readonly shortcut = (event: KeyboardEvent): void =>
    shortcut(event, { store: this.store, pointer: this.#pointer, sweep: this.sweep });

  protected readonly turnByKey = (event: KeyboardEvent): void => {
    const by = pagesTurnedBy(event);
    if (!by || this.renderRoot.querySelector("dialog")) return;
    this.sweep.stop();
    if (!this.player.turn(by)) return;
    this.#goToCaption();
    event.preventDefault();
    event.stopPropagation();
  };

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
}
