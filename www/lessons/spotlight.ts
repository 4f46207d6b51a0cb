// Lights up the control that a scene's `view.spotlight` names. Controls carry their path in the scene.

import { within } from "../engine/protocol.js";

const controlsIn = (root: ParentNode): HTMLElement[] => [
  ...root.querySelectorAll<HTMLElement>(":is(.chain-bar, .body) [data-path]"),
];

export function spotlight(root: ParentNode, path: string | undefined): void {
  for (const control of path
    ? controlsIn(root)
    : root.querySelectorAll<HTMLElement>("[data-spotlight]")) {
    const isNamed = !!path && within(control.dataset.path ?? "", path);
    control.toggleAttribute(
      "data-spotlight",
      isNamed && !control.parentElement?.closest("[data-spotlight]"),
    );
  }
}

/** The name of each control on show, by its path. */
export function controlNames(root: ParentNode): Record<string, string> {
  const nameOf = (control: HTMLElement): string =>
    control.ariaLabel ??
    control.querySelector(".name")?.textContent ??
    control.querySelector("select")?.ariaLabel ??
    control.textContent.trim();
  return Object.fromEntries(
    controlsIn(root).map((control) => [control.dataset.path, nameOf(control)]),
  );
}
