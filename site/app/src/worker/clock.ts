/** Drives a live match. Against a clock it never waits for a model; in turns it always does. */

import type { Scene } from "../ui/scene";

export interface Odds {
  name: string;
  share: number;
  text: string;
  chosen: boolean;
}

/** As matchproof/browser/live.py gives it. Lists go by seat, but for the last two. */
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
}

export interface Match {
  think(seat: number): Promise<void>;
  step(pressed: number[] | null): Promise<Frame>;
}

const TURN_MILLISECONDS = 600;
const MOST_STEPS_BEHIND = 3;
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
    let due = 0;
    let failure: unknown;
    let thoughts = this.#think();
    await thoughts;
    while (!this.frame.ending) {
      const asksPerson = this.frame.asked.includes(this.person);
      if (this.rate) {
        const [period, now] = [1000 / (this.rate * this.#speed), performance.now()];
        due = due < now - MOST_STEPS_BEHIND * period ? now + period : due + period;
        await sleep(due - now);
      } else {
        await Promise.all([thoughts, sleep(asksPerson ? 0 : TURN_MILLISECONDS / this.#speed)]);
      }
      while (!this.#stopped && (this.#paused || (asksPerson && !this.#pressed))) {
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
      show(this.frame);
      thoughts = this.#think();
      // Against a clock nobody waits for these, so their failure is raised at the next step.
      thoughts.catch((error) => {
        failure = error;
      });
    }
  }

  /** A seat that is still thinking about an earlier step is not asked again. */
  #think(): Promise<unknown> {
    for (const seat of this.frame.asked) {
      if (seat === this.person || this.#thinking.has(seat)) continue;
      this.#thinking.set(
        seat,
        this.match.think(seat).finally(() => this.#thinking.delete(seat)),
      );
    }
    return Promise.all(this.#thinking.values());
  }
}
