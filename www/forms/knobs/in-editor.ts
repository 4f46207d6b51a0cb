// Any number in the editor can be turned: by dragging it, by a slider that a click or a tap opens, or by keys.

import { isolateHistory } from "@codemirror/commands";
import {
  Annotation,
  type EditorState,
  type Extension,
  Prec,
  StateEffect,
  StateField,
  type Text,
  Transaction,
} from "@codemirror/state";
import {
  Decoration,
  EditorView,
  type Rect,
  type TooltipView,
  ViewPlugin,
  keymap,
  showTooltip,
} from "@codemirror/view";
import { render } from "lit";
import { clamp } from "../../scene/scene.js";
import { type Literal, literalsIn } from "../../scene/literals.js";
import { slider } from "./slider.js";
import { Stops } from "./stops.js";

const PIXELS_A_STOP = 10;
/** A hand wavers by this many pixels when it only means to click. */
const SLACK = 4;
/** So much of each end of a number is left for selecting text from. */
const EDGE = 3;
/** A finger may miss a number by this much. */
const FINGER = 6;

/** The number in hand. It keeps its stops for as long as it is held. */
interface Held {
  from: number;
  stops: Stops;
  index: number;
  label: string;
  hasSlider: boolean;
}

/** On a change that turns a number, whether it is the first of its turn. */
export const turning = Annotation.define<{ isFirst: boolean }>();

const hold = StateEffect.define<Held | undefined>();

const endOf = ({ from, stops, index }: Held): number => from + stops.text(index).length;

const inHand = Decoration.mark({ class: "held" });

const heldField = StateField.define<Held | undefined>({
  create: () => undefined,
  update(held, { effects, docChanged, selection }) {
    const effect = effects.find((own) => own.is(hold));
    if (effect) return effect.value;
    const { empty = true, head = held?.from ?? 0 } = selection?.main ?? {};
    return held && !docChanged && empty && head >= held.from && head <= endOf(held)
      ? held
      : undefined;
  },
  provide: (field) => [
    EditorView.outerDecorations.from(field, (held) =>
      Decoration.set(held ? inHand.range(held.from, endOf(held)) : []),
    ),
    showTooltip.from(field, (held) =>
      held?.hasSlider ? { pos: held.from, above: true, create: sliderBox } : null,
    ),
  ],
});

export const isHolding = (state: EditorState): boolean => !!state.field(heldField);

const texts = new WeakMap<Text, string>();

function literalAt({ doc }: EditorState, at: number): Literal | undefined {
  const code = texts.get(doc) ?? doc.toString();
  texts.set(doc, code);
  return literalsIn(code).findLast(({ from, to }) => from <= at && at <= to);
}

function sliderBox(view: EditorView): TooltipView {
  const dom = Object.assign(document.createElement("div"), { className: "number-slider" });
  const update = (): void => {
    const [held, hand] = [view.state.field(heldField), view.plugin(handPlugin)];
    if (held && hand) render(slider(held.label, held.stops, held.index, hand), dom);
  };
  dom.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    event.stopPropagation();
    view.focus();
    view.plugin(handPlugin)?.letGo();
  });
  // A number may wrap to another line as it grows, and the slider must stay under the hand.
  let place: Rect | null = null;
  const getCoords = (at: number): Rect =>
    (place = (dom.matches(":active") && place) || view.coordsAtPos(at)) as Rect;
  update();
  return { dom, update, getCoords, offset: { x: -24, y: 4 } };
}

class Hand {
  readonly #view: EditorView;
  readonly #listening = new AbortController();
  /** When the present turn first changed the code. */
  #began: number | undefined;
  /** Whether the mouse events that follow the last press are to be kept from the editor. */
  #isOwnPress = false;

  constructor(view: EditorView) {
    this.#view = view;
    const { signal } = this.#listening;
    const leave = (event: Event): void => {
      if (!event.composedPath().includes(view.dom)) this.letGo();
    };
    const root = view.root as ShadowRoot;
    for (const type of ["pointerdown", "focusin"])
      root.addEventListener(type, leave, { signal, capture: true });
  }

  destroy(): void {
    this.#listening.abort();
  }

  get #held(): Held | undefined {
    return this.#view.state.field(heldField);
  }

  #take(literal: Literal, hasSlider: boolean): void {
    const stops = this.#held?.from === literal.from ? this.#held.stops : new Stops(literal);
    const [{ from, name: label = "Number" }, index] = [literal, stops.indexOf(literal.value)];
    this.#view.dispatch({ effects: hold.of({ from, stops, index, label, hasSlider }) });
  }

  letGo(): boolean {
    if (!this.#held) return false;
    this.#view.dispatch({ effects: hold.of(undefined) });
    return true;
  }

  begin(): void {
    this.#began = undefined;
  }

  move(wanted: number): void {
    const held = this.#held;
    const index = held && clamp(wanted, 0, held.stops.length - 1);
    if (!held || index === undefined || index === held.index) return;
    const [{ from }, insert] = [held, held.stops.text(index)];
    const isFirst = this.#began === undefined;
    this.#began ??= Date.now();
    this.#view.dispatch({
      changes: { from, to: endOf(held), insert },
      selection: { anchor: from + insert.length },
      effects: hold.of({ ...held, index }),
      // The editor's own history joins changes that have one time.
      annotations: [
        turning.of({ isFirst }),
        Transaction.time.of(this.#began),
        ...(isFirst ? [isolateHistory.of("before")] : []),
      ],
    });
  }

  /** Returns whether the cursor is in a number. */
  nudge(by: number): boolean {
    const { state } = this.#view;
    const { from, to } = state.selection.main;
    const literal = literalAt(state, from);
    if (!literal || to > literal.to) return false;
    this.#take(literal, true);
    this.move((this.#held?.index ?? 0) + by);
    return true;
  }

  /** The number that a press here would take hold of. */
  #under({ clientX: x, clientY: y, pointerType }: PointerEvent): Literal | undefined {
    const view = this.#view;
    const literal = literalAt(view.state, view.posAtCoords({ x, y }, false));
    const start = literal && view.coordsAtPos(literal.from, 1);
    const end = literal && view.coordsAtPos(literal.to, -1);
    if (!start || !end) return undefined;
    const isFinger = pointerType === "touch";
    const across = isFinger ? FINGER : -Math.min(EDGE, (end.right - start.left) / 4);
    const down = isFinger ? FINGER : 0;
    const isAcross = x >= start.left - across && x <= end.right + across;
    return isAcross && y >= start.top - down && y <= start.bottom + down ? literal : undefined;
  }

  hover(event: PointerEvent): void {
    if (event.buttons !== 0) return;
    const isOver = event.type === "pointermove" && !!this.#under(event);
    this.#view.scrollDOM.classList.toggle("over-number", isOver);
  }

  press(event: PointerEvent): void {
    const isModified = event.shiftKey || event.ctrlKey || event.metaKey || event.altKey;
    const isPlain = event.isPrimary && event.button === 0 && !isModified;
    const literal = isPlain ? this.#under(event) : undefined;
    const isFinger = event.pointerType === "touch";
    const isHeld = !!literal && this.#held?.from === literal.from;
    // A second tap is for typing there, and so brings up a phone's keyboard.
    this.#isOwnPress = !!literal && !(isFinger && isHeld);
    if (literal) this.#follow(event, literal, isFinger, isHeld);
  }

  /** A double click selects the number, as it does any word. */
  claims({ detail }: MouseEvent): boolean {
    if (detail > 1) this.#isOwnPress = false;
    return this.#isOwnPress;
  }

  /** The first move decides: sideways turns it, and up or down selects. A finger scrolls, unless a tap came first. */
  #follow(down: PointerEvent, literal: Literal, isFinger: boolean, wasHeld: boolean): void {
    const [view, pressed] = [this.#view, new AbortController()];
    const signal = AbortSignal.any([pressed.signal, this.#listening.signal]);
    const positionOf = ({ clientX: x, clientY: y }: PointerEvent): number =>
      view.posAtCoords({ x, y }, false);
    const anchor = positionOf(down);
    let doing: "nothing" | "selecting" | { from: number } = "nothing";
    const move = (event: PointerEvent): void => {
      const [across, up] = [event.clientX - down.clientX, event.clientY - down.clientY];
      if (doing === "nothing") {
        if (Math.hypot(across, up) <= SLACK) return;
        const isSideways = Math.abs(across) > Math.abs(up);
        if (isFinger ? !(wasHeld && isSideways) : !this.#isOwnPress) return pressed.abort();
        if (!isFinger) view.focus();
        if (isSideways) {
          // The number's own element goes as soon as it is rewritten.
          view.scrollDOM.setPointerCapture(event.pointerId);
          this.#take(literal, false);
          this.begin();
        }
        doing = isSideways ? { from: this.#held?.index ?? 0 } : "selecting";
      }
      if (doing !== "selecting") return this.move(doing.from + Math.round(across / PIXELS_A_STOP));
      const selection = { anchor, head: positionOf(event) };
      view.dispatch({ selection, scrollIntoView: true, userEvent: "select.pointer" });
    };
    const lift = (): void => {
      pressed.abort();
      if (doing !== "nothing" || !this.#isOwnPress) return;
      if (!isFinger) {
        view.focus();
        view.dispatch({ selection: { anchor }, userEvent: "select.pointer" });
      }
      this.#take(literal, true);
    };
    const own = (act: (event: PointerEvent) => void) => (event: PointerEvent) =>
      event.pointerId === down.pointerId && act(event);
    const page = view.dom.ownerDocument;
    page.addEventListener("pointermove", own(move), { signal });
    page.addEventListener("pointerup", own(lift), { signal });
    page.addEventListener("pointercancel", () => pressed.abort(), { signal });
  }
}

const handPlugin = ViewPlugin.fromClass(Hand, {
  eventObservers: {
    pointerdown(event) {
      this.press(event);
    },
    pointermove(event) {
      this.hover(event);
    },
    pointerleave(event) {
      this.hover(event);
    },
    keydown({ repeat }) {
      if (!repeat) this.begin();
    },
  },
  eventHandlers: {
    mousedown(event) {
      return this.claims(event);
    },
  },
});

const command = (act: (hand: Hand) => boolean) => (view: EditorView) => {
  const hand = view.plugin(handPlugin);
  return !!hand && act(hand);
};

export const numberKnobs: Extension = [
  heldField,
  handPlugin,
  Prec.high(
    keymap.of([
      { key: "Alt-ArrowUp", run: command((hand) => hand.nudge(1)) },
      { key: "Alt-ArrowDown", run: command((hand) => hand.nudge(-1)) },
      { key: "Escape", run: command((hand) => hand.letGo()) },
    ]),
  ),
];
