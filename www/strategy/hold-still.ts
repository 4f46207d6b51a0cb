// A click changes what stands above its control, which must stay under the pointer for the next.

/** Scrolls the panel to make up for that, until the reader does anything else. */
export function holdStill({ currentTarget }: Event): void {
  const control = currentTarget as HTMLElement;
  const scroller = control.closest(".inspector");
  if (!scroller) return;
  const topOf = (): number => control.getBoundingClientRect().top;
  const top = topOf();
  const observer = new ResizeObserver(() =>
    control.isConnected ? scroller.scrollBy(0, topOf() - top) : observer.disconnect(),
  );
  for (const part of scroller.querySelectorAll(".panel > *")) observer.observe(part);
  const release = new AbortController();
  release.signal.addEventListener("abort", () => observer.disconnect());
  for (const type of ["pointerdown", "keydown", "wheel", "pointerleave", "focusout"])
    scroller.addEventListener(type, () => release.abort(), {
      signal: release.signal,
      passive: true,
    });
}
