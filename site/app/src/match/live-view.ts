/** What a live match shows beside its court. */

import { css, html } from "lit";
import type { Study } from "../data/study";
import { count } from "../ui/words";
import type { Frame } from "../worker/clock";

export function oddsView({ protocol, provision }: Study, name: string, seat: number, frame: Frame) {
  const [late, search] = [(protocol.game.rate && frame.late[seat]) || 0, frame.searched[seat]];
  const rows = (frame.odds[seat] ?? []).map(({ name, share, text, chosen }) => {
    const label =
      provision.guide.actions[seat]?.[Number(name.match(/^action (\d+)$/)?.[1])] ?? name;
    return html`<li class=${chosen ? "chosen" : ""}>
      <span title=${label}>${label}</span>
      <i><i style="width:${100 * Number(share)}%"></i></i><span>${text}</span>
    </li>`;
  });
  const whose = frame.odds.length > 2 ? protocol.game.seats[seat] : name;
  return html`<div class="odds seat${seat}">
    <p ?hidden=${!rows.length}><b>${whose}</b></p>
    <ul aria-label="${search ? "Visits" : "Action probabilities"} of ${name}">${rows}</ul>
    <p class="searched" ?hidden=${!search}>${search}</p>
    <p class="late" title="Its last action was used again" ?hidden=${!late}>Late on ${count(late, "step")}</p>
  </div>`;
}

export const liveStyles = css`
  .arena { display: grid; gap: 8px; grid-template-columns: minmax(0, 1fr); border-radius: 4px; }
  .arena:focus-visible { outline-offset: 4px; }
  .minds { display: grid; gap: 8px 20px; grid-template-columns: repeat(auto-fit, minmax(140px, 1fr)); }
  .odds { min-width: 0; color: var(--muted); font-size: 0.8em; }
  .odds li {
    display: grid; grid-template-columns: minmax(0, 5fr) minmax(0, 5fr) 3.2em; gap: 6px;
    align-items: center;
  }
  .odds span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .odds span:last-child { overflow: visible; text-align: right; }
  .odds .chosen { color: var(--ink); font-weight: 700; }
  .odds i { display: block; height: 7px; border-radius: 4px; background: var(--board); }
  .odds i i { background: var(--seat, var(--accent)); }
  .searched { margin-top: 4px; }
  .pad { display: flex; flex-wrap: wrap; gap: 6px; }
  .pad > * { flex: 1 1 auto; min-height: 44px; user-select: none; -webkit-user-select: none; }
  .pad button { flex: 1 1 5.5em; flex-wrap: wrap; gap: 0 6px; min-width: min-content; padding: 3px 6px; }
  .pad.columns { flex-wrap: nowrap; gap: 0; justify-self: center; }
  .pad.columns button { flex: 1 1 0; min-width: 0; margin: 0 2px; padding: 0; }
  .question button { justify-content: start; padding-block: 6px; font-weight: 400; text-align: left; }
  .pad [data-button] { touch-action: none; }
  .pad [aria-disabled="true"] { opacity: 0.5; cursor: default; }
  .pad input { display: block; width: 100%; }
  kbd {
    min-width: 1.6em; padding: 0 4px; border: 1px solid currentColor; border-radius: 4px;
    font: inherit; font-size: 0.8em;
  }
  .starts button { flex: 1 1 auto; max-width: 100%; min-height: 42px; }
  .join span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .loading:empty { position: absolute; }
  .guide, .guide details > :not(summary) { margin-top: 6px; }
  .guide { margin-top: 0; font-size: 0.9em; overflow-wrap: anywhere; }
  .guide ul { padding-left: 1.2em; }
  .guide summary { margin-top: 4px; padding: 3px 0; color: var(--accent); cursor: pointer; }
  .guide .key { display: inline-block; margin-right: 6px; }
  .guide kbd { display: inline-block; text-align: center; }
  .arena:has(.picture) .odds { --seat: var(--accent); }
  .caveat { flex: 1 1 auto; }
  .badge.on { color: var(--accent); }
`;
