// The playground itself, which the page and `<tile-scope>` both are. All of it lives in a shadow
// root, and it listens only to its own events.

import { LitElement, type TemplateResult, html, nothing, unsafeCSS } from "lit";
import { ComparePanel, badge } from "./compare/panel.js";
import { describe } from "./engine/protocol.js";
import { ExerciseView } from "./exercise/exercise.js";
import { readLook } from "./figure/figure.js";
import { STAGE_MARGIN } from "./figure/stage.js";
import { type Control, Form, choices } from "./forms/form.js";
import { DoubleClickGuard } from "./forms/double-click.js";
import { inputSection } from "./forms/input.js";
import { NameField } from "./forms/name.js";
import { Numbers } from "./forms/numbers.js";
import { stepSection } from "./forms/step.js";
import { upstreamSection } from "./forms/upstream.js";
import { Player } from "./lessons/player.js";
import { spotlight } from "./lessons/spotlight.js";
import type { Scene } from "./scene/scene.js";
import { PANELS, PARTS, type Panel, textScale } from "./scene/view.js";
import { Pointer } from "./state/pointer.js";
import { type Cause, Store } from "./state/store.js";
import comparing from "./styles/compare.css?inline";
import controls from "./styles/controls.css?inline";
import graph from "./styles/graph.css?inline";
import layout from "./styles/layout.css?inline";
import lessons from "./styles/lessons.css?inline";
import shapes from "./styles/shapes.css?inline";
import theme from "./styles/theme.css?inline";
import type { Context } from "./views/context.js";
import { GraphBar } from "./views/graph-bar.js";
import { StepsPanel, memoryPanel } from "./views/lowering-panels.js";
import { OperatorTabs } from "./views/operator-tabs.js";
import { scrollOutline } from "./views/outline.js";
import { Stage } from "./views/stage.js";
import { announcement, messages, strip } from "./views/strip.js";
import { tilesPanel } from "./views/tiles-panel.js";

/** Side columns give way when the stage would be narrower than this. */
const NARROWEST_STAGE = 440;
const SIDE_WIDTHS = { options: 250, inspector: 320 };
/** Below this, tensors stand in one column. */
const NARROWEST_ROW = 520;
const LEGEND_HEIGHT = 50;

const darkScheme = matchMedia("(prefers-color-scheme: dark)");

export abstract class Playground extends LitElement {
  static override styles = [theme, controls, layout, graph, shapes, comparing, lessons].map(
    unsafeCSS,
  );

  protected readonly store = new Store({
    redraw: () => this.requestUpdate(),
    settled: (scene, cause) => this.settled(scene, cause),
  });
  protected readonly compare = new ComparePanel(this.store);
  protected readonly player = new Player(this.store);
  /** Whether there are menus, from which a closed lesson can be opened again. */
  protected readonly hasMenus: boolean = false;
  protected readonly readFile: Context["readFile"];
  readonly #form = new Form(this.store);
  readonly #pointer = new Pointer(this.store);
  readonly #stage = new Stage({ store: this.store });
  readonly #tabs = new OperatorTabs(this.store);
  readonly #graphBar = new GraphBar(this.store);
  readonly #names = { input: new NameField(this.store), result: new NameField(this.store) };
  readonly #steps = new StepsPanel(this.store);
  readonly #numbers = {
    input: new Numbers(this.store, "input"),
    upstream: new Numbers(this.store, "upstream"),
  };
  readonly #observer = new ResizeObserver(() => requestAnimationFrame(() => this.#measure()));
  readonly #doubleClicks = new DoubleClickGuard();
  readonly #redraw = (): void => this.requestUpdate();
  #widths = { host: 1280, stage: 640, panel: 300 };

  protected abstract settled(scene: Scene, cause: Cause): void;

  /** What stands around the operator tabs. */
  protected header(_context: Context, tabs: Control): Control {
    return tabs === nothing ? nothing : html`<div class="bar">${tabs}</div>`;
  }

  override connectedCallback(): void {
    super.connectedCallback();
    darkScheme.addEventListener("change", this.#redraw);
    this.addEventListener("keydown", this.turnByKey, { capture: true });
    this.requestUpdate();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    darkScheme.removeEventListener("change", this.#redraw);
    this.#observer.disconnect();
    this.#steps.pause();
    this.store.release();
  }

  protected override updated(): void {
    if (!this.isConnected) return;
    this.#pointer.follow();
    scrollOutline(this.renderRoot);
    spotlight(this.renderRoot, this.store.view.spotlight);
    for (const element of this.renderRoot.querySelectorAll(".app, .stage, .panel"))
      this.#observer.observe(element);
  }

  get #sides(): { options: boolean; inspector: boolean } {
    const { store } = this;
    const hasStepForm = store.shows("options") && store.scene.steps.length > 0;
    return {
      options: hasStepForm || store.shows("input") || store.shows("upstream"),
      inspector: store.panel !== undefined,
    };
  }

  /** The classes that say where the side columns go: on both sides, on one, or underneath. */
  get #shape(): string {
    const { options, inspector } = this.#sides;
    const room = (this.#widths.host - NARROWEST_STAGE) / Math.sqrt(textScale(this.store.view));
    const sides = (options ? SIDE_WIDTHS.options : 0) + (inspector ? SIDE_WIDTHS.inspector : 0);
    if (this.#widths.host < NARROWEST_ROW) return "stacked column";
    if (room >= sides) return "wide";
    return options && inspector && room >= SIDE_WIDTHS.inspector ? "wide one-sided" : "stacked";
  }

  #measure(): void {
    const [app, stage, panel] = [".app", ".stage", ".panel"].map((selector) =>
      this.renderRoot.querySelector<HTMLElement>(selector),
    );
    // A hidden slide has no size yet, and is measured when it is shown.
    if (!app?.offsetWidth || !stage) return;
    this.#widths = {
      host: app.offsetWidth,
      stage: stage.offsetWidth,
      panel: panel?.offsetWidth ?? 300,
    };
    const height =
      stage.offsetHeight - 2 * STAGE_MARGIN - LEGEND_HEIGHT * textScale(this.store.view);
    this.store.resize({
      width: stage.offsetWidth - 2 * STAGE_MARGIN - 2,
      height: app.offsetWidth < NARROWEST_ROW ? undefined : height,
    });
    this.requestUpdate();
  }

  protected override render(): TemplateResult {
    const { store } = this;
    const { view, problem, frame } = store;
    const isDark = view.theme === "auto" ? darkScheme.matches : view.theme === "dark";
    // Figures take their colours from the variables that this attribute chooses.
    this.#mark("theme", isDark ? "dark" : "light");
    const context = {
      store,
      form: this.#form,
      pointer: this.#pointer,
      look: readLook(this, textScale(view)),
      readFile: this.readFile,
      player: this.player,
    };
    const exercise = frame?.exercise && new ExerciseView(context, frame, frame.exercise);
    const refusal =
      this.#numbers.input.error ?? this.#numbers.upstream.error ?? (problem && describe(problem));
    this.#mark("layout", this.#shape.startsWith("wide") ? "wide" : "stacked");
    this.#form.begin();
    return html`<div
      class="app ${this.#shape} ${view.projector ? "projector" : ""} ${store.panel === "compare" ? "comparing" : ""}"
      aria-busy=${store.isBusy || this.compare.isBusy || this.player.isBusy}
      tabindex="-1"
      @keydown=${this.shortcut}
      @focusin=${() => store.endTyping()}
      @change=${() => store.endTyping()}
      @click=${this.#doubleClicks}
      @keypress=${keepFromHost}
      @keyup=${keepFromHost}
      @pointerdown=${this.#closeMenus}
    >
      ${this.header(context, store.shows("operators") ? this.#tabs.render() : nothing)}
      ${this.player.bar(this.hasMenus)} ${this.#graphBar.render(context)}
      <div
        class="body"
        @click=${this.#click}
        @pointermove=${this.#hover}
        @pointerleave=${() => this.#pointer.hover(undefined)}
      >
        ${messages(context)} ${this.#sides.options ? this.#options() : nothing}
        ${this.#stage.render(context, this.#widths.stage, !!refusal, exercise)}
        ${this.#inspector(context, !!refusal)}
        ${store.shows("arithmetic") || refusal ? strip(context, this.#stage.editor, refusal) : exercise?.marking()}
      </div>
      ${this.player.footer(() => this.#turn(1))} ${exercise ? nothing : announcement(context)}
    </div>`;
  }

  /** Setting it to the same value would still have every style worked out again. */
  #mark(key: string, value: string): void {
    if (this.dataset[key] !== value) this.dataset[key] = value;
  }

  #options(): TemplateResult {
    const [form, { store }] = [this.#form, this];
    return html`<div class="options">
      ${store.shows("options") ? stepSection(form, this.#names.result) : nothing}
      ${store.shows("input") ? inputSection(form, this.#numbers.input, this.#names.input) : nothing}
      ${store.shows("upstream") && store.shows("backward") ? upstreamSection(form, this.#numbers.upstream) : nothing}
    </div>`;
  }

  #inspector(context: Context, isStale: boolean): Control {
    const { store } = this;
    const { panel } = store;
    if (!panel) return nothing;
    const dissenters = store.frame?.dissenters ?? [];
    const title = (name: Panel): TemplateResult =>
      html`${PARTS[name].replace(" panel", "")}${name === "compare" && dissenters.length ? badge(dissenters) : nothing}`;
    const tabs = Object.fromEntries(
      PANELS.filter((name) => store.shows(name)).map((name) => [name, title(name)]),
    );
    const panels = {
      tiles: tilesPanel,
      memory: memoryPanel,
      steps: this.#steps.render.bind(this.#steps),
      compare: this.compare.render.bind(this.compare),
    };
    return html`<div class="inspector ${isStale ? "stale" : ""}">
      ${Object.keys(tabs).length > 1 ? choices("Panel", tabs, panel, (chosen) => store.look({ panel: chosen as Panel })) : nothing}
      <div class="panel">${panels[panel](context, this.#widths.panel)}</div>
      <p class="hint candid">
        A model of PopLibs and PopART, not measured. Dropout bits are not the hardware’s. Not
        affiliated with Graphcore.
      </p>
    </div>`;
  }

  #hover(event: PointerEvent): void {
    const isPanning = this.#stage.zoom.drag(event);
    this.#pointer.hover(
      event.pointerType === "touch" || isPanning ? undefined : this.#pointer.target(event),
    );
  }

  #click(event: MouseEvent): void {
    const target = this.#pointer.target(event);
    const endsPan = this.#stage.zoom.wasDragged && (event.target as Element).closest(".stage");
    if (target && !endsPan) this.#pointer.pin(target);
  }

  #closeMenus({ target }: Event): void {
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

  /** The focus goes to the caption, since the control that had it may be gone. */
  #turn(by: number): boolean {
    const hasTurned = this.player.turn(by);
    if (hasTurned) {
      this.renderRoot.querySelector<HTMLElement>(".caption")?.focus({ preventScroll: true });
      this.renderRoot.querySelector(".column .lesson")?.scrollIntoView({ block: "start" });
    }
    return hasTurned;
  }

  protected readonly shortcut = (event: KeyboardEvent): void => {
    const { key, ctrlKey, metaKey, shiftKey } = event;
    const target = event.target as Element;
    const isTyping = target.matches("input[type=text], textarea") || target.closest("dialog");
    const menu = target.closest("details.menu[open]");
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
  if (event.defaultPrevented || presses || target.matches("input, textarea, select"))
    event.stopPropagation();
}
