/** Plays one or two traces against one clock, with pause, scrub, step and speed. */

import { html, type PropertyValues } from "lit";
import { property, state } from "lit/decorators.js";
import type { GameEntry } from "../generated/protocol";
import { type Option, options, valueIn } from "../ui/fields";
import { iconButton } from "../ui/icons";
import { definePart, Part } from "../ui/part";
import { number, OPENING, outcome, versus } from "../ui/words";
import { court } from "./court";
import { latestWords, positionAt, type Reel } from "./trace";
import { drawVideo } from "./video";

const TURNS_PER_SECOND = 1.5;
const LONGEST_FRAME_SECONDS = 0.25;
const SPEEDS: Option[] = ["0.25", "0.5", "1", "2", "4", "16"].map((speed) => [speed, `${speed}×`]);

export class Replay extends Part {
  @property({ attribute: false }) game!: GameEntry;
  @property({ attribute: false }) reels: Reel[] = [];
  /** The step to open at, paused. */
  @property({ attribute: false }) from?: number;
  @property({ attribute: false }) onRest?: (step: number | undefined) => void;
  /** Whether it stands still for now, to leave the processor to a live match that is loading. */
  @property({ attribute: false }) held = false;
  @state() step = 0;
  @state() private playing = false;
  @state() private speed = "1";
  #animation = 0;

  get #last(): number {
    return Math.max(...this.reels.map((reel) => reel.steps));
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (changed.has("held") && this.playing) {
      cancelAnimationFrame(this.#animation);
      this.#play();
    }
    if (!changed.has("reels")) return;
    // A match goes on from where its sketch has come to.
    const [before] = (changed.get("reels") ?? []) as Reel[];
    if (before?.robot?.isSketch && before.record === this.reels[0]?.record) return;
    this.#halt();
    this.step = Math.min(this.from ?? 0, this.#last);
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (this.from === undefined && !still) this.#play();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#halt();
  }

  #play(): void {
    let exact = this.step < this.#last ? this.step : 0;
    let before: number | undefined;
    const advance = (now: number) => {
      const seconds = Math.min((now - (before ?? now)) / 1000, LONGEST_FRAME_SECONDS);
      before = now;
      exact += seconds * (this.game.rate ?? TURNS_PER_SECOND) * Number(this.speed);
      this.step = Math.min(Math.floor(exact), this.#last);
      this.playing = this.step < this.#last;
      if (this.playing) this.#animation = requestAnimationFrame(advance);
    };
    this.playing = true;
    if (!this.held) this.#animation = requestAnimationFrame(advance);
  }

  #halt(): void {
    cancelAnimationFrame(this.#animation);
    this.playing = false;
  }

  #seek(step: number): void {
    this.#halt();
    this.step = Math.max(0, Math.min(step, this.#last));
  }

  #rest(step: number): void {
    this.#seek(step);
    this.onRest?.(this.step);
  }

  #toggle(): void {
    if (this.playing) {
      this.#rest(this.step);
    } else {
      this.#play();
      this.onRest?.(undefined);
    }
  }

  #court(reel: Reel) {
    const names = reel.record.seats;
    const over = this.step >= reel.steps;
    const { game, step } = this;
    const told = `${game.opening && step <= game.opening ? OPENING : ""} ${latestWords(reel, step)}`;
    const words = over ? outcome(game, names, reel.own ?? reel.record) : told;
    return court(game, {
      names,
      setups: reel.record.setups,
      words,
      over,
      video:
        reel.video &&
        drawVideo(reel, step, this.playing && !this.held ? Number(this.speed) : 0, versus(names)),
      ...positionAt(reel, step),
    });
  }

  protected override render() {
    const stride = Math.min(...this.reels.map((reel) => (reel.video ?? reel).stride));
    const total = number(this.#last);
    return html`<div class="courts">${this.reels.map((reel) => this.#court(reel))}</div>
      <div class="transport">
        ${iconButton(this.playing ? "pause" : "play", this.playing ? "Pause" : "Play", () => this.#toggle())}
        ${iconButton("back", "Step back", () => this.#rest(this.step - stride))}
        ${iconButton("forward", "Step forward", () => this.#rest(this.step + stride))}
        <input type="range" name="step" aria-label="Step" min="0" max=${this.#last}
          .value=${String(this.step)}
          @input=${(event: Event) => this.#seek(Number(valueIn(event)))}
          @change=${() => this.#rest(this.step)} />
        <span class="quiet counter" style="min-width:${2 * total.length + 1}ch;text-align:center">
          ${number(this.step)} / ${total}
        </span>
        <select name="speed" aria-label="Speed" @change=${(event: Event) => {
          this.speed = valueIn(event);
        }}>${options(SPEEDS, this.speed)}</select>
      </div>`;
  }
}

definePart("mp-replay", Replay);
