/** A live robot, or two on one seed. They step together, so a push reaches both in the same step. */

import type { Frame, Match } from "./clock";

export interface WantedPush {
  body: number;
  /** In newtons along the world's axes. */
  force: number[];
  /** How many steps are played before it. By default, it acts in the next. */
  step?: number;
}

/** As matchproof/games/adapters/physics.py gives it. */
export interface Push extends Required<WantedPush> {
  steps: number;
}

export interface Episode extends Match {
  frame: Frame;
  push(body: number, force: number[], step: number): Promise<Push>;
}

export class Robots implements Match {
  readonly waits = true;
  #pushes: Push[] = [];

  constructor(private readonly episodes: Episode[]) {}

  get frame(): Frame {
    const [first, beside] = this.episodes.map(({ frame }) => ({ ...frame, pushes: this.#pushes }));
    return { ...(first as Frame), beside };
  }

  get #running(): Episode[] {
    return this.episodes.filter(({ frame }) => !frame.ending);
  }

  async think(seat: number): Promise<void> {
    await Promise.all(this.#running.map((episode) => episode.think(seat)));
  }

  async step(pressed: number[] | null): Promise<Frame> {
    for (const episode of this.#running) episode.frame = await episode.step(pressed);
    return this.frame;
  }

  async push({ body, force, step = 0 }: WantedPush): Promise<void> {
    const [push] = await Promise.all(this.#running.map((one) => one.push(body, force, step)));
    if (push) this.#pushes = [...this.#pushes, push];
  }
}
