/** The four depths in plain words, and how far a verification has come through them. */

import { css, html, nothing } from "lit";
import { type Depth, holds, type Progress, type Report } from "./checker";

type State = keyof typeof SIGNS;

const DEPTHS: [Depth, string, string][] = [
  ["bytes", "Files", "Is every file as published, and does any signature hold?"],
  ["records", "Records", "Do the matches fill the schedule, and does every number follow?"],
  ["replay", "Replay", "Do each seed and its recorded actions give the recorded result?"],
  ["full", "Audit", "Does each model, shown what it saw, pick the recorded action?"],
];
/** A sign, and words. */
const SIGNS = {
  waiting: ["", ""],
  running: ["…", "Checking"],
  passed: ["✓", "Passed"],
  sampled: ["✓", "Passed on a sample"],
  differs: ["≈", "Some matches differ"],
  partly: ["–", "Checked in part"],
  failed: ["✕", "Failed"],
  unchecked: ["–", "Not checked"],
} as const;
const EXPECTED = "Expected differences";

const reachedBy = (report: Report) => DEPTHS.findIndex(([depth]) => depth === report.depth_reached);

/** The place of the first depth that has a finding. */
export function failedAt(report: Report): number {
  // A suite reaches no deeper than its imported scores, while its other studies go on.
  const ofCodes = Object.keys(report.counts).map((code) => {
    if (code.startsWith("audit.")) return 3;
    return code.startsWith("replay.") ? 2 : reachedBy(report) + 1;
  });
  return Math.min(...ofCodes, 3);
}

function finalState(report: Report, at: number): State {
  if (report.verdict === "failed" && at >= failedAt(report)) {
    return at === failedAt(report) ? "failed" : "unchecked";
  }
  if (at > reachedBy(report)) {
    return [0, 0, report.replayed, report.decisions][at] ? "partly" : "unchecked";
  }
  if ([0, 0, report.drifted, report.differing][at]) return "differs";
  const done = [report.matches, report.matches, report.replayed, report.audited][at] as number;
  // A panel's labels are sampled even where all its matches are audited.
  const drawn = report.open.some(({ reason }) => reason === "asked" || reason === "chance");
  return done < report.matches || (at === 3 && drawn) ? "sampled" : "passed";
}

function states(report?: Report, progress?: Progress): State[] {
  if (report) return DEPTHS.map((_, at) => finalState(report, at));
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
    const [sign, usual] = SIGNS[state];
    const words = state === "differs" && report && holds(report) ? EXPECTED : usual;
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
