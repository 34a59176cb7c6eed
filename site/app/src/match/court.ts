/** A position with its scoreboard, and the styles of everything that shows a match. */

import { css, html } from "lit";
import { type Clicks, drawScene, type Scene } from "../ui/scene";
import { number, versus } from "../ui/words";

export interface Position {
  names: string[];
  /** What the game calls each seat. */
  seats: string[];
  points: number[];
  scene: Scene;
  words: string;
}

export function court({ names, seats, points, scene, words }: Position, clicks?: Clicks) {
  const sides = names.map(
    (name, seat) => html`<div class="side seat${seat}">
      <span class="who"><b title=${name}>${name}</b><small>${seats[seat]}</small></span>
      <span class="points">${number(points[seat] ?? 0)}</span>
    </div>`,
  );
  return html`<div class="court">
    <div class="scoreboard">${sides}</div>
    <div class="stage">${drawScene(scene, versus(names), clicks)}</div>
    <p class="words">${words}</p>
  </div>`;
}

export const courtStyles = css`
  :host { --board: color-mix(in srgb, var(--ink) 13%, var(--paper)); }
  mp-replay, mp-live { display: grid; gap: 8px; grid-template-columns: minmax(0, 1fr); }
  .courts { display: grid; gap: 14px; grid-template-columns: repeat(auto-fit, minmax(230px, 1fr)); }
  .court { min-width: 0; }
  .scoreboard { display: flex; gap: 20px; margin-bottom: 8px; }
  .side { display: flex; flex: 1 1 0; gap: 10px; align-items: center; min-width: 0; }
  .seat0 { --seat: var(--seat0); }
  .seat1 { --seat: var(--seat1); }
  .side.seat1 { flex-direction: row-reverse; text-align: right; }
  .who { display: grid; flex: 1; min-width: 0; line-height: 1.25; }
  .who b { overflow: hidden; color: var(--seat); text-overflow: ellipsis; white-space: nowrap; }
  .who small { color: var(--muted); font-size: 0.8em; }
  .points { font-size: 1.6em; font-weight: 700; line-height: 1; }
  .stage { overflow: hidden; border-radius: 8px; background: var(--panel); }
  .scene { display: block; width: 100%; max-height: min(420px, 60vh); user-select: none; }
  .scene g { fill: currentColor; pointer-events: none; }
  .scene g[data-action] { pointer-events: all; cursor: pointer; }
  .scene g[data-action]:hover { fill: color-mix(in srgb, currentColor 70%, var(--accent)); }
  .scene line { stroke: currentColor; stroke-linecap: round; }
  .scene text { white-space: pre; }
  .scene .mono { font-family: ui-monospace, Menlo, Consolas, monospace; }
  .words { min-height: 1.45em; margin-top: 6px; color: var(--muted); font-size: 0.87em; }
  .transport { display: flex; flex-wrap: wrap; gap: 6px; align-items: center; }
  .transport input { flex: 1 1 110px; min-width: 0; height: 36px; margin: 0 4px; }
  .transport .quiet { white-space: nowrap; }
  @container (max-width: 440px) {
    .transport input { flex-basis: 100%; order: -1; margin: 0; }
    .transport .quiet { flex: 1; text-align: center; }
  }
`;
