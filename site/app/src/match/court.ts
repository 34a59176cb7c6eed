/** A position with its scoreboard, and the styles of everything that shows a match. */

import { css, html } from "lit";
import type { GameEntry } from "../generated/protocol";
import { drawRobot, type Posed } from "../robot/opening";
import { type Clicks, drawPiece, drawScene, isPicture, type Scene } from "../ui/scene";
import { number, versus } from "../ui/words";

export interface Position {
  names: string[];
  setups?: string[];
  points: number[];
  scene: Scene;
  words: string;
  /** Whether the words are the result. */
  over: boolean;
  /** The seats that the match waits for. */
  thinking?: number[];
  /** Shown in place of the scene. */
  video?: unknown;
  posed?: Posed;
}

/** A robot's return changes in every step, and its last decimals would only flicker. */
const running = (points: number) => number(points, Math.abs(points) < 100 ? 1 : 0);

export function court({ seats }: GameEntry, position: Position, clicks?: Clicks) {
  const { names, setups, points, scene, words, over, thinking, posed } = position;
  const picture = posed ? drawRobot(posed, versus(names)) : position.video;
  const sides = names.map((name, seat) => {
    const about = [seats[seat], setups?.[seat]].filter(Boolean).join(" · ");
    return html`<div class="side seat${seat} ${thinking?.includes(seat) ? "thinking" : ""}">
      ${drawPiece(scene, seat)}
      <span class="who"><b title=${name}>${name}</b><small>${about}</small></span>
      <span class="points">${(posed ? running : number)(points[seat] ?? 0)}</span>
    </div>`;
  });
  // A game's own picture has colours of its own, which the names must not contradict.
  return html`<div class="court ${picture || isPicture(scene) ? "picture" : ""}">
    <div class="scoreboard ${names.length > 2 ? "many" : ""}">${sides}</div>
    <div class="stage">${picture ?? drawScene(scene, versus(names), clicks)}</div>
    <p class="words ${over ? "result" : ""}">${words}</p>
  </div>`;
}

export const courtStyles = css`
  :host { --board: color-mix(in srgb, var(--ink) 13%, var(--paper)); --tallest: var(--mp-stage, min(420px, 60vh)); }
  mp-replay, mp-arena { display: grid; gap: 8px; grid-template-columns: minmax(0, 1fr); }
  .courts { display: grid; gap: 14px; grid-template-columns: repeat(auto-fit, minmax(230px, 1fr)); }
  .court { display: flex; flex-direction: column; min-width: 0; }
  .scoreboard { display: flex; gap: 20px; margin-bottom: 8px; }
  .side { display: flex; flex: 1 1 0; gap: 10px; align-items: center; min-width: 0; }
  .seat0 { --seat: var(--seat0); }
  .seat1 { --seat: var(--seat1); }
  :not(.many) > .side.seat1 { flex-direction: row-reverse; text-align: right; }
  .scoreboard.many { display: grid; gap: 6px 20px; grid-template-columns: repeat(auto-fit, minmax(125px, 1fr)); }
  .many .points { font-size: 1.15em; }
  .many .side, .picture .side, .arena:has(.many) .odds { --seat: var(--ink); }
  .thinking small::after {
    content: ""; display: inline-block; width: 0.9em; height: 0.9em; margin-left: 6px;
    border: 2px solid var(--line); border-top-color: var(--seat); border-radius: 50%;
    vertical-align: -0.1em;
  }
  @media (prefers-reduced-motion: no-preference) {
    .thinking small::after { animation: turn 1s linear infinite; }
  }
  @keyframes turn { to { rotate: 1turn; } }
  .who { display: grid; flex: 1; min-width: 0; line-height: 1.25; }
  /* A lone score stays by its own name, and not by that of the next court. */
  .side:only-child .who { flex: 0 1 auto; }
  .who b { overflow: hidden; color: var(--seat); text-overflow: ellipsis; white-space: nowrap; }
  .who small { color: var(--muted); font-size: 0.8em; }
  .points { font-size: 1.6em; font-weight: 700; line-height: 1; }
  .stage { overflow: hidden; border-radius: 8px; background: var(--panel); }
  .scene { display: block; width: 100%; max-height: var(--tallest); user-select: none; }
  mp-robot {
    position: relative; display: block; width: 100%; aspect-ratio: 4 / 3;
    max-height: var(--tallest); user-select: none; -webkit-user-select: none;
  }
  mp-robot > :is(canvas, svg) { position: absolute; width: 100%; height: 100%; }
  mp-robot canvas { border-radius: 8px; outline-offset: -2px; cursor: grab; }
  mp-robot.held canvas { cursor: crosshair; }
  mp-robot .waiting { visibility: hidden; }
  .arena:has(.flat) .dragging { display: none; }
  mp-robot .flat { position: absolute; inset: auto 8px 4px; }
  .courts:has(.court + .court) mp-robot { aspect-ratio: 1; }
  @container (max-width: 503px) { .courts:has(.court + .court) mp-robot { aspect-ratio: 16 / 9; } }
  mp-video { display: contents; }
  .scene g { fill: currentColor; pointer-events: none; }
  .scene g[data-action] { pointer-events: all; cursor: pointer; }
  .scene g[data-action]:hover { fill: color-mix(in srgb, currentColor 70%, var(--accent)); }
  .picture .scene g[data-action]:hover { fill: color-mix(in srgb, transparent 65%, var(--accent)); }
  .piece { width: 28px; height: 28px; padding: 3px; border-radius: 6px; background: #8a8f98; }
  .scene .stroked { fill: none; stroke: currentColor; }
  .scene .blocky { image-rendering: pixelated; }
  .scene line { stroke: currentColor; stroke-linecap: round; }
  .scene text { white-space: pre; }
  .scene .mono { font-family: ui-monospace, Menlo, Consolas, monospace; }
  .words { min-height: 1.45em; margin-top: 6px; color: var(--muted); font-size: 0.87em; }
  .words.result { color: var(--ink); font-weight: 650; overflow-wrap: anywhere; }
  .arena .court:not(:has(mp-robot)) .result {
    order: -1; margin: 0 0 10px; padding: 12px; border-radius: 8px; background: var(--accent);
    color: var(--paper); font-size: 1.35em; text-align: center;
  }
  .transport { display: flex; flex-wrap: wrap; gap: 6px; align-items: center; }
  .transport input { flex: 1 1 110px; min-width: 0; height: 36px; margin: 0 4px; }
  .transport .quiet { white-space: nowrap; }
  @container (max-width: 440px) {
    .transport input { flex-basis: 100%; order: -1; margin: 0; }
    .transport .quiet { flex: 1; text-align: center; }
  }
`;
