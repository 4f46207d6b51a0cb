// Takes one random action after another, as a person would, and checks the page after each.

import { randomLcg } from "d3-random";
import { Scope, expect } from "../support.js";
import { instrument } from "./in-page.js";
import { FILES, TEXTS } from "./scenes.js";
import { contentOf, expectTruth } from "./truth.js";

const KEYS = ["Escape", "PageDown", "PageUp", "ArrowRight", "Enter", "Tab"];
/** The first loses work on purpose, and the others take many seconds. */
const AVOIDED = ["Remove for good", "Save GIF", "Save the run as GIF"];

/** All that a reload, or Undo and then Redo, must leave as it is. */
const workIn = ({ scene, isRefused, place, numbers, isUnreadable }) => ({
  scene: contentOf(scene),
  isRefused,
  place,
  unreadable: isUnreadable && numbers,
});

export class Walker {
  /** What has been done, in words. */
  path = [];
  #page;
  #random;
  #seen;
  #faults = [];
  /** How often each kind of control has been used, so that the rarer ones get their turn. */
  #uses = new Map();
  /** The inputs that an output may have been given for. */
  #comparable = new Set();

  static async start(page, seed, lead) {
    const walker = new Walker(page, seed);
    await page.addInitScript(instrument);
    await lead(walker);
    await walker.#check({ mayGiveOutput: true });
    return walker;
  }

  constructor(page, seed) {
    [this.#page, this.#random] = [page, randomLcg(seed)];
    this.scope = new Scope(page.locator("tilescope-page"));
    page.on("pageerror", (error) => this.#faults.push(error.stack));
    page.on("dialog", (dialog) => {
      this.#faults.push(`the page asks before it is left: ${dialog.type()}`);
      return dialog.accept();
    });
  }

  pick(choices, weightOf = () => 1) {
    let left = this.#random() * choices.reduce((sum, choice) => sum + weightOf(choice), 0);
    return choices.find((choice) => (left -= weightOf(choice)) < 0);
  }

  idle() {
    return this.#page.evaluate("walk.idle()");
  }

  async visit(address) {
    await this.#page.goto(address);
    await this.idle();
  }

  async drop(names) {
    this.path.push(`drop ${names}`);
    await this.scope.drop(Object.fromEntries(names.map((name) => [name, FILES[name]])));
    await this.idle();
  }

  async step() {
    const before = this.#seen;
    const actions = [
      [20, () => this.#useControl()],
      [1, () => this.drop([this.pick(Object.keys(FILES))])],
      [0.3, () => this.drop([0, 1].map(() => this.pick(Object.keys(FILES))))],
      [1, () => this.#press(this.pick(KEYS))],
    ];
    const wasDone = await this.pick(actions, ([weight]) => weight)[1]();
    const brings = /^(drop|give|click "Use .* here")/.test(this.path.at(-1));
    await this.#check({ mayGiveOutput: brings || before.dialog === "Open" });
    const isEdit =
      JSON.stringify(workIn(before).scene) !== JSON.stringify(workIn(this.#seen).scene);
    const isSamePlace = `${before.place}` === `${this.#seen.place}`;
    if (isEdit && isSamePlace && !/^(Undo|Redo|Close the lesson)$/.test(wasDone)) {
      await this.#undoAndRedo(before);
    }
    // A reload closes dialogs and forgets Undo, so most actions go on without one.
    if (this.#random() < (isEdit ? 0.25 : 0.04)) await this.#reload();
  }

  async #check({ mayGiveOutput = false } = {}) {
    this.#seen = JSON.parse(await this.#page.evaluate("walk.idle().then(walk.look)"));
    expect(this.#faults, "script errors").toEqual([]);
    expectTruth(this.#seen);
    const { drawn, usesOutput } = this.#seen;
    const inputs = JSON.stringify([drawn.input, drawn.tensors]);
    if (mayGiveOutput) this.#comparable.add(inputs);
    if (usesOutput)
      expect(this.#comparable.has(inputs), "the output is for these inputs").toBe(true);
  }

  async #press(key) {
    this.path.push(`press ${key}`);
    await this.#page.keyboard.press(key);
  }

  /** Gives its name. */
  async #useControl() {
    const page = this.#page;
    const listed = await page.evaluate("walk.controls()");
    const kindOf = ({ kind, name }) => kind ?? name.replaceAll(/\d+|(?<=^cell|^tile).*/g, "");
    const controls = listed
      .map((one, i) => ({ ...one, i }))
      .filter(({ name }) => !AVOIDED.includes(name));
    const weightOf = (control) => {
      if (control.closesMenu) return 12;
      if (control.opensMore) return 2.5;
      const alike = controls.filter((other) => kindOf(other) === kindOf(control)).length;
      return 1 / alike / (1 + (this.#uses.get(kindOf(control)) ?? 0));
    };
    const control = this.pick(controls, weightOf);
    this.#uses.set(kindOf(control), 1 + (this.#uses.get(kindOf(control)) ?? 0));
    const { i, name, tag, type, options } = control;
    const point = await page.evaluate((at) => walk.reach(at), i);
    if (!point) return this.#press("Escape");
    const element = () => page.evaluateHandle((at) => walk.control(at), i);

    if (tag === "select") {
      const index = Math.floor(this.#random() * options);
      this.path.push(`choose option ${index} of "${name}"`);
      await (await element()).selectOption({ index });
    } else if (type === "file") {
      const file = this.pick(Object.keys(FILES));
      this.path.push(`give ${file} to "${name}"`);
      await (
        await element()
      ).setInputFiles({ name: file, mimeType: "", buffer: Buffer.from(FILES[file]) });
    } else if (["text", "textarea", "search"].includes(type)) {
      const text = this.pick(TEXTS.find(([field]) => field.test(name))[1]);
      this.path.push(`type ${JSON.stringify(text)} into "${name}"`);
      // Each visit to a field is an edit of its own.
      await (await element()).evaluate((field) => (field.blur(), field.focus()));
      await this.idle();
      await page.keyboard.press("Control+a");
      await (text ? page.keyboard.insertText(text) : page.keyboard.press("Delete"));
      if (type === "text") await page.keyboard.press("Enter");
    } else {
      const clickCount = name.startsWith("cell") && this.#random() < 0.3 ? 2 : 1;
      this.path.push(`${clickCount > 1 ? "double-click" : "click"} "${name.slice(0, 60)}"`);
      await page.mouse.click(...point, { clickCount });
    }
    return name;
  }

  async #undoAndRedo(before) {
    const after = this.#seen;
    if (after.dialog) return;
    this.path.push("undo, and redo");
    await this.#page.locator(".app").focus();
    await this.#page.keyboard.press("Control+z");
    await this.#check();
    expect(workIn(this.#seen).scene, "after Undo").toEqual(workIn(before).scene);
    await this.#page.keyboard.press("Control+Shift+z");
    await this.#check();
    expect(workIn(this.#seen), "after Redo").toEqual(workIn(after));
  }

  async #reload() {
    const before = this.#seen;
    this.path.push("reload");
    await this.#page.reload();
    await this.#check();
    expect(workIn(this.#seen), "after a reload").toEqual(workIn(before));
  }
}
