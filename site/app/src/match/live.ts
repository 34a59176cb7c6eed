/** Live play: who sits where, and the match that is running. */

import { html, nothing } from "lit";
import { property, state } from "lit/decorators.js";
import { reason } from "../data/files";
import { requireRunnable, type Study } from "../data/study";
import type { Standby } from "../runtime/workers";
import { numberField, type Option, playerOptions, selectField, sliderField } from "../ui/fields";
import { icon, iconButton } from "../ui/icons";
import { definePart, Part } from "../ui/part";
import { count, MAX_SEED, outcome, versus } from "../ui/words";
import type { Frame } from "../worker/clock";
import { court } from "./court";
import { oddsView } from "./live-view";
import { Pad } from "./pad";
import { nameOf, type Seated, Session } from "./session";

export interface Lineup {
  /** A seat that no player of the study takes has no name. */
  names: (string | undefined)[];
  /** The seat of the visitor, or -1. */
  person: number;
  seed: number;
}

// No player's name holds a control character.
const [PERSON, OWN, BROWSE] = ["\tperson", "\town", "\tbrowse"];

class Live extends Part {
  @property({ attribute: false }) study!: Study;
  @property({ attribute: false }) standby!: Standby;
  @property({ attribute: false }) suggested!: Lineup;
  /** Whether the form shows from the start. */
  @property({ attribute: false }) opened = false;
  @property({ attribute: false }) onLive!: (lineup: Lineup | undefined) => void;
  @state() private chosen?: { seats: Seated[]; seed: number };
  @state() private loading?: Session;
  @state() private running?: Session;
  @state() private frame?: Frame;
  @state() private paused = false;
  @state() private problem = "";
  #words = "";
  #pad?: Pad;
  #browsingFor = 0;
  /** The simulations to which the visitor has lowered players. */
  #limits = new Map<Seated, number>();

  get #wanted(): { seats: Seated[]; seed: number } {
    const { names, person, seed } = this.suggested;
    const seats = names.map((name, seat) => (seat === person ? null : (name as string)));
    return this.chosen ?? { seats, seed };
  }

  #onHidden = () => this.running?.pause(document.hidden || this.paused);

  override connectedCallback(): void {
    super.connectedCallback();
    document.addEventListener("visibilitychange", this.#onHidden);
    // A file may be dropped anywhere on the card, the recorded match included.
    this.parentElement?.addEventListener("dragover", (event) => event.preventDefault());
    this.parentElement?.addEventListener("drop", this.#onDrop);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    document.removeEventListener("visibilitychange", this.#onHidden);
    this.loading?.close();
    this.running?.close();
  }

  /** Whatever is on show goes on until the new players have loaded, and only the latest may. */
  async #start(focus = false): Promise<void> {
    const { seats, seed } = this.#wanted;
    this.chosen = { seats, seed };
    this.loading?.close();
    const session = new Session(this.study, this.standby.runtime, seats, seed);
    [this.loading, this.problem] = [session, ""];
    try {
      requireRunnable(this.study.provision, seats);
      const first = await session.prepare();
      if (this.loading !== session) return;
      this.#begin(session, first);
      await this.updateComplete;
      if (focus) this.querySelector<HTMLElement>(".arena")?.focus({ preventScroll: true });
      for (const [seat, seated] of seats.entries()) {
        const limit = this.#limits.get(seated);
        if (limit) await session.limit(seat, limit);
      }
      await session.run((frame) => this.running === session && this.#show(frame));
    } catch (error) {
      if (this.loading === session) {
        this.loading = undefined;
        this.problem = `${versus(seats.map(nameOf))} could not start. ${reason(error)}`;
      } else if (this.running === session) {
        this.problem = `The match stopped. ${reason(error)}`;
      }
      session.close();
    }
  }

  #begin(session: Session, first: Frame): void {
    this.running?.close();
    [this.running, this.loading, this.paused, this.#words] = [session, undefined, false, ""];
    const { person, seats, seed } = session;
    const press = (components: number[]) => session.press(components);
    this.#pad = person < 0 ? undefined : new Pad(this.study.protocol.game, person, press);
    this.#show(first);
    this.onLive({
      names: seats.map((name) => (typeof name === "string" ? name : undefined)),
      person,
      seed,
    });
  }

  #show(frame: Frame): void {
    this.#words = frame.events.join(" ") || this.#words;
    this.frame = frame;
  }

  #leave(): void {
    this.loading?.close();
    this.running?.close();
    this.loading = this.running = this.frame = this.chosen = undefined;
    this.problem = "";
    this.onLive(undefined);
    void this.updateComplete.then(() => this.querySelector<HTMLElement>(".start")?.focus());
  }

  /** Before anything has been started, a change only fills in the form. */
  #change(change: { seats?: Seated[]; seed?: number }, focus = false): void {
    this.chosen = { ...this.#wanted, ...change };
    if (this.running || this.loading || this.problem) void this.#start(focus);
  }

  #seat(seat: number, seated: Seated): void {
    const { seats } = this.#wanted;
    // There is one keyboard, so a person who changes seats swaps with whoever sat there.
    const others = seats.map((other) =>
      other === null && !seated ? (seats[seat] ?? null) : other,
    );
    this.#change({ seats: others.with(seat, seated) }, seated === null);
  }

  #pick(seat: number, value: string): void {
    if (value === BROWSE) {
      this.#browsingFor = seat;
      this.querySelector<HTMLElement>("input[type=file]")?.click();
      this.requestUpdate();
    } else if (value !== OWN) {
      this.#seat(seat, value === PERSON ? null : value);
    }
  }

  #seatFile(seat: number, file: File | undefined): void {
    if (!file) return;
    this.chosen = { ...this.#wanted, seats: this.#wanted.seats.with(seat, file) };
    void this.#start();
  }

  #onDrop = (event: DragEvent): void => {
    event.preventDefault();
    const { left, width } = this.getBoundingClientRect();
    const second = this.#wanted.seats.length === 2 && event.clientX > left + width / 2;
    this.#seatFile(Number(second), event.dataTransfer?.files[0]);
  };

  #seatField(label: string, seat: number) {
    const seated = this.#wanted.seats[seat] as Seated;
    const own: Option[] = seated instanceof File ? [[OWN, seated.name]] : [];
    const visitors: Option[] = [[PERSON, "You"], ...own, [BROWSE, "Your own .onnx file…"]];
    const value = seated instanceof File ? OWN : (seated ?? PERSON);
    const all = [...visitors, ...playerOptions(this.study)];
    const title = label.charAt(0).toUpperCase() + label.slice(1);
    return selectField(title, `seat${seat}`, all, value, (value) => this.#pick(seat, value));
  }

  #limit(session: Session, seated: Seated, simulations: number): void {
    this.#limits.set(seated, simulations);
    for (const [seat, other] of session.seats.entries()) {
      // If the Worker has failed, `run` reports it.
      if (other === seated) session.limit(seat, simulations).catch(() => {});
    }
    this.requestUpdate();
  }

  #limitFields(session: Session, { budgets }: Frame) {
    const sliders = session.seats.map((seated, seat) => {
      const most = budgets[seat] ?? 0;
      if (most < 2 || session.seats.indexOf(seated) !== seat) return nothing;
      const now = this.#limits.get(seated) ?? most;
      const label = `${nameOf(seated)} searches ${count(now, "simulation")} a move`;
      return sliderField(label, `simulations${seat}`, [1, most], now, (simulations) =>
        this.#limit(session, seated, simulations),
      );
    });
    return budgets.some((most) => most > 1) ? html`<div class="fields">${sliders}</div>` : nothing;
  }

  #form() {
    const { seats, seed } = this.#wanted;
    const [first, second] = this.study.protocol.game.seats.map((label, seat) =>
      this.#seatField(label, seat),
    );
    const swap = iconButton("swap", "Swap seats", () =>
      this.#change({ seats: seats.toReversed() }),
    );
    return html`<div class="fields">
        ${first}${second ? [swap, second] : nothing}
        ${numberField("Seed", "seed", [0, MAX_SEED], seed, (seed) => this.#change({ seed }))}
      </div>
      <input type="file" accept=".onnx" hidden @change=${(event: Event) => {
        const input = event.target as HTMLInputElement;
        this.#seatFile(this.#browsingFor, input.files?.[0]);
        input.value = "";
      }} />
      <p class="quiet">Or drop an .onnx file on a seat. It never leaves your machine.</p>`;
  }

  #caption(session: Session, frame: Frame): string {
    if (frame.ending) return `${outcome(session.seats.map(nameOf), frame)} ${frame.trouble}`;
    const searcher = frame.asked.find((seat) => frame.budgets[seat]);
    if (searcher !== undefined && !this.study.protocol.game.rate) {
      return `${this.#words} ${nameOf(session.seats[searcher] as Seated)} is thinking…`;
    }
    if (!frame.asked.includes(session.person)) return this.#words;
    if (!this.study.protocol.game.rate) return `${this.#words} Your move.`;
    return frame.step ? this.#words : "Press a key or a control below to begin.";
  }

  #arena(session: Session, frame: Frame) {
    const [names, pad] = [session.seats.map(nameOf), this.#pad];
    const { seats, rate } = this.study.protocol.game;
    const words = this.#caption(session, frame);
    const key = (event: KeyboardEvent) => pad?.key(event, frame);
    const pause = () => {
      this.paused = !this.paused;
      session.pause(this.paused);
    };
    const minds = names.map((name, seat) =>
      oddsView(
        name,
        seat,
        frame.odds[seat] ?? [],
        (rate && frame.late[seat]) || 0,
        frame.searched[seat] ?? "",
      ),
    );
    return html`<div class="row">
        <span class="badge on">Live · seed ${session.seed}</span>
        <span class="quiet grow">Counts toward nothing.</span>
        ${frame.ending ? nothing : iconButton(this.paused ? "play" : "pause", this.paused ? "Resume" : "Pause", pause)}
      </div>
      <div class="arena" role="group" aria-label="Live match" tabindex="0" data-step=${frame.step}
        @keydown=${key} @keyup=${key} @focusout=${() => pad?.release()}>
        ${court({ names, seats, points: frame.points, scene: frame.scene, words }, pad?.clicks(frame))}
        <p class="unseen" aria-live="polite">${words}</p>
        ${pad?.view(frame)}
        <div class="minds">${minds.filter((_, seat) => seat !== session.person)}</div>
      </div>
      ${this.#limitFields(session, frame)}`;
  }

  protected override render() {
    const { running, loading, frame } = this;
    const busy = running ?? loading;
    const waiting = `Loading ${versus(loading?.seats.map(nameOf) ?? [])} and checking hashes…`;
    const some = Object.keys(this.study.provision.barred).length > 0;
    const offer = some
      ? "Not all of these players can run in a browser."
      : "These players, run afresh in your browser.";
    const hint = this.chosen || this.opened ? "" : offer;
    return html`${running && frame ? this.#arena(running, frame) : nothing}
      <div class="setup stack">
        ${this.chosen || this.opened ? this.#form() : nothing}
        <p class="problem" role="alert" ?hidden=${!this.problem}>${this.problem}</p>
        <div class="row">
          <button type="button" class="primary start" @click=${() => this.#start(true)}>
            ${icon("play")}${running ? "Restart" : "Play live"}
          </button>
          <button type="button" class="leave" ?hidden=${!busy} @click=${() => this.#leave()}>
            ${running ? "Back to recorded" : "Cancel"}
          </button>
          <span class="quiet" style="flex:1 1 160px" role="status">${loading ? waiting : hint}</span>
        </div>
      </div>`;
  }
}

definePart("mp-live", Live);
