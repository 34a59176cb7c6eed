/** A browser restores the scroll position on Back before the page's elements have their height. */

const PATIENCE_MS = 15_000;
type Places = [left: number, top: number][];

const scrollers = () => [document.documentElement, ...document.querySelectorAll(".scroll")];

function restore(places: Places): void {
  const stop = () => growth.disconnect();
  const growth = new ResizeObserver(() => {
    for (const [at, one] of scrollers().entries()) one.scrollTo(...(places[at] ?? [0, 0]));
  });
  growth.observe(document.body);
  for (const sign of ["wheel", "touchstart", "pointerdown", "keydown"]) {
    addEventListener(sign, stop, { once: true, passive: true });
  }
  setTimeout(stop, PATIENCE_MS);
}

export function keepScrollPosition(): void {
  const key = () => `matchproof scroll ${location.href}`;
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  try {
    const kept = sessionStorage.getItem(key());
    if (kept && visit && visit.type !== "navigate") restore(JSON.parse(kept));
  } catch {
    // Storage is barred, and the browser's own attempt stands.
    return;
  }
  addEventListener("pagehide", () => {
    const places = scrollers().map((one) => [one.scrollLeft, one.scrollTop]);
    sessionStorage.setItem(key(), JSON.stringify(places));
  });
}
