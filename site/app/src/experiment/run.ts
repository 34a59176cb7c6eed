/** Plays a frozen plan. A match that goes wrong fails alone, and loses its Worker. */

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

type Judged = Verdicts & { records: MatchRecord[]; same: boolean; release: string | null };
type Played = Required<Pick<Slot, "record" | "log" | "trouble">>;

const MOST_TOGETHER = 10;
/** Matches that are played together end together, so no more are than take about this long. */
const BATCH_MILLISECONDS = 2000;

export class Run {
  verdicts?: Verdicts;
  /** The study's own matches among these players. */
  recorded: MatchRecord[] = [];
  /** Whether the canary matches come out here as they did for the study. */
  sameGame = true;
  /** A sentence, if the browser's MuJoCo is not the release that the study names. */
  otherRelease: string | null = null;
  cancelled = false;
  #playing = new Set<Runtime>();
  #idle: Runtime[] = [];
  readonly digest: string;
  readonly #queue: Slot[];
  /** How many matches a Worker plays at once. */
  #together = 1;
  #mostTogether = 1;

  constructor(
    readonly study: Study,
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
    // Plain models share their calls. Code that is not ours may hang, and a search takes long.
    const plain = protocol.players.every(({ kind }) => kind === "onnx");
    if (plain && protocol.game.version !== undefined) {
      this.#mostTogether = Math.min(MOST_TOGETHER, Math.ceil(this.#queue.length / runtimes.length));
      this.#fitBatch(Number.POSITIVE_INFINITY);
    }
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
    const found = await runtime.callWithNumpy<Judged>(
      "experiments.judge",
      protocol,
      records,
      slots.map(({ state }) => state),
      this.recorded,
    );
    slots.forEach((slot, at) => {
      slot.record = found.records[at];
    });
    [this.verdicts, this.sameGame, this.otherRelease] = [found, found.same, found.release];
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

  /** Takes whole seeds at a time, and at least one, given how long a match has taken. */
  #fitBatch(milliseconds: number): void {
    const ofSeed = this.plan.slots.length / this.plan.protocol.seeds.length;
    const most = Math.min(BATCH_MILLISECONDS / milliseconds, this.#mostTogether);
    const seeds = Math.max(1, Math.floor(most / ofSeed));
    this.#together = Math.min(Math.ceil(seeds * ofSeed), this.#mostTogether);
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
      const slots = this.#queue.splice(0, this.#together);
      if (slots.length) await this.#matches(runtime, slots);
    }
    this.#playing.delete(runtime);
    if (!runtime.ended) this.#idle.push(runtime);
  }

  async #matches(runtime: Runtime, slots: Slot[]): Promise<void> {
    for (const slot of slots) slot.state = "running";
    this.changed();
    const late = `It took over ${this.timeoutSeconds} s.`;
    const timer = setTimeout(() => runtime.end(late), 1000 * this.timeoutSeconds);
    try {
      const wanted = slots.map(({ seed, seats, setups }) => [seed, seats, setups]);
      const began = performance.now();
      const played = await runtime.call<Played[]>("matches.play", wanted);
      this.#fitBatch((performance.now() - began) / slots.length);
      for (const [at, one] of played.entries()) {
        Object.assign(slots[at] as Slot, one, { state: wasPlayed(one.record) ? "done" : "failed" });
      }
    } catch (error) {
      const again = slots.length > 1;
      const state = this.cancelled || again ? "unrun" : "failed";
      for (const slot of slots) Object.assign(slot, { state, trouble: reason(error) });
      if (again) {
        this.#together = this.#mostTogether = 1;
        this.#queue.unshift(...slots);
      }
    }
    clearTimeout(timer);
    if (slots.some(({ state }) => state !== "done")) runtime.end();
    this.changed();
  }
}
