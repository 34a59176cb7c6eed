/** An experiment's verdict beside the official one, and its slots. */

import { css, html, nothing } from "lit";
import { byPoints, sidesOf } from "../data/seats";
import type { Interval, Verdict } from "../generated/experiment";
import type { MatchRecord } from "../generated/record";
import { cast, count, number, score, wasPlayed } from "../ui/words";
import { type Slot, teamDesign } from "./plan";
import type { Run, Verdicts } from "./run";

/** With one seat, the fewest that can show a clear lead. As in studies/claims.py. */
export const ENOUGH_SEEDS = 30;
const STATES = { unrun: "Unrun", running: "Running…", done: "Done", failed: "Failed" };

/** The same match among other records, if it was played both here and there. */
function counterpart({ record: own }: Slot, records: MatchRecord[]): MatchRecord | undefined {
  const key = ({ seed, seats, setups }: MatchRecord) => JSON.stringify([seed, seats, setups]);
  if (!own || !wasPlayed(own)) return undefined;
  const other = records.find((record) => record.seed === own.seed && key(record) === key(own));
  return other && wasPlayed(other) ? other : undefined;
}

/** Whether a slot came out as this record did; undefined where either was not played. */
export function agrees(slot: Slot, records: MatchRecord[]): boolean | undefined {
  const [own, other] = [slot.record, counterpart(slot, records)];
  if (!own || !other) return undefined;
  const facts = ({ actions, points, result, ending, steps }: MatchRecord) =>
    JSON.stringify([actions, points, result, ending, steps]);
  return facts(own) === facts(other);
}

/** Whether the two meet a field, and not just each other. */
const isIndirect = ({ plan }: Run) => Boolean(teamDesign(plan.protocol) ?? sidesOf(plan.protocol));

function measure({ plan }: Run) {
  const [first, second] = plan.contenders;
  if (teamDesign(plan.protocol)) {
    const write = (value: number) => `${number(100 * value, 1)} points`;
    const title = `Percentage score of ${first} minus that of ${second}, against the same opposing teams`;
    return { title, write, even: 0, first, second };
  }
  if (byPoints(plan.protocol)) {
    const title = `Mean points of ${first} minus those of ${second}`;
    return { title, write: (value: number) => number(value, 3), even: 0, first, second };
  }
  if (sidesOf(plan.protocol)) {
    const write = (value: number) => `${number(100 * value, 1)} points`;
    const title = `Percentage score of ${first} minus that of ${second}`;
    return { title, write, even: 0, first, second };
  }
  if (plan.protocol.game.seats.length === 2) {
    const write = (value: number) => `${number(100 * value, 1)}%`;
    const title = `Score of ${first} against ${second}, a draw counting half`;
    return { title, write, even: 0.5, range: [0, 1], first, second };
  }
  const title = second ? `Score of ${first} minus that of ${second}` : `Mean score of ${first}`;
  return {
    title,
    write: (value: number) => number(value),
    even: second ? 0 : undefined,
    first,
    second,
  };
}

function finding(run: Run, { estimate, seeds }: Verdict): string {
  const { even, first, second, write } = measure(run);
  const beats = isIndirect(run) ? "does better than" : "beats";
  const on = `On your ${count(seeds, "seed")}`;
  if (even === undefined) return `${on}, ${first} averages ${write(estimate.value)}.`;
  if (run.plan.protocol.game.seats.length === 1 && seeds < ENOUGH_SEEDS)
    return `${on}, no lead can be called clear. With one seat, that takes ${ENOUGH_SEEDS} seeds.`;
  if (estimate.low !== null && estimate.low > even) return `${on}, ${first} ${beats} ${second}.`;
  if (estimate.high !== null && estimate.high < even) return `${on}, ${second} ${beats} ${first}.`;
  return `${on}, ${first} and ${second} cannot be told apart.`;
}

export function verdictView(run: Run, { yours, official }: Verdicts, stated?: Verdict | null) {
  if (!yours)
    return html`<p class="notice verdict">No seed was finished, so there is no result.</p>`;
  const { title, write, even, range, second } = measure(run);
  const ends = ({ value, low, high }: Interval) => [low ?? value, high ?? value];
  const shown =
    range ??
    [
      even ?? [],
      ...[yours, official ?? yours, stated ?? yours].map((v) => ends(v.estimate)),
    ].flat();
  const [least, most] = [Math.min(...shown), Math.max(...shown)];
  const place = (value: number) => (most > least ? (100 * (value - least)) / (most - least) : 50);
  const row = (kind: string, label: string, { estimate, seeds, wins, draws, losses }: Verdict) => {
    const [low = 0, high = 0] = ends(estimate);
    const bounds = estimate.low === null ? "no interval" : `${write(low)} to ${write(high)}`;
    const [won, drawn, lost] = isIndirect(run)
      ? ["ahead", "level", "behind"]
      : ["won", "drawn", "lost"];
    const tally = second ? ` · ${wins} ${won}, ${draws} ${drawn}, ${losses} ${lost}` : "";
    return html`<div class="estimate ${kind}">
      <p><b>${label}</b> <span class="quiet">${count(seeds, "seed")}${tally}</span></p>
      <p class="figure"><b>${write(estimate.value)}</b> <span class="quiet">(${bounds})</span></p>
      <div class="track" aria-hidden="true">
        ${even === undefined ? nothing : html`<i class="even" style="left:${place(even)}%"></i>`}
        <i class="span" style="left:${place(low)}%;right:${100 - place(high)}%"></i>
        <i class="dot" style="left:${place(estimate.value)}%"></i>
      </div>
    </div>`;
  };
  return html`<div class="stack verdict">
    <h2>${finding(run, yours)}</h2>
    ${row("yours", "Your experiment", yours)}
    ${stated ? row("stated", "What the file states", stated) : nothing}
    ${official ? row("official", "The official result", official) : nothing}
    <p class="quiet">
      ${title}, with its 95% interval over seeds.
      ${even === undefined ? "" : "The dashed line marks an even match."}
      ${official ? "They are never merged." : "The study has no result to set beside it."}
    </p>
  </div>`;
}

function markView(run: Run, slot: Slot, others: MatchRecord[]) {
  const other = counterpart(slot, others);
  if (!other) return nothing;
  if (agrees(slot, others)) return html`<span class="good">✓ same</span>`;
  // A robot's episodes are expected to differ, so what matters is by how much.
  if (run.study.provision.mujoco)
    return html`<span class="quiet">recorded ${score(other.points)}</span>`;
  return html`<span class="bad">≠ differs</span>`;
}

function slotView(slot: Slot, mark: unknown, dealt: string[], watch?: () => void) {
  const { record, state, trouble } = slot;
  if (state !== "done" || !record) {
    const why = state === "failed" ? `: ${trouble}` : "";
    return html`<td data-state=${state} class=${state === "failed" ? "bad" : "quiet"}>
      ${STATES[state]}${why}</td>`;
  }
  const forfeit = record.ending === "forfeit" ? " (forfeit)" : "";
  const text = `${score(record.points)}${forfeit}`;
  return html`<td data-state="done">
    ${watch ? html`<button type="button" class="link" title="Watch" @click=${watch}>${text}</button>` : text}
    <small>${mark}</small>
    ${dealt.length ? html`<small class="setups quiet">${dealt.join(" – ")}</small>` : nothing}
  </td>`;
}

export function slotsView(run: Run, others: MatchRecord[], watch?: (slot: Slot) => void) {
  const { protocol, slots } = run.plan;
  const ofSeed = (seed: number) => slots.filter((slot) => slot.seed === seed);
  const [teams, seated] = [isIndirect(run), sidesOf(protocol) !== undefined];
  const heading = seated
    ? "Each lineup's points, by seat"
    : "Each team against the seed's opposing teams, from both seats";
  const titles = ofSeed(protocol.seeds[0] ?? 0).map(({ seats }) => seats.join(" – "));
  const heads = teams
    ? html`<th scope="col" colspan="2">${heading}</th>`
    : titles.map((title) => html`<th scope="col">${title}</th>`);
  const width = teams ? 2 : titles.length;
  const cell = (slot: Slot) =>
    slotView(
      slot,
      markView(run, slot, others),
      seated ? cast(slot) : slot.setups,
      watch && (() => watch(slot)),
    );
  const rows = protocol.seeds.flatMap((seed) => {
    const own = ofSeed(seed);
    return Array.from(
      { length: Math.ceil(own.length / width) },
      (_, row) => html`<tr><th scope="row">${seed}</th>
        ${own.slice(row * width, (row + 1) * width).map(cell)}</tr>`,
    );
  });
  return html`<div class="slots" role="region" aria-label="Every slot" tabindex="0"><table>
    <thead><tr><th scope="col">Seed</th>${heads}</tr></thead>
    <tbody>${rows}</tbody>
  </table></div>`;
}

export const resultStyles = css`
  .estimate { display: flex; flex-wrap: wrap; gap: 2px 12px; justify-content: space-between; }
  .yours { --mark: var(--accent); }
  .official, .stated { --mark: var(--muted); }
  .track {
    position: relative; flex: 0 0 calc(100% - 12px); height: 22px; margin: 0 6px;
    border-radius: 4px; background: var(--panel); box-shadow: 0 0 0 2px var(--panel);
  }
  .track i { position: absolute; }
  .even { top: -2px; bottom: -2px; border-left: 1px dashed var(--muted); }
  .span { top: 9px; height: 4px; border-radius: 2px; background: var(--mark); }
  .dot {
    top: 4px; width: 14px; height: 14px; margin-left: -7px; border: 2px solid var(--panel);
    border-radius: 50%; background: var(--mark);
  }
  .official .dot { border-radius: 2px; }
  .slots { max-height: 440px; overflow: auto; }
  table { width: 100%; border-collapse: collapse; font-size: 0.93em; table-layout: fixed; }
  th, td { height: 33px; padding: 4px 6px; border-top: 1px solid var(--line); text-align: left; }
  th { color: var(--muted); font-weight: 500; overflow-wrap: anywhere; }
  thead th { position: sticky; top: 0; border: 0; background: var(--paper); }
  thead th:first-child { width: 13ch; }
  td small.setups { display: block; margin: 0; white-space: normal; }
  td small { margin-left: 6px; white-space: nowrap; }
`;
