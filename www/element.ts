// `<tile-scope>`: a playground inside someone else's page.

import type { Lesson, TileScopeElement } from "../package/element.js";
import { stringify } from "../package/json.js";
import type { CodeSceneJSON, SceneJSON } from "../package/types.js";
import { looksLikeLesson } from "./lessons/lesson.js";
import { Playground } from "./playground.js";
import type { Scene } from "./scene/scene.js";
import type { Cause } from "./state/draft.js";

class TileScope extends Playground implements TileScopeElement {
  static override get observedAttributes(): string[] {
    return [...super.observedAttributes, "scene", "lesson", "src"];
  }

  /** A scene that was set but has not been drawn yet. */
  #given: string | undefined;
  #loading: AbortController | undefined;

  constructor() {
    super();
    // A property set before this class was defined hides the accessor of the same name.
    for (const key of ["scene", "lesson", "src"] as const) {
      if (!Object.hasOwn(this, key)) continue;
      const value = this[key];
      Reflect.deleteProperty(this, key);
      queueMicrotask(() => Reflect.set(this, key, value));
    }
  }

  get scene(): SceneJSON {
    const isPending = this.#given !== undefined && this.store.isBusy;
    return JSON.parse(
      (isPending && asJson(this.#given)) || stringify(this.store.sharedScene),
    ) as SceneJSON;
  }

  set scene(scene: SceneJSON | CodeSceneJSON | string) {
    this.#loading?.abort();
    this.#given = typeof scene === "string" ? scene : stringify(scene);
    void this.player.open(this.#given, "open");
  }

  get lesson(): Lesson | undefined {
    return structuredClone(this.player.lesson) as Lesson | undefined;
  }

  set lesson(lesson: Lesson | string) {
    this.#loading?.abort();
    this.#given = undefined;
    this.player.edits.clear();
    void this.player.openLesson(typeof lesson === "string" ? lesson : stringify(lesson), "open");
  }

  get src(): string {
    return this.getAttribute("src") ?? "";
  }

  set src(address: string) {
    this.setAttribute("src", address);
  }

  override attributeChangedCallback(name: string, _old: string | null, value: string | null): void {
    if (value === null) return;
    if (name === "scene" || name === "lesson") this[name] = value;
    else void this.#load(value);
  }

  async #load(address: string): Promise<void> {
    this.#loading?.abort();
    const { signal } = (this.#loading = new AbortController());
    try {
      const response = await fetch(address, { signal });
      if (!response.ok) throw new Error(`status ${response.status}`);
      const text = await response.text();
      this[looksLikeLesson(text) ? "lesson" : "scene"] = text;
    } catch (error) {
      if (!signal.aborted)
        this.store.refuseToOpen(`${address} could not be fetched (${(error as Error).message})`);
    }
  }

  protected override settled(_scene: Scene, cause: Cause): void {
    this.#given = undefined;
    if (cause !== "open") this.dispatchEvent(new Event("change", { bubbles: true }));
  }
}

function asJson(text: string | undefined): string | undefined {
  try {
    JSON.parse(text ?? "");
    return text;
  } catch {
    return undefined;
  }
}

// Two copies of the script on one page are harmless.
if (!customElements.get("tile-scope")) customElements.define("tile-scope", TileScope);
