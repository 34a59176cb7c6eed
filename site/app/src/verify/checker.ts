/** One verification: a Worker runs the checks, and it and others share the replays. */

import { proxy } from "comlink";
import { playedElsewhere, type Study } from "../data/study";
import { lanes, Runtime } from "../runtime/workers";
import type { Overseer } from "../worker/python.worker";

export type Depth = "bytes" | "records" | "replay" | "full";
type Reason = "asked" | "unclaimed" | "chance" | "unchecked";

/** As verify/findings.py gives it. */
export interface Report {
  verdict: "verified" | "reproduced" | "consistent" | "partial" | "failed";
  depth_reached: Depth | null;
  signed_by: string | null;
  matches: number;
  replayed: number;
  audited: number;
  decisions: number;
  tolerated: number;
  findings: { code: string; file: string; message: string }[];
  counts: Record<string, number>;
  notes: string[];
  open: { what: string; why: string; further: string; reason: Reason }[];
  doubted: number;
  differing: number;
  drifted: number;
  own: { name: string; published: number; own: number }[];
  /** What was tampered with, in words. */
  change: string | null;
}

export interface Progress {
  label: string;
  done: number;
  total: number;
}

/** Whether nothing is wrong, and all that is open was left out by the reader or by the study. */
export const holds = ({ verdict, open }: Report): boolean =>
  verdict !== "failed" && open.every(({ reason }) => reason === "asked" || reason === "unclaimed");

const JOB_SECONDS = 600;

/** Whether all its results were played elsewhere, as in a suite that only gathers imports. */
export function isImported({ protocol }: Study): boolean {
  const { tasks } = protocol.design as { tasks?: { study?: string }[] };
  return playedElsewhere(protocol) || (tasks?.every((task) => !task.study) ?? false);
}

export class Checker {
  readonly #runtimes: Runtime[];
  #jobs: string[] = [];
  #finished: Promise<string>[] = [];
  #arrived = () => {};

  constructor(private readonly study: Study) {
    this.#runtimes = [new Runtime(study)];
  }

  get ended(): boolean {
    return (this.#runtimes[0] as Runtime).ended;
  }

  /** `sample` null checks every match. */
  async check(sample: number | null, tampering: string | null, tell: (now: Progress) => void) {
    const [main, { folder, provision }] = [this.#runtimes[0] as Runtime, this.study];
    const overseer: Overseer = {
      progress: (label, done, total) => tell({ label, done, total }),
      submit: (jobs) => this.#submit(jobs),
      collect: () => this.#collect(),
    };
    const depth = provision.objection && !isImported(this.study) ? "records" : null;
    try {
      await main.ready;
      const report = main.use((engine) =>
        engine.verify(proxy(overseer), folder, depth, sample, tampering, provision.barred),
      );
      return (await report) as Report;
    } catch (error) {
      this.cancel();
      throw error;
    } finally {
      for (const helper of this.#runtimes.splice(1)) helper.end();
    }
  }

  cancel(): void {
    this.#jobs = [];
    for (const runtime of this.#runtimes) runtime.end();
  }

  #submit(jobs: string[]): void {
    this.#jobs = jobs.toReversed();
    const wanted = Math.min(lanes(), jobs.length);
    while (this.#runtimes.length < wanted) this.#runtimes.push(new Runtime(this.study));
    for (const runtime of this.#runtimes) void this.#work(runtime);
  }

  async #work(runtime: Runtime): Promise<void> {
    // A helper that cannot start leaves its share to the others.
    await runtime.ready.catch(() => {});
    while (this.#jobs.length && !runtime.ended) {
      const late = `A model or the game ran for ${JOB_SECONDS / 60} minutes without an answer.`;
      const timer = setTimeout(() => runtime.end(late), 1000 * JOB_SECONDS);
      const examined = runtime.callWithNumpy<string>("checks.examine_job", this.#jobs.pop());
      await examined.catch(() => {});
      clearTimeout(timer);
      this.#finished.push(examined);
      this.#arrived();
    }
  }

  async #collect(): Promise<string> {
    if (!this.#finished.length) {
      await new Promise<void>((arrived) => {
        this.#arrived = arrived;
      });
    }
    return this.#finished.shift() as Promise<string>;
  }
}
