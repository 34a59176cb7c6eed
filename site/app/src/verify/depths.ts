/** The four depths in plain words, and how far a verification has come through them. */

import { css, html, nothing } from "lit";
import type { Depth, Progress, Report } from "./checker";

type State = "waiting" | "running" | "passed" | "sampled" | "failed" | "unchecked";

const DEPTHS: [Depth, string, string][] = [
  ["bytes", "Files", "Is every file as published, and does any signature hold?"],
  ["records", "Records", "Do the matches fill the schedule, and does every number follow?"],
  ["replay", "Replay", "Do each seed and its recorded actions give the recorded result?"],
  ["full", "Audit", "Does each model, shown what it saw, pick the recorded action?"],
];
const SIGNS: Record<State, [sign: string, words: string]> = {
  waiting: ["", ""],
  running: ["…", "Checking"],
  passed: ["✓", "Passed"],
  sampled: ["✓", "Passed on a sample"],
  failed: ["✕", "Failed"],
  unchecked: ["–", "Not checked"],
};

function states(report?: Report, progress?: Progress): State[] {
  if (report) {
    const reached = DEPTHS.findIndex(([depth]) => depth === report.depth_reached);
    return DEPTHS.map((_, at) => {
      const inPart = at > 1 && report.audited < report.matches;
      if (at <= reached)
        return inPart && (at > 2 || report.replayed < report.matches) ? "sampled" : "passed";
      return at === reached + 1 && !report.ok ? "failed" : "unchecked";
    });
  }
  if (!progress?.total) return DEPTHS.map(() => "waiting");
  // Replay and audit are one pass over the matches.
  const hashing = progress.label === "Checking hashes" && progress.done < progress.total;
  const now = hashing ? 0 : progress.label.startsWith("Checking") ? 1 : 2;
  return DEPTHS.map((_, at) => {
    if (at < now) return "passed";
    return Math.min(at, 2) === now ? "running" : "waiting";
  });
}

/** Imported results have no actions, so nothing deeper than their records applies. */
export function depthsView(imported: boolean, report?: Report, progress?: Progress) {
  const all = states(report, progress);
  const items = DEPTHS.slice(0, imported ? 2 : undefined).map(([depth, title, meaning], at) => {
    const state = all[at] as State;
    const [sign, words] = SIGNS[state];
    return html`<li data-depth=${depth} data-state=${state}>
      <span class="sign" aria-hidden="true">${sign || at + 1}</span>
      <p><b>${title}</b> ${words ? html`<span class="state">${words}</span>` : nothing}</p>
      <p class="quiet">${meaning}</p>
    </li>`;
  });
  return html`<ol class="depths">${items}</ol>`;
}

export const depthStyles = css`
  .depths { display: grid; gap: 8px; list-style: none; }
  @container (min-width: 520px) { .depths { grid-template-columns: 1fr 1fr; } }
  @container (min-width: 960px) { .depths { grid-template-columns: repeat(4, 1fr); } }
  .depths li {
    --tone: var(--muted); display: grid; grid-template-columns: 26px 1fr; gap: 0 10px;
    align-content: start; padding: 10px 12px; border-radius: 8px; background: var(--panel);
  }
  .depths [data-state="running"] { --tone: var(--accent); }
  .depths :is([data-state="passed"], [data-state="sampled"]) { --tone: var(--good); }
  .depths [data-state="failed"] { --tone: var(--bad); }
  .sign {
    display: grid; grid-row: span 2; place-items: center; width: 26px; height: 26px;
    border: 1.5px solid var(--tone); border-radius: 50%; color: var(--tone); font-size: 0.87em;
    font-weight: 700;
  }
  :is([data-state="passed"], [data-state="failed"]) .sign {
    background: var(--tone); color: var(--paper);
  }
  .state { margin-left: 4px; color: var(--tone); font-size: 0.87em; font-weight: 600; }
  .limits { display: grid; gap: 6px; padding-left: 1.2em; }
`;
