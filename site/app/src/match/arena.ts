/** A live match as it runs: its court, the visitor's controls, and what the players think. */

import { html, nothing, type PropertyValues } from "lit";
import { property, state } from "lit/decorators.js";
import type { Study } from "../data/study";
import type { RobotPart } from "../robot/robot";
import { type Option, options, sliderField, valueIn } from "../ui/fields";
import { iconButton } from "../ui/icons";
import { definePart, Part } from "../ui/part";
import { count, number, OPENING, outcome } from "../ui/words";
import type { Frame } from "../worker/clock";
import { controlsOf } from "./controls";
import { court } from "./court";
import { nameOf, type Seated } from "./lineup";
import { oddsView } from "./live-view";
import { Pad } from "./pad";
import type { Session } from "./session";

/** What the visitor has chosen, which lasts from one match to the next. */
export interface Comforts {
  speed?: number;
  /** The simulations to which players have been lowered. */
  limits: Map<Seated, number>;
}

const SPEEDS: Option[] = [
  ["1", "Full speed"],
  ["0.5", "½ speed"],
  ["0.25", "¼ speed"],
  ["0.1", "⅒ speed"],
];
/** Steps a second. A game that is faster starts slowed for a person. */
const HUMAN_RATE = 30;

export class Arena extends Part {
  @property({ attribute: false }) study!: Study;
  @property({ attribute: false }) session!: Session;
  @property({ attribute: false }) comforts!: Comforts;
  /** Whether the match must stand still, whatever the visitor does. */
  @property({ attribute: false }) held = false;
  /** Whether the match can go no further, though it has not ended. */
  @property({ attribute: false }) stopped = false;
  /** Whether another match is loading, to take this one's place. */
  @property({ attribute: false }) outgoing = false;
  @property({ attribute: false }) onAgain!: () => void;
  @state() private paused = false;
  /** A pause while the next match loads is meant for that one too. */
  #pausesNext = false;
  #pad?: Pad;
  #words = "";
  /** The step at which the visitor last moved. */
  #moved = -1;
  #listening?: AbortController;

  override connectedCallback(): void {
    super.connectedCallback();
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    // On the whole page, so that keys work wherever the last click left the focus.
    addEventListener("keydown", this.#onKey, { signal, capture: true });
    addEventListener("keyup", this.#onKey, { signal, capture: true });
    addEventListener("blur", () => this.#pad?.release(), { signal });
    document.addEventListener("visibilitychange", () => this.#rest(), { signal });
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#listening?.abort();
  }

  /** For each new frame of the session. */
  show(): void {
    this.#words = this.session.frame.events.join(" ") || this.#words;
    this.#pad?.catchUp(this.session.frame);
    this.requestUpdate();
  }

  override focus(): void {
    this.querySelector<HTMLElement>(".arena")?.focus({ preventScroll: true });
  }

  get #speed(): number {
    const { rate = 0 } = this.study.protocol.game;
    return this.comforts.speed ?? (this.session.person >= 0 && rate > HUMAN_RATE ? 0.25 : 1);
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has("session")) this.#begin(this.session);
    if (!this.outgoing) this.#pausesNext = false;
    if (changed.has("held") || changed.has("paused")) this.#rest();
  }

  #begin(session: Session): void {
    const { person, lineup } = session;
    const timed = Boolean(this.study.protocol.game.rate);
    const press = (components: number[]) => {
      session.press(components);
      this.#moved = session.frame.step;
      this.requestUpdate();
    };
    this.#pad =
      person < 0 ? undefined : new Pad(controlsOf(this.study, person), person, timed, press);
    this.paused = this.#pausesNext;
    [this.#moved, this.#words] = [-1, session.frame.events.join(" ")];
    if (session.pusher) session.pusher.onChange = () => this.requestUpdate();
    session.pace(this.#speed);
    for (const [seat, seated] of lineup.seats.entries()) {
      const limit = this.comforts.limits.get(seated);
      if (limit) session.limit(seat, limit);
    }
    this.#rest();
  }

  #rest(): void {
    const still = this.paused || this.held;
    if (this.#pad) this.#pad.still = still;
    this.session.pause(still || document.hidden);
  }

  #onKey = (event: KeyboardEvent): void => {
    const [target] = event.composedPath() as [Element];
    const { top, bottom } = this.getBoundingClientRect();
    const isMove = target.matches?.(".pad [data-choice]") && this.#pad?.has(event.key);
    const presses =
      [" ", "Enter"].includes(event.key) &&
      target.matches?.("button, a, select, summary") &&
      !isMove;
    const types = target.matches?.("textarea, [contenteditable], input:not([type=range])");
    const slides = target.matches?.(".pad input");
    const unseen = bottom < 0 || top > innerHeight;
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (event.type === "keydown" && (presses || types || slides || unseen || modified)) return;
    const { frame } = this.session;
    if (frame.ending || !this.#pad?.key(event, frame)) return;
    if (event.type === "keydown") event.preventDefault();
    this.requestUpdate();
  };

  #limitFields() {
    const { lineup, frame } = this.session;
    const sliders = lineup.seats.map((seated, seat) => {
      const most = frame.budgets[seat] ?? 0;
      if (most < 2 || lineup.seats.indexOf(seated) !== seat) return nothing;
      const now = this.comforts.limits.get(seated) ?? most;
      const label = `${nameOf(seated)} searches ${count(now, "simulation")} a move`;
      return sliderField(label, `simulations${seat}`, [1, most], now, (simulations) => {
        this.comforts.limits.set(seated, simulations);
        for (const [at, other] of lineup.seats.entries()) {
          if (other === seated) this.session.limit(at, simulations);
        }
        this.requestUpdate();
      });
    });
    const some = frame.budgets.some((most) => most > 1);
    return some ? html`<div class="fields">${sliders}</div>` : nothing;
  }

  #caption(frame: Frame, names: string[]): string {
    const { person, thinkers, pusher } = this.session;
    const { game } = this.study.protocol;
    if (frame.ending) {
      // A robot stops dead in mid-stride, which would look like a hang.
      const isCut = pusher && frame.ending === "rules";
      const why = isCut ? `The game ended the episode at step ${number(frame.step)}. ` : "";
      return `${why}${outcome(game, names, frame)} ${frame.trouble}`;
    }
    if (this.stopped) return "Stopped.";
    if (this.paused) return "Paused.";
    const words =
      frame.step <= game.opening && game.opening ? `${OPENING} ${this.#words}` : this.#words;
    const asked = frame === this.session.frame && frame.asked.includes(person);
    if (game.rate)
      return asked && this.#moved < 0 ? "Press a key or a control below to begin." : words;
    if (asked && this.#moved !== frame.step) {
      const clicks = this.#pad?.clicks(frame);
      const onBoard = frame.scene.shapes.some((shape) => clicks?.(shape));
      return `${words} Your move.${onBoard ? " Click the board, or a button below." : ""}`;
    }
    const [first, second] = thinkers.map((seat) => names[seat]);
    if (!first) return words;
    return `${words} ${second ? "The players are" : `${first} is`} thinking…`;
  }

  #transport() {
    const pause = () => {
      this.paused = !this.paused;
      this.#pausesNext = this.paused && this.outgoing;
      if (this.#pad) this.focus();
    };
    const pace = (event: Event) => {
      this.comforts.speed = Number(valueIn(event));
      this.session.pace(this.#speed);
      if (this.#pad) this.focus();
    };
    return html`<select name="pace" aria-label="Speed" @change=${pace}>
        ${options(SPEEDS, String(this.#speed))}</select>
      ${iconButton(this.paused ? "play" : "pause", this.paused ? "Resume" : "Pause", pause)}`;
  }

  protected override render() {
    const { frame, lineup, person, thinkers, pusher } = this.session;
    const { game } = this.study.protocol;
    const [names, pad] = [lineup.seats.map(nameOf), this.#pad];
    const episodes = (frame.beside ? [frame, frame.beside] : [frame]).map((episode, at) => {
      const own = frame.beside ? names.slice(at, at + 1) : names;
      const words = this.#caption(episode, own);
      return { ...episode, names: own, words, over: Boolean(episode.ending) };
    });
    const over = episodes.every((episode) => episode.over);
    const step = Math.max(...episodes.map((episode) => episode.step));
    const waitsForPerson = frame.asked.includes(person) && this.#moved !== frame.step;
    const thinking = game.rate || this.paused || this.stopped || waitsForPerson ? [] : thinkers;
    const minds = names.map((name, seat) =>
      seat === person || pusher ? nothing : oddsView(this.study, name, seat, frame),
    );
    const courts = episodes.map((episode) =>
      court(
        game,
        { ...episode, thinking, posed: pusher?.posed(episode, step) },
        pad?.clicks(frame),
      ),
    );
    const toward = (right: number, up: number) =>
      (this.querySelector("mp-robot") as RobotPart).toward(right, up);
    const again = html`<button type="button" class="primary again" @click=${this.onAgain}>
      ${pad ? "Play again" : "Watch again"}</button>`;
    return html`<div class="row">
        <span class="badge on">Live · seed ${lineup.seed}</span>
        <span class="quiet caveat">Counts toward nothing.</span>
        ${over ? again : this.#transport()}
      </div>
      <div class="arena" role="group" aria-label="Live match" tabindex="0" data-step=${step}>
        ${frame.beside ? html`<div class="courts">${courts}</div>` : courts}
        <p class="unseen" aria-live="polite">${episodes.map(({ words }) => words).join(" ")}</p>
        ${frame.ending ? nothing : pad?.view(frame)}
        ${pusher?.view(frame, step, this.paused, toward)}
        <div class="minds">${minds}</div>
      </div>
      ${this.#limitFields()}`;
  }
}

definePart("mp-arena", Arena);
