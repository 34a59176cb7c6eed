/** A recorded match, and on one click the same players live. */

import { css, html, nothing, type PropertyValues } from "lit";
import { property, state } from "lit/decorators.js";
import { isBarred, type Study } from "../data/study";
import type { Catalog } from "../generated/catalog";
import { Standby } from "../runtime/workers";
import { type Option, options, valueIn } from "../ui/fields";
import { StudyElement } from "../ui/study-element";
import { base } from "../ui/styles";
import { versus, whole } from "../ui/words";
import { courtStyles } from "./court";
import type { Lineup } from "./live";
import "./live";
import { liveStyles } from "./live-view";
import { Recorded, Unavailable } from "./recorded";
import "./replay";
import type { Reel } from "./trace";

const SEATS = ["a", "b"];

export default class MatchElement extends StudyElement {
  static override styles = [
    base,
    courtStyles,
    liveStyles,
    css`
      .picker { flex: 1 1 150px; width: 0; }
      .both { display: inline-flex; gap: 4px; align-items: center; min-height: 36px; }
    `,
  ];

  /** A line of matches.jsonl, from 0. */
  @property() match?: string;
  @property({ type: Boolean }) pair = false;
  /** Who plays live, and on what seed. By default, as in the match that is shown. */
  @property() a?: string;
  @property() b?: string;
  @property() seed?: string;
  /** The seat that the visitor takes: "a" or "b". */
  @property() you?: string;
  @state() private reels: Reel[] = [];
  @state() private status = "";
  @state() private isLive = false;
  #recorded?: Recorded;
  #standby?: Standby;
  #from?: number;
  #opensLive = false;
  #request = 0;

  protected override async prepare(study: Study): Promise<void> {
    this.#standby?.end();
    this.#standby = new Standby(study);
    const catalog: Catalog = study.hashes.has("catalog.json")
      ? await study.json("catalog.json", "catalog")
      : { protocol: study.digest, matches: [] };
    this.#recorded = new Recorded(study, catalog, this.#standby);
    const query = this.query;
    for (const name of ["match", "a", "b", "seed", "you"] as const) {
      this[name] = query.get(name) ?? this[name];
    }
    this.pair ||= query.has("pair");
    this.#from = whole(query.get("step"));
    this.#opensLive = query.has("live");
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#standby?.end();
  }

  protected override willUpdate(changed: PropertyValues): void {
    super.willUpdate(changed);
    if (this.study && ["study", "match", "pair"].some((name) => changed.has(name))) {
      this.#show(this.#recorded as Recorded).catch(this.fail);
    }
  }

  get #line(): number | undefined {
    return whole(this.match) ?? this.#recorded?.catalog.matches[0]?.match;
  }

  async #show(recorded: Recorded): Promise<void> {
    const [request, match] = [++this.#request, this.#line];
    const isLatest = () => request === this.#request;
    if (match === undefined) {
      this.status = this.study?.provision.objection ?? "This study has no matches to replay.";
      return;
    }
    try {
      const other = this.pair ? await recorded.partner(match) : undefined;
      const matches = other === undefined ? [match] : [match, other];
      if (isLatest() && !matches.every((line) => recorded.entry(line))) {
        this.status = "Replaying from the seed and the recorded actions…";
      }
      const reels = await Promise.all(matches.map((line) => recorded.reel(line)));
      if (!isLatest()) return;
      this.reels = reels;
      this.status = this.pair && other === undefined ? "This match has no other seating." : "";
    } catch (error) {
      if (!isLatest()) return;
      if (!(error instanceof Unavailable)) throw error;
      this.status = error.message;
      this.reels = [];
    }
  }

  #choose(match: string, pair: boolean): void {
    [this.match, this.pair, this.#from] = [match, pair, undefined];
    this.remember({ match, pair: pair ? 1 : undefined, step: undefined });
  }

  #picker(study: Study, recorded: Recorded) {
    const line = String(this.#line);
    const known: Option[] = recorded.catalog.matches.map(({ match, reason, record }) => [
      String(match),
      `${reason}: ${versus(record.seats)}`,
    ]);
    if (!known.some(([value]) => value === line)) known.unshift([line, `Match ${line}`]);
    const both = html`<label class="both quiet">
      <input type="checkbox" name="pair" .checked=${this.pair}
        @change=${() => this.#choose(line, !this.pair)} />Both seatings</label>`;
    return html`<select class="picker" name="match" aria-label="Recorded match"
        @change=${(event: Event) => this.#choose(valueIn(event), this.pair)}>
        ${options(known, line)}
      </select>
      ${study.protocol.game.seats.length === 2 ? both : nothing}`;
  }

  #lineup({ protocol, provision }: Study): Lineup {
    const record = this.reels[0]?.record;
    const known = protocol.players.map(({ name }) => name);
    const names = protocol.game.seats.map((_, seat) => {
      const wanted = [[this.a, this.b][seat], record?.seats[seat], known[seat], known[0]];
      const named = [...wanted, ...known].filter((name) => name && known.includes(name));
      // One that was asked for keeps its seat, and starting says why it cannot play.
      const seated = named.find((name) => name === wanted[0] || !isBarred(provision, name));
      return (seated ?? named[0]) as string;
    });
    const person = SEATS.indexOf(this.you ?? "");
    return { names, person, seed: whole(this.seed) ?? record?.seed ?? 1 };
  }

  #onLive = (lineup: Lineup | undefined): void => {
    this.isLive = lineup !== undefined;
    const [a, b] = lineup?.names ?? [];
    this.remember({
      live: lineup && 1,
      a,
      b,
      you: SEATS[lineup?.person ?? -1],
      seed: lineup?.seed,
    });
  };

  #recordedView(study: Study, recorded: Recorded) {
    const seed = this.reels[0]?.record.seed;
    const replay = html`<mp-replay .game=${study.protocol.game} .from=${this.#from}
      .reels=${this.reels} .onRest=${(step?: number) => this.remember({ match: this.#line, step })}
    ></mp-replay>`;
    return html`<div class="row">
        <span class="badge">Recorded${seed === undefined ? "" : ` · seed ${seed}`}</span>
        ${this.#line === undefined ? nothing : this.#picker(study, recorded)}
      </div>
      <p class="notice" role="status" ?hidden=${!this.status}>${this.status}</p>
      ${this.reels.length ? replay : nothing}`;
  }

  protected override view(study: Study) {
    const { objection } = study.provision;
    const live = objection
      ? html`<p class="notice off"><strong>Live play is off.</strong> ${objection}</p>`
      : html`<mp-live .study=${study} .standby=${this.#standby} .suggested=${this.#lineup(study)}
          .opened=${this.#opensLive} .onLive=${this.#onLive}></mp-live>`;
    return html`<div class="card padded stack">
      ${this.isLive ? nothing : this.#recordedView(study, this.#recorded as Recorded)} ${live}
    </div>`;
  }
}
