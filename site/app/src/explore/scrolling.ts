/**
 * Puts a page back as it was left, on Back or a reload. A browser forgets which sections were
 * open, and restores the scroll position before the page's elements have their height.
 */

const PATIENCE_MS = 15_000;

interface Left {
  places: [left: number, top: number][];
  /** Whether each section was open, by its summary and its place among those with that summary. */
  sections: Record<string, boolean>;
}

const scrollers = () => [document.documentElement, ...document.querySelectorAll(".scroll")];

function sections(): [string, HTMLDetailsElement][] {
  const within = (root: ParentNode): HTMLDetailsElement[] =>
    [...root.querySelectorAll("details, [study]")].flatMap((one) => {
      if (one instanceof HTMLDetailsElement) return [one];
      return one.shadowRoot ? within(one.shadowRoot) : [];
    });
  const seen = new Map<string, number>();
  return within(document).map((section) => {
    const summary = section.querySelector("summary")?.textContent ?? "";
    seen.set(summary, (seen.get(summary) ?? 0) + 1);
    return [`${seen.get(summary)} ${summary}`, section];
  });
}

function restore(left: Left): void {
  const stop = () => growth.disconnect();
  const growth = new ResizeObserver(() =>
    // Opening a section changes the page's size, which an observer of that size may not do.
    requestAnimationFrame(() => {
      for (const [name, section] of sections()) {
        section.open = left.sections[name] ?? section.open;
        delete left.sections[name];
      }
      for (const [at, one] of scrollers().entries()) one.scrollTo(...(left.places[at] ?? [0, 0]));
    }),
  );
  growth.observe(document.body);
  for (const sign of ["wheel", "touchstart", "pointerdown", "keydown"]) {
    addEventListener(sign, stop, { once: true, passive: true });
  }
  setTimeout(stop, PATIENCE_MS);
}

/** Whether the reader has come back to this page, or reloaded it. */
export function isRevisit(): boolean {
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return visit !== undefined && visit.type !== "navigate";
}

export function keepPlace(): void {
  const key = () => `matchproof place ${location.href}`;
  try {
    const kept = sessionStorage.getItem(key());
    if (kept && isRevisit()) restore(JSON.parse(kept));
  } catch {
    // Storage is barred, and the browser's own attempt stands.
    return;
  }
  addEventListener("pagehide", () => {
    const left: Left = {
      places: scrollers().map((one) => [one.scrollLeft, one.scrollTop]),
      sections: Object.fromEntries(sections().map(([name, { open }]) => [name, open])),
    };
    sessionStorage.setItem(key(), JSON.stringify(left));
  });
}
