/** Live play: the lineup that is chosen, and the match that is loading or running. */

import { html, nothing, type PropertyValues } from "lit";
import { property, state } from "lit/decorators.js";
import { guard } from "lit/directives/guard.js";
import { reason } from "../data/files";
import { isDuel } from "../data/seats";
import type { Study } from "../data/study";
import type { MatchRecord } from "../generated/record";
import type { Standby } from "../runtime/workers";
import { areFieldsAcceptable } from "../ui/fields";
import { icon } from "../ui/icons";
import { definePart, Part } from "../ui/part";
import { versus } from "../ui/words";
import type { Arena, Comforts } from "./arena";
import "./arena";
import { guideView } from "./guide";
import { isBrisk, joined, type Lineup, nameOf } from "./lineup";
import "./lineup-form";
import { Session, UnclearOutput } from "./session";

class Live extends Part {
  @property({ attribute: false }) study!: Study;
  @property({ attribute: false }) standby!: Standby;
  @property({ attribute: false }) suggested!: Lineup;
  /** The recorded match that is on show. */
  @property({ attribute: false }) record?: MatchRecord;
  /** Whether the form and the rules show from the start. */
  @property({ attribute: false }) opened = false;
  /** Whether the suggested match starts unasked. */
  @property({ attribute: false }) eager = false;
  @property({ attribute: false }) onLive!: (lineup: Lineup | undefined) => void;
  @property({ attribute: false }) onLoading!: (isLoading: boolean) => void;
  @property({ attribute: false }) rival?: string;
  /** What the visitor must say of their own file before it can play. */
  @state() private question?: { unclear: UnclearOutput; lineup: Lineup };
  @state() private chosen?: Lineup;
  @state() private loading?: Session;
  @state() private running?: Session;
  @state() private problem = "";
  /** Whether the running match can go no further. */
  @state() private stopped = false;
  readonly #comforts: Comforts = { limits: new Map() };

  get #wanted(): Lineup {
    return this.chosen ?? this.suggested;
  }

  get #arena(): Arena | null {
    return this.querySelector("mp-arena");
  }

  override connectedCallback(): void {
    super.connectedCallback();
    // A file may be dropped anywhere on the card, the recorded match included.
    this.parentElement?.addEventListener("dragover", (event) => event.preventDefault());
    this.parentElement?.addEventListener("drop", this.#onDrop);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.loading?.close();
    this.running?.close();
  }

  protected override willUpdate(): void {
    if (!this.hasUpdated && this.eager) void this.#start(this.#wanted);
  }

  protected override updated(changed: PropertyValues): void {
    if (changed.has("loading")) this.onLoading(this.loading !== undefined);
  }

  /** Whatever is on show stays until the new players have loaded, and only the latest may. */
  async #start(lineup: Lineup): Promise<void> {
    if (!areFieldsAcceptable(this)) return;
    const before = this.#wanted;
    this.loading?.close();
    const session = new Session(this.study, this.standby, lineup);
    [this.chosen, this.loading, this.problem] = [lineup, session, ""];
    this.question = undefined;
    if (lineup.seats.includes(null)) this.#arena?.focus();
    try {
      if (this.running) await this.#makeRoom(this.running);
      await session.prepare();
      if (this.loading !== session) return session.close();
      await this.#begin(session);
      await session.run(() => this.running === session && this.#arena?.show());
    } catch (error) {
      if (this.loading === session) {
        this.loading = undefined;
        if (error instanceof UnclearOutput) this.question = { unclear: error, lineup };
        else this.problem = `${versus(lineup.seats.map(nameOf))} could not start. ${reason(error)}`;
        // The form goes back to what plays, and never keeps a file that was refused.
        const hasFile = lineup.seats.some((seated) => seated instanceof File);
        this.chosen = this.running?.lineup ?? (hasFile ? this.#withoutFiles(before) : lineup);
      } else if (this.running === session) {
        this.stopped = true;
        if (!this.loading) this.problem = `The match stopped. ${reason(error)}`;
      }
      session.close();
    }
  }

  #withoutFiles(lineup: Lineup): Lineup {
    return lineup.seats.some((seated) => seated instanceof File) ? this.suggested : lineup;
  }

  /** A game of turns is first held, so that no further thought begins. */
  async #makeRoom(running: Session): Promise<void> {
    await this.updateComplete;
    await this.#arena?.updateComplete;
    running.giveWay();
  }

  async #begin(session: Session): Promise<void> {
    const first = !this.running;
    this.running?.close();
    [this.running, this.loading, this.stopped] = [session, undefined, false];
    this.onLive(session.lineup);
    await this.updateComplete;
    await this.#arena?.updateComplete;
    if (!first && session.person < 0) return;
    this.#arena?.focus();
    for (const part of [".pad", ".court"])
      this.querySelector(part)?.scrollIntoView({ block: "nearest" });
  }

  #leave(): void {
    this.loading?.close();
    this.running?.close();
    this.running?.giveWay();
    this.loading = this.running = this.chosen = this.question = undefined;
    this.problem = "";
    this.onLive(undefined);
    void this.updateComplete.then(() => this.querySelector<HTMLElement>(".start")?.focus());
  }

  /** Before anything has been started, a change only fills in the form. */
  #onChange = (lineup: Lineup): void => {
    this.chosen = lineup;
    if (this.running || this.loading || this.problem) void this.#start(lineup);
  };

  #onFile = (seat: number, file: File | undefined): void => {
    if (file)
      void this.#start({ ...this.#wanted, seats: this.#wanted.seats.toSpliced(seat, 1, file) });
  };

  /** On a seat's field or name; else, in a game of two, on its half of the court. */
  #onDrop = (event: DragEvent): void => {
    event.preventDefault();
    const field = (event.target as Element).closest("label, .scoreboard:has(.seat1) .side");
    const name = field?.querySelector("select")?.name ?? field?.className;
    const { left, width } = (
      this.parentElement?.querySelector(".shown") ?? this
    ).getBoundingClientRect();
    const second = this.#wanted.seats.length === 2 && event.clientX > left + width / 2;
    this.#onFile(Number(name?.match(/seat(\d+)/)?.[1] ?? second), event.dataTransfer?.files[0]);
  };

  /** A player that thinks for minutes is started only from the form, which says so. */
  #onStart = (): void => {
    const lineup = this.#wanted;
    const unseen = !this.opened && !this.chosen;
    if (unseen && !lineup.seats.every((seated) => isBrisk(this.study, seated)))
      this.chosen = lineup;
    else void this.#start(lineup);
  };

  #questionView() {
    if (!this.question) return nothing;
    const { unclear, lineup } = this.question;
    const answer = (kind: string) => {
      unclear.settle(kind);
      void this.#start(lineup);
    };
    return html`<div class="notice stack question" role="alert"><p>${unclear.message}</p>
      ${unclear.readings.map(
        ([kind, words]) =>
          html`<button type="button" data-output=${kind} @click=${() => answer(kind)}>${words}</button>`,
      )}</div>`;
  }

  #joinButton() {
    const lineup = joined(this.study, this.#wanted, this.record, this.rival);
    // A featured match may have been won by a weaker player than the best that can be faced.
    if (this.rival && !this.opened && !this.chosen && isDuel(this.study.protocol.game)) {
      lineup.seats = lineup.seats.map((seated) => seated && (this.rival as string));
    }
    const [rival, another] = new Set(lineup.seats.filter((seated) => seated !== null).map(nameOf));
    const label = another ? "Take a seat" : rival ? `Play against ${rival}` : "Play it yourself";
    return html`<button type="button" class="primary join" @click=${() => this.#start(lineup)}>
      ${icon("play")}<span>${label}</span></button>`;
  }

  protected override render() {
    const { study, running, loading } = this;
    const [lineup, open] = [this.#wanted, this.opened || this.chosen !== undefined];
    const person = lineup.seats.indexOf(null);
    // Nobody can work a robot's motors by hand, so the invitation is to push it.
    const isRobot = Boolean(study.provision.mujoco);
    const invites = person < 0 && !isRobot;
    const starts = person >= 0 ? "Play" : isRobot ? "Run live and push" : "Watch live";
    const held = this.stopped || (loading !== undefined && !study.protocol.game.rate);
    const arena = html`<mp-arena class="shown" .study=${study} .session=${running} .held=${held} .stopped=${this.stopped}
      .outgoing=${loading !== undefined} .comforts=${this.#comforts} .onAgain=${this.#onStart}></mp-arena>`;
    const form = html`<mp-lineup class="stack" .study=${study} .lineup=${lineup}
      .onChange=${this.#onChange} .onFile=${this.#onFile}></mp-lineup>`;
    const anticipate = () => this.standby.anticipate();
    const offered = invites ? joined(study, lineup, this.record).seats.indexOf(null) : undefined;
    const seat = person < 0 ? offered : person;
    return html`${running ? arena : nothing}
      <div class="aside stack">
        <div class="stack" @pointermove=${anticipate} @pointerdown=${anticipate} @focusin=${anticipate}>
          <div class="row starts">
            ${invites ? this.#joinButton() : nothing}
            <button type="button" class=${invites ? "start" : "primary start"} @click=${this.#onStart}>
              ${running ? "Restart" : starts}
            </button>
            <button type="button" class="leave" ?hidden=${!running && !loading} @click=${() => this.#leave()}>
              ${running ? "Back to recorded" : "Cancel"}
            </button>
          </div>
          <p class="quiet loading" role="status">${
            loading ? `Loading ${versus(lineup.seats.map(nameOf))} and checking hashes…` : nothing
          }</p>
          <p class="problem" role="alert" ?hidden=${!this.problem}>${this.problem}</p>
          ${this.#questionView()}
          ${open ? form : nothing}
        </div>
        ${guard([open, seat], () => guideView(study, open, seat))}
      </div>`;
  }
}

definePart("mp-live", Live);
