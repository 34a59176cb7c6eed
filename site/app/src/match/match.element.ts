/** A recorded match, and on one click the same players live. */

import { css, html, nothing, type PropertyValues } from "lit";
import { property, state } from "lit/decorators.js";
import { FROM_DISK, NEEDS_SERVER } from "../data/files";
import { validator } from "../data/schemas";
import { isDuel } from "../data/seats";
import type { Study } from "../data/study";
import { SHARING } from "../explore/sharing";
import type { Catalog } from "../generated/catalog";
import { Standby } from "../runtime/workers";
import { type Option, options, valueIn } from "../ui/fields";
import { reader } from "../ui/reader";
import { StudyElement } from "../ui/study-element";
import { base } from "../ui/styles";
import { cast, outcome, score, versus, whole } from "../ui/words";
import { caption } from "./captions";
import { courtStyles } from "./court";
import { isDrawn, release } from "./drawings";
import { guideView } from "./guide";
import { isBrisk, type Lineup, queryOf, runsInPairs, suggest } from "./lineup";
import "./live";
import { liveStyles } from "./live-view";
import { Recorded, Unavailable, Undrawn } from "./recorded";
import type { Replay } from "./replay";
import "./replay";
import type { Reel } from "./trace";

function driftWords({ record, own }: Reel): string {
  if (!own) return "";
  return `This game's arithmetic differs in a browser, and the recorded actions of ${versus(record.seats)} drift here. So this is the same seed played again, which ends at ${score(own.points)}. The record says ${score(record.points)}.`;
}

const ILLUSTRATION = html`<p class="quiet illustration">An illustration, drawn from the recorded actions when this site was built. It is no part of the checked evidence.</p>`;

function undrawnView({ protocol, provision }: Study, { match, record }: Undrawn) {
  const command = provision.video.replace(/ MATCH --out match/, ` ${match} --out match-${match}`);
  const served = provision.objection === NEEDS_SERVER ? `${NEEDS_SERVER} Or, to` : "To";
  const where = FROM_DISK
    ? "in the folder that you unzipped"
    : "in a download of the study, which its Verify page offers";
  return html`<p>${versus(cast(record))}, seed ${record.seed}. ${outcome(protocol.game, record.seats, record)}</p>
    <p>${served} make a video of it, run this ${where}:</p>
    <pre class="command"><code>${command}</code></pre>`;
}

export default class MatchElement extends StudyElement {
  static override styles = [
    base,
    courtStyles,
    liveStyles,
    css`
      .picker { flex: 1 1 240px; width: 0; }
      .beside { max-width: 100%; }
      .both { display: inline-flex; gap: 4px; align-items: center; min-height: 36px; }
      .ignored { order: -1; grid-column: 1 / -1; }
      mp-live { display: contents; }
      pre { margin: 0; padding: 10px; border-radius: 8px; background: var(--panel); font-size: 0.85em; white-space: pre-wrap; overflow-wrap: anywhere; }
      .shown { align-content: start; }
      .aside { align-content: start; padding-top: 12px; border-top: 1px solid var(--line); }
      @container (min-width: 760px) {
        .card { grid-template-columns: minmax(0, 1fr) 320px; gap: 18px; }
        .shown { --tallest: clamp(260px, 100vh - 490px, 460px); }
        .aside { padding: 0 0 0 18px; border-top: 0; border-left: 1px solid var(--line); }
      }
    `,
  ];

  /** A line of matches.jsonl, from 0. */
  @property() match?: string;
  @property({ type: Boolean }) pair = false;
  /** In a game of one seat, another player, whose match on the same seed shows beside this one. */
  @property() beside?: string;
  /** Who plays live, and on what seed. Later seats and setups are attributes alone. */
  @property() a?: string;
  @property() b?: string;
  @property() seed?: string;
  /** The seat that the visitor takes: "a", "b" and so on. */
  @property() you?: string;
  /** Whom a visitor is invited to play, until they choose for themselves. */
  @property() rival?: string;
  @state() private reels: Reel[] = [];
  @state() private status = "";
  @state() private undrawn?: Undrawn;
  /** How much of a video has come, from 0 to 1. */
  @state() private loaded?: number;
  @state() private isLive = false;
  @state() private isLoading = false;
  #recorded?: Recorded;
  #standby?: Standby;
  #from?: number;
  #eager = false;
  #asked = new URLSearchParams();
  #request = 0;

  protected override async prepare(study: Study): Promise<void> {
    this.#standby?.end();
    this.#standby = new Standby(study);
    const catalog: Catalog = study.hashes.has("catalog.json")
      ? await study.json("catalog.json", "catalog")
      : { protocol: study.digest, matches: [] };
    this.#recorded = new Recorded(study, catalog, this.#standby);
    const query = this.query;
    this.#asked = query;
    this.match = query.get("match") ?? this.match;
    this.pair ||= query.has("pair");
    this.beside = query.get("beside") ?? this.beside;
    this.#from = whole(query.get("step"));
    this.#eager = query.has("live");
    // The page for watching robots opens on a pair.
    if (this.url && !query.size && runsInPairs(study) && this.#line !== undefined)
      [this.beside] = (await this.#recorded.rivals(this.#line)).keys();
    void this.reveal("match", "live");
    // Now, because a script that is first asked for while offline stays lost.
    validator("record").catch(() => {});
  }

  override connectedCallback(): void {
    super.connectedCallback();
    addEventListener(SHARING, this.#share);
  }

  /** A link to a page that only features a match stays plain, until the reader turns to it. */
  #share = (event: Event): void => {
    const query = (event as CustomEvent<URLSearchParams>).detail;
    const replay = this.renderRoot.querySelector<Replay>("mp-replay");
    if (!replay || !(this.url || this.query.has("match"))) return;
    query.set("match", String(this.#line));
    if (this.beside) query.set("beside", this.beside);
    query.set("step", String(replay.step));
  };

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    removeEventListener(SHARING, this.#share);
    this.#standby?.end();
  }

  protected override willUpdate(changed: PropertyValues): void {
    super.willUpdate(changed);
    if (this.study && ["study", "match", "pair", "beside"].some((name) => changed.has(name))) {
      this.#show(this.#recorded as Recorded).catch(this.fail);
    }
  }

  /** Tells the page, which must not be loaded again in mid-game. */
  protected override updated(): void {
    this.toggleAttribute("playing", this.isLive || this.isLoading);
  }

  get #line(): number | undefined {
    return this.match ? whole(this.match) : this.#recorded?.catalog.matches[0]?.match;
  }

  async #show(recorded: Recorded): Promise<void> {
    const [request, match] = [++this.#request, this.#line];
    const isLatest = () => request === this.#request;
    this.undrawn = undefined;
    if (match === undefined) {
      const none = this.study?.provision.objection ?? "This study has no matches to replay.";
      this.status = this.match ? `This study has no match “${this.match.slice(0, 60)}”.` : none;
      this.reels = [];
      return;
    }
    try {
      const other = await this.#other(recorded, match);
      const matches = other === undefined ? [match] : [match, other];
      const study = this.study as Study;
      const sketch = other === undefined && (await recorded.sketch(match));
      if (sketch && isLatest()) {
        this.reels = [sketch];
        await reader;
      }
      if (isLatest() && !matches.every((line) => recorded.entry(line) || isDrawn(study, line))) {
        this.status = "Replaying from the seed and the recorded actions…";
      }
      const onProgress = (done: number, total: number) => {
        if (isLatest()) [this.status, this.loaded] = ["Loading the video…", total && done / total];
      };
      const reels = await Promise.all(matches.map((line) => recorded.reel(line, onProgress)));
      release(isLatest() ? this.reels : reels);
      if (!isLatest()) return;
      [this.reels, this.loaded] = [reels, undefined];
      const lacks = this.pair
        ? "This match has no other seating."
        : this.beside && `“${this.beside.slice(0, 60)}” has no other match on this seed.`;
      this.status = [other === undefined ? lacks : "", ...reels.map(driftWords)].join(" ").trim();
    } catch (error) {
      if (!isLatest()) return;
      this.loaded = undefined;
      if (!(error instanceof Unavailable)) throw error;
      this.status = error.message;
      if (error instanceof Undrawn) this.undrawn = error;
      release(this.reels);
      this.reels = [];
    }
  }

  /** The match that shows beside this one, if one is asked for. */
  async #other(recorded: Recorded, match: number): Promise<number | undefined> {
    if (this.pair) return recorded.partner(match);
    if (!this.beside || this.study?.protocol.game.seats.length !== 1) return undefined;
    return (await recorded.rivals(match)).get(this.beside);
  }

  #choose(match: string, pair: boolean, beside = this.beside): void {
    // Choosing the match of the player on the right moves it to the left, and the other to its place.
    const [player] = this.#recorded?.entry(Number(match))?.record.seats ?? [];
    if (beside && beside === player) beside = this.reels[0]?.record.seats[0];
    [this.match, this.pair, this.beside, this.#from] = [match, pair, beside, undefined];
    this.remember({
      match,
      pair: pair ? 1 : undefined,
      beside: beside || undefined,
      step: undefined,
    });
  }

  #besideField({ protocol }: Study, line: string) {
    const [own] = this.reels[0]?.record.seats ?? [];
    const others = protocol.players.map(({ name }) => name).filter((name) => name !== own);
    if (protocol.game.seats.length > 1 || !own || !others.length) return nothing;
    const all: Option[] = [
      ["", "Alone"],
      ...others.map((name): Option => [name, `Beside ${name}`]),
    ];
    return html`<select class="beside" name="beside" aria-label="Another player on the same seed"
        @change=${(event: Event) => this.#choose(line, false, valueIn(event))}>
        ${options(all, this.beside ?? "")}
      </select>`;
  }

  #picker(study: Study, recorded: Recorded) {
    const line = String(this.#line ?? "");
    const { matches } = recorded.catalog;
    const labels = matches.map(
      ({ reason, record }) => `${caption(reason)}: ${versus(cast(record))}`,
    );
    const known = matches.map(({ match, record }, at): Option => {
      const label = labels[at] as string;
      const isShared = labels.indexOf(label) !== labels.lastIndexOf(label);
      return [String(match), isShared ? `${label}, seed ${record.seed}` : label];
    });
    if (!known.some(([value]) => value === line))
      known.unshift([line, line ? `Match ${line}` : "Choose a match…"]);
    const both = html`<label class="both quiet">
      <input type="checkbox" name="pair" .checked=${this.pair}
        @change=${() => this.#choose(line, !this.pair)} />Both seatings</label>`;
    return html`<select class="picker" name="match" aria-label="Recorded match"
        @change=${(event: Event) => this.#choose(valueIn(event), this.pair)}>
        ${options(known, line)}
      </select>
      ${isDuel(study.protocol.game) ? both : this.#besideField(study, line)}`;
  }

  #setting = (name: string): string | undefined => {
    const { a, b, seed, you } = this;
    const own: Record<string, string | undefined> = { a, b: b ?? this.beside, seed, you };
    return this.#asked.get(name) ?? own[name] ?? this.getAttribute(name) ?? undefined;
  };

  #onLive = (lineup: Lineup | undefined): void => {
    this.isLive = lineup !== undefined;
    if (!lineup) this.#asked = new URLSearchParams();
    this.remember(queryOf(lineup));
  };

  #onLoading = (isLoading: boolean): void => {
    this.isLoading = isLoading;
  };

  #recordedView(study: Study, recorded: Recorded) {
    const seed = this.reels[0]?.record.seed;
    const sort = this.reels.some((reel) => reel.own) ? "Played again here" : "Recorded";
    const replay = html`<mp-replay .game=${study.protocol.game} .from=${this.#from} .held=${this.isLoading}
      .reels=${this.reels} .onRest=${(step?: number) => this.remember({ match: this.#line, beside: this.beside || undefined, step })}
    ></mp-replay>`;
    const loading = html`<progress aria-label="Loading the video" value=${this.loaded || nothing}></progress>`;
    return html`<div class="row">
        <span class="badge">${sort}${seed === undefined ? "" : ` · seed ${seed}`}</span>
        ${recorded.catalog.matches.length === 0 ? nothing : this.#picker(study, recorded)}
      </div>
      <p class="notice" role="status" ?hidden=${!this.status}>${this.status}</p>
      ${this.loaded === undefined ? nothing : loading}
      ${this.undrawn ? undrawnView(study, this.undrawn) : nothing}
      ${this.reels.length ? replay : nothing}
      ${this.reels.some((reel) => reel.isIllustration) ? ILLUSTRATION : nothing}`;
  }

  #liveView(study: Study) {
    const { objection } = study.provision;
    if (objection) {
      return html`<div class="aside stack">
        <p class="notice off"><strong>Live play is off.</strong> ${objection}</p>
        ${guideView(study, this.url)}
      </div>`;
    }
    const record = this.reels[0]?.record ?? this.#recorded?.entry(this.#line ?? -1)?.record;
    const { lineup, ignored } = suggest(study, this.#setting, record, this.rival);
    // A player that thinks for minutes starts unasked only where it has been started before.
    const wasStarted = this.#asked.has("you") || this.#asked.has("seed");
    const isQuick = lineup.seats.every((seated) => isBrisk(study, seated));
    const eager = this.#eager && !ignored.length && (wasStarted || isQuick);
    const notice = html`<p class="notice ignored" role="status">${ignored.join(" ")}</p>`;
    return html`<mp-live .study=${study} .standby=${this.#standby} .suggested=${lineup}
        .record=${record} .opened=${this.url} .eager=${eager} .rival=${this.rival}
        .onLive=${this.#onLive} .onLoading=${this.#onLoading}></mp-live>
      ${ignored.length && !this.isLive ? notice : nothing}`;
  }

  protected override view(study: Study) {
    const recorded = () =>
      html`<div class="shown stack">${this.#recordedView(study, this.#recorded as Recorded)}</div>`;
    return html`<div class="card padded stack">
      ${this.isLive ? nothing : recorded()} ${this.#liveView(study)}
    </div>`;
  }
}
