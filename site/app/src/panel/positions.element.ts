/** Pick an action in a stored position, then see every label and each ranker's choice. */

import { css, html, nothing } from "lit";
import { state } from "lit/decorators.js";
import type { Study } from "../data/study";
import { courtStyles } from "../match/court";
import { numberField, type Option, selectField } from "../ui/fields";
import { iconButton } from "../ui/icons";
import { inView } from "../ui/in-view";
import { drawScene, type Shape } from "../ui/scene";
import { StudyElement } from "../ui/study-element";
import { base } from "../ui/styles";
import { count, number, whole } from "../ui/words";
import { designOf, type Position, readPositions } from "./data";

const styles = css`
  .sides { display: grid; gap: 16px 24px; grid-template-columns: minmax(0, 1fr); }
  @container (min-width: 680px) {
    .sides { grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); }
  }
  .sides > * { align-content: start; }
  table { width: 100%; border-collapse: collapse; }
  th, td { padding: 4px 6px; text-align: left; border-top: 1px solid var(--line); }
  thead th { border: 0; color: var(--muted); font-size: 0.87em; font-weight: 550; }
  tbody th { padding-left: 0; white-space: nowrap; }
  td { overflow-wrap: anywhere; }
  .figure { text-align: right; white-space: nowrap; }
  .figure .quiet { display: block; line-height: 1.1; }
  tbody tr { height: 48px; }
  .waiting { min-height: 24rem; }
  .overall { margin: 0; padding-left: 1.1em; }
`;

const figure = (value: number): string => number(value, Math.abs(value) >= 100 ? 0 : 2);

export default class PositionsElement extends StudyElement {
  static override styles = [base, courtStyles, styles];

  @state() private at = 0;
  /** The visitor's first pick in each position, made before the labels showed. */
  @state() private picks = new Map<number, number>();
  /** The ranker whose mistakes are being shown, if any. */
  @state() private erring = "";
  private positions: Position[] = [];

  protected override async prepare(study: Study): Promise<void> {
    await this.reveal("position", "mistakes");
    if (!this.url) await inView(this);
    this.positions = await readPositions(study);
    this.picks = new Map();
    const asked = whole(this.query.get("position"), this.positions.length);
    // Games open on a nearly empty board, so start partway through the first.
    const midway = Math.floor(this.positions.filter(({ game }) => game === 0).length / 2);
    const named = designOf(study).rankers.find(({ name }) => name === this.query.get("mistakes"));
    this.erring = named?.name ?? "";
    this.at = asked ? asked - 1 : ((named && this.tour(study)[0]) ?? midway);
  }

  /** The positions to step through: all, or a ranker's mistakes from the costliest down. */
  private tour(study: Study): number[] {
    if (!this.erring) return [...this.positions.keys()];
    const costs = this.positions.map((position) =>
      shortfall(position, position.rankings[this.erring]?.played ?? -1),
    );
    return [...costs.keys()]
      .filter((at) => (costs[at] ?? 0) > designOf(study).ties.tolerance)
      .sort((one, other) => (costs[other] ?? 0) - (costs[one] ?? 0));
  }

  private mistakesField(study: Study): unknown {
    const all = designOf(study).rankers.map(({ name }): Option => [name, `Mistakes of ${name}`]);
    const choose = (name: string) => {
      this.erring = name;
      this.remember({ mistakes: name || undefined });
      if (name) this.go(this.tour(study)[0] ?? this.at);
    };
    if (!all.length) return nothing;
    return selectField("Show", "mistakes", [["", "Every position"], ...all], this.erring, choose);
  }

  private mistake(study: Study, position: Position, tour: number[]): string {
    const [name, place] = [this.erring, tour.indexOf(this.at)];
    const played = position.rankings[name]?.played ?? -1;
    const action = study.protocol.game.actions.names?.[played];
    if (!tour.length) return `${name} plays an action with the best label in every position.`;
    if (place < 0) return `Here ${name} plays ${action}, which has the best label.`;
    return `Mistake ${place + 1} of ${tour.length}, the costliest first. ${name} plays ${action},
      which is ${behind(position, played)}.`;
  }

  private go(at: number): void {
    this.at = (at + this.positions.length) % this.positions.length;
    this.remember({ position: this.at + 1 });
  }

  private pick(action: number): void {
    // A pick made with the labels in view would flatter the tally.
    if (this.erring) return;
    if (!this.picks.has(this.at)) this.picks = new Map(this.picks).set(this.at, action);
  }

  protected override render(): unknown {
    const waiting = !this.study && !this.failure;
    return waiting ? html`<p class="quiet waiting">Loading the positions…</p>` : super.render();
  }

  protected view(study: Study): unknown {
    const total = this.positions.length;
    const position = this.positions[this.at];
    if (!position) return nothing;
    const clicks = ({ action }: Shape) =>
      action === undefined || position.labels[action] == null || this.picks.has(this.at)
        ? undefined
        : () => this.pick(action);
    const seed = study.protocol.seeds[position.game];
    const tour = this.tour(study);
    const turn = (by: number) =>
      this.go(tour.at((tour.indexOf(this.at) + by) % tour.length) ?? this.at);
    const picked = this.erring ? position.rankings[this.erring]?.played : this.picks.get(this.at);
    const shapes = position.scene.shapes.map((shape) =>
      picked !== undefined && shape.action === picked
        ? { ...shape, color: "accent", opacity: 0.35 }
        : shape,
    );
    return html`<div class="card padded sides">
      <div class="stack">
        <div class="fields">
          ${numberField(`Position, of ${total}`, "position", [1, total], this.at + 1, (value) => this.go(value - 1))}
          ${iconButton("back", "Previous position", () => turn(-1))}
          ${iconButton("forward", "Next position", () => turn(1))}
          <button type="button" @click=${() => turn(Math.floor(Math.random() * tour.length))}>
            Random
          </button>
        </div>
        ${drawScene({ ...position.scene, shapes }, `Position ${this.at + 1}`, clicks)}
        <p class="quiet origin">Move ${position.step + 1} of the game on seed ${seed}.</p>
      </div>
      <div class="stack">
        <div class="fields">${this.mistakesField(study)}</div>
        <p role="status">${
          this.erring ? this.mistake(study, position, tour) : this.verdict(study, position)
        }</p>
        ${this.table(study, position)} ${this.tally(study)} ${this.overall(study)}
      </div>
    </div>`;
  }

  private verdict(study: Study, position: Position): string {
    const picked = this.picks.get(this.at);
    if (picked === undefined) return "What would you play? Pick, and the labels appear.";
    const name = study.protocol.game.actions.names?.[picked];
    if (isBest(study, position, picked)) return `Your pick, ${name}, has the best label.`;
    return `Your pick, ${name}, is ${behind(position, picked)}.`;
  }

  private table(study: Study, position: Position): unknown {
    const { rankers, recipe } = designOf(study);
    const picked = this.picks.get(this.at);
    const shown = picked !== undefined || Boolean(this.erring);
    const rows = position.labels.map((label, action) => {
      if (label === null) return nothing;
      const players = rankers.filter(({ name }) => position.rankings[name]?.played === action);
      const gap = isBest(study, position, action)
        ? html`<strong class="good">best</strong>`
        : html`${figure(-shortfall(position, action))}
            <span class="quiet">± ${figure(position.errors[action] ?? 0)}</span>`;
      const names = [...(action === picked ? ["you"] : []), ...players.map(({ name }) => name)];
      return html`<tr>
        <th scope="row">
          <button type="button" data-pick=${action} aria-pressed=${action === picked}
            @click=${() => this.pick(action)}>${study.protocol.game.actions.names?.[action]}</button>
        </th>
        <td class="figure label">${shown ? figure(label) : "?"}</td>
        <td class="figure">${shown ? gap : nothing}</td>
        <td class="players">${shown ? names.join(", ") : nothing}</td>
      </tr>`;
    });
    return html`<table>
        <thead><tr>
          <th scope="col">Action</th><th scope="col" class="figure">Label</th>
          <th scope="col" class="figure">Gap</th><th scope="col">Played by</th>
        </tr></thead>
        <tbody>${rows}</tbody>
      </table>
      <p class="quiet">A label is the mean return of ${count(recipe.futures, "future")} in which
        ${recipe.continuation} plays on. ± is one standard error of the gap.</p>`;
  }

  /** A ranker may play another action than the one that it values most. */
  private overall(study: Study): unknown {
    const share = (choice: (one: Position) => number | undefined) => {
      const hits = this.positions.filter((one) => isBest(study, one, choice(one) ?? -1));
      return `${((100 * hits.length) / this.positions.length).toFixed(1)}%`;
    };
    const lines = designOf(study).rankers.map(({ name }) => {
      const top = share((one) => favourite(study, one.rankings[name]?.values ?? []));
      const played = share((one) => one.rankings[name]?.played);
      const apart = ` It does not always play that one, and what it plays is best in ${played}.`;
      return html`<li>The action that ${name} values most has the best label in ${top} of all
        positions, which is its Top-1.${top === played ? "" : apart}</li>`;
    });
    return lines.length ? html`<ul class="quiet overall">${lines}</ul>` : nothing;
  }

  private tally(study: Study): unknown {
    if (this.picks.size < 2) return nothing;
    const tried = this.positions.flatMap((position, at) =>
      this.picks.has(at) ? [{ position, picked: this.picks.get(at) }] : [],
    );
    const hits = (choice: (one: (typeof tried)[number]) => number | undefined) =>
      tried.filter((one) => isBest(study, one.position, choice(one) ?? -1)).length;
    const others = designOf(study).rankers.map(
      ({ name }) => `; ${name}: ${hits(({ position }) => position.rankings[name]?.played)}`,
    );
    return html`<p class="tally">Best labels found in your ${tried.length} positions. You:
      ${hits(({ picked }) => picked)}${others}.</p>`;
  }
}

function shortfall({ labels }: Position, action: number): number {
  const values = labels.map((label) => label ?? Number.NEGATIVE_INFINITY);
  return Math.max(...values) - (values[action] ?? Number.NEGATIVE_INFINITY);
}

function behind(position: Position, action: number): string {
  const gap = shortfall(position, action);
  const noise = gap < 2 * (position.errors[action] ?? 0) ? ", a gap within the noise" : "";
  return `${figure(gap)} behind the best label${noise}`;
}

/** The first in the protocol's order that ties the best, as `picks` in kinds/panel/metrics.py. */
function favourite(study: Study, values: (number | null)[]): number | undefined {
  const { order, tolerance } = designOf(study).ties;
  const best = Math.max(...values.filter((value) => value !== null));
  return order.find((action) => (values[action] ?? Number.NEGATIVE_INFINITY) >= best - tolerance);
}

const isBest = (study: Study, position: Position, action: number): boolean =>
  shortfall(position, action) <= designOf(study).ties.tolerance;
