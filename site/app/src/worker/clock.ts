/** Drives a live match. In turns it waits for every model; against a clock, only for a robot's. */

import type { Scene } from "../ui/scene";
import type { Push } from "./robots";

export interface Odds {
  name: string;
  share: number;
  text: string;
  chosen: boolean;
}

/** As matchproof/browser/live.py gives it. Lists go by seat, as far as `late`. */
export interface Frame {
  step: number;
  scene: Scene;
  ending: "rules" | "cap" | "forfeit" | null;
  result: number | null;
  trouble: string;
  forfeits: (string | null)[];
  setups: string[];
  asked: number[];
  points: number[];
  odds: Odds[][];
  /** What the latest search found, in words, and the most simulations that it may have. */
  searched: string[];
  budgets: number[];
  late: number[];
  events: string[];
  choices: { name: string; legal: boolean }[];
  /** Of a robot: every push so far, and the second episode of a pair. */
  pushes?: Push[];
  beside?: Frame;
}

export interface Match {
  /** Whether no step is taken before its players answer, so that chance in timing changes nothing. */
  readonly waits?: boolean;
  think(seat: number): Promise<void>;
  step(pressed: number[] | null): Promise<Frame>;
}

const TURN_MILLISECONDS = 600;
const MOST_STEPS_BEHIND = 3;
/** A match that waits makes up for a delay this long, and is shown no more often than a screen is. */
const [CATCH_UP_MILLISECONDS, SHOWN_MILLISECONDS] = [250, 12];
const sleep = (milliseconds: number) => new Promise((wake) => setTimeout(wake, milliseconds));

export class Clock {
  #paused = false;
  #stopped = false;
  #speed = 1;
  #pressed: number[] | null = null;
  /** A press so brief that it ended before the next step. It still counts, once. */
  #tapped: number[] | null = null;
  #thinking = new Map<number, Promise<void>>();
  #wake = () => {};
  #due = 0;

  constructor(
    private readonly match: Match,
    private frame: Frame,
    private readonly rate: number | undefined,
    /** The seat of a person, or -1. */
    private readonly person: number,
  ) {}

  /** In turns, a move counts only for the step at which it was made, and not in a pause. */
  press(step: number, components: number[]): void {
    if (!this.rate && (this.#paused || step !== this.frame.step)) return;
    this.#pressed = components;
    if (components.some(Boolean) && !this.#paused) this.#tapped = components;
    this.#wake();
  }

  pace(speed: number): void {
    this.#speed = speed;
  }

  pause(paused: boolean): void {
    this.#paused = paused;
    this.#wake();
  }

  /** Lets messages in during a long thought, and ends that thought once the match is closed. */
  async breathe(): Promise<void> {
    await sleep(0);
    if (this.#stopped) throw new Error("The match was closed.");
  }

  stop(): void {
    this.#stopped = true;
    this.#wake();
  }

  async run(show: (frame: Frame) => void): Promise<void> {
    let [shown, shownAt] = [this.frame, 0];
    const showLatest = () => {
      if (shown !== this.frame) show(this.frame);
      [shown, shownAt] = [this.frame, performance.now()];
    };
    let failure: unknown;
    // Where nobody can be late, the first thought falls within its step, as every later one does.
    if (this.match.waits) this.#due = performance.now();
    let thoughts = this.#think();
    await thoughts;
    while (this.#unfinished) {
      const asksPerson = this.frame.asked.includes(this.person);
      if (this.rate) {
        if (this.match.waits) await thoughts;
        const early = this.#untilNextStep(this.rate);
        // Messages get in only during a sleep, but even one of no length can take 4 ms.
        if (early > 0 || shown === this.frame) await sleep(early);
      } else {
        await Promise.all([thoughts, sleep(asksPerson ? 0 : TURN_MILLISECONDS / this.#speed)]);
      }
      while (!this.#stopped && (this.#paused || (asksPerson && !this.#pressed))) {
        showLatest();
        await new Promise<void>((wake) => {
          this.#wake = wake;
        });
      }
      if (this.#stopped) return;
      if (failure) throw failure;
      const pressed = this.rate ? (this.#tapped ?? this.#pressed) : this.#pressed;
      this.#tapped = null;
      if (!this.rate) this.#pressed = null;
      this.frame = await this.match.step(pressed);
      if (!this.match.waits || performance.now() > shownAt + SHOWN_MILLISECONDS) showLatest();
      thoughts = this.#think();
      // Against a clock nobody waits for these, so their failure is raised at the next step.
      thoughts.catch((error) => {
        failure = error;
      });
    }
    showLatest();
  }

  /** The frame of a match that is not over. In a pair, that may be the second's. */
  get #unfinished(): Frame | undefined {
    return [this.frame, this.frame.beside].find((frame) => frame && !frame.ending);
  }

  /** In milliseconds. A clock that has fallen far behind starts afresh, and does not rush. */
  #untilNextStep(rate: number): number {
    const [period, now] = [1000 / (rate * this.#speed), performance.now()];
    const mostBehind = this.match.waits ? CATCH_UP_MILLISECONDS : MOST_STEPS_BEHIND * period;
    this.#due = period + (this.#due < now - mostBehind ? now : this.#due);
    return this.#due - now;
  }

  /** A seat that is still thinking about an earlier step is not asked again. */
  #think(): Promise<unknown> {
    for (const seat of this.#unfinished?.asked ?? []) {
      if ((seat === this.person && !this.frame.beside) || this.#thinking.has(seat)) continue;
      this.#thinking.set(
        seat,
        this.match.think(seat).finally(() => this.#thinking.delete(seat)),
      );
    }
    return Promise.all(this.#thinking.values());
  }
}
