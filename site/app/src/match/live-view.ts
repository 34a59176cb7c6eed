/** What a live match shows beside its court. */

import { css, html } from "lit";
import { count } from "../ui/words";
import type { Odds } from "../worker/clock";

export function oddsView(name: string, seat: number, odds: Odds[], late: number, search: string) {
  const rows = odds.map(
    ({ name, share, text, chosen }) => html`<li class=${chosen ? "chosen" : ""}>
      <span title=${name}>${name}</span>
      <i><i style="width:${100 * Number(share)}%"></i></i><span>${text}</span>
    </li>`,
  );
  return html`<div class="odds seat${seat}">
    <ul aria-label="${search ? "Visits" : "Action probabilities"} of ${name}">${rows}</ul>
    <p class="searched" ?hidden=${!search}>${search}</p>
    <p class="late" title="Its last action was used again" ?hidden=${!late}>Late on ${count(late, "step")}</p>
  </div>`;
}

export const liveStyles = css`
  .arena { display: grid; gap: 8px; grid-template-columns: minmax(0, 1fr); border-radius: 4px; }
  .arena:focus-visible { outline-offset: 6px; }
  .minds { display: flex; gap: 20px; }
  .odds { flex: 1 1 0; min-width: 0; color: var(--muted); font-size: 0.8em; }
  .odds li {
    display: grid; grid-template-columns: minmax(0, 5fr) minmax(0, 5fr) 3.2em; gap: 6px;
    align-items: center;
  }
  .odds span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .odds span:last-child { overflow: visible; text-align: right; }
  .odds .chosen { color: var(--ink); font-weight: 700; }
  .odds i { display: block; height: 7px; border-radius: 4px; background: var(--board); }
  .odds i i { background: var(--seat); }
  .searched { margin-top: 4px; }
  .pad { display: flex; flex-wrap: wrap; gap: 6px; }
  .pad > * { flex: 1 1 auto; min-height: 44px; user-select: none; -webkit-user-select: none; }
  .pad [data-button] { touch-action: none; }
  .pad [aria-disabled="true"] { opacity: 0.5; cursor: default; }
  .pad input { display: block; width: 100%; }
  kbd {
    min-width: 1.6em; padding: 0 4px; border: 1px solid currentColor; border-radius: 4px;
    font: inherit; font-size: 0.8em;
  }
  .setup { padding-top: 12px; border-top: 1px solid var(--line); }
  .badge.on { color: var(--accent); }
`;
