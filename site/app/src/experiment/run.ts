/** Plays a frozen plan. A match has a Worker to itself, and one that goes wrong loses it. */

import { reason, requireFile } from "../data/files";
import { outsideFiles } from "../data/outside";
import type { Study } from "../data/study";
import type { Verdict } from "../generated/experiment";
import type { MatchRecord } from "../generated/record";
import { Runtime } from "../runtime/workers";
import { wasPlayed } from "../ui/words";
import { digestOf, type Plan, type Slot } from "./plan";

export interface Verdicts {
  yours: Verdict | null;
  official: Verdict | null;
}

type Played = Required<Pick<Slot, "record" | "log" | "trouble">>;

export class Run {
  verdicts?: Verdicts;
  /** The study's own matches among these players. */
  recorded: MatchRecord[] = [];
  /** Whether the canary matches come out here as they did for the study. */
  sameGame = true;
  cancelled = false;
  #playing = new Set<Runtime>();
  #idle: Runtime[] = [];
  readonly digest: string;
  readonly #queue: Slot[];

  constructor(
    private readonly study: Study,
    readonly plan: Plan,
    private readonly timeoutSeconds: number,
    private readonly changed: () => void,
  ) {
    this.digest = digestOf(plan);
    // Seed by seed, so that a cancelled run leaves whole seeds.
    this.#queue = plan.protocol.seeds.flatMap((seed) => plan.slots.filter((s) => s.seed === seed));
  }

  /** Fails, having played nothing, if a file does not pass its checks. */
  async play(runtimes: Runtime[]): Promise<void> {
    const { protocol } = this.plan;
    const names = protocol.players.map(({ name }) => name);
    this.#playing = new Set(runtimes);
    try {
      const [records] = await Promise.all([
        this.study.hashes.has("matches.jsonl") ? this.study.records() : [],
        ...outsideFiles(protocol).map(([path, digest]) => requireFile(path, digest)),
      ]);
      this.recorded = records.filter(({ seats }) => seats.every((name) => names.includes(name)));
      await Promise.all(runtimes.map((runtime) => this.#lane(runtime)));
    } catch (error) {
      if (this.cancelled) return;
      this.cancel();
      throw error;
    }
  }

  /** For after `play`, even a cancelled one: whole seeds still count. */
  async judge(): Promise<void> {
    const { protocol, slots } = this.plan;
    const runtime = this.runtime;
    for (const spare of this.#idle.splice(1)) spare.end();
    const records = slots.map((slot) => slot.record ?? null);
    const found = await runtime.callWithNumpy<Verdicts & { records: MatchRecord[]; same: boolean }>(
      "experiments.judge",
      protocol,
      records,
      slots.map(({ state }) => state),
      this.recorded,
    );
    slots.forEach((slot, at) => {
      slot.record = found.records[at];
    });
    [this.verdicts, this.sameGame] = [found, found.same];
  }

  /** A Worker that is playing no match. */
  get runtime(): Runtime {
    if (!this.#idle[0] || this.#idle[0].ended) this.#idle[0] = new Runtime(this.study);
    return this.#idle[0];
  }

  cancel(): void {
    this.cancelled = true;
    for (const runtime of [...this.#playing, ...this.#idle]) runtime.end();
  }

  #spawn(): Runtime {
    const runtime = new Runtime(this.study, { models: true });
    this.#playing.add(runtime);
    return runtime;
  }

  async #lane(first: Runtime): Promise<void> {
    let runtime = first;
    while (!this.cancelled && this.#queue.length) {
      if (runtime.ended) runtime = this.#spawn();
      await runtime.ready;
      const slot = this.#queue.shift();
      if (slot) await this.#match(runtime, slot);
    }
    this.#playing.delete(runtime);
    if (!runtime.ended) this.#idle.push(runtime);
  }

  async #match(runtime: Runtime, slot: Slot): Promise<void> {
    slot.state = "running";
    this.changed();
    const late = `It took over ${this.timeoutSeconds} s.`;
    const timer = setTimeout(() => runtime.end(late), 1000 * this.timeoutSeconds);
    try {
      const played = await runtime.call<Played>("matches.play", slot.seed, slot.seats, slot.setups);
      Object.assign(slot, played);
      slot.state = wasPlayed(played.record) ? "done" : "failed";
    } catch (error) {
      slot.state = this.cancelled ? "unrun" : "failed";
      slot.trouble = reason(error);
    }
    clearTimeout(timer);
    if (slot.state !== "done") runtime.end();
    this.changed();
  }
}
