/** One live match, from loading its players to its end. */

import { createEndpoint, proxy, type Remote, transfer } from "comlink";
import { requireRunnable, type Study } from "../data/study";
import type { Pusher } from "../robot/pushing";
import type { Runtime, Spawned, Standby } from "../runtime/workers";
import type { Frame } from "../worker/clock";
import type { Networks } from "../worker/networks";
import type { Engine, Sitter, Unclear } from "../worker/python.worker";
import { type Lineup, nameOf, type Seated } from "./lineup";

const MAX_MODEL_BYTES = 256 * 2 ** 20;
/** How long a thinker may hold up a change of players. One against a clock is soon done. */
const PATIENCE_MILLISECONDS = { turns: 500, clock: 4000 };
let keys = 0;
/** What the visitor has said that their files' outputs are. */
const outputs = new WeakMap<File, string>();

/** A visitor's file gives numbers that could mean several things. */
export class UnclearOutput extends Error {
  constructor(
    private readonly file: File,
    readonly readings: Unclear["readings"],
  ) {
    super(`${file.name} does not say what its numbers mean. What does it give?`);
  }

  settle(kind: string): void {
    outputs.set(this.file, kind);
  }
}

export class Session {
  /** The latest, from when `prepare` has settled. */
  frame!: Frame;
  /** Where the game is a robot's. */
  pusher?: Pusher;
  readonly #key = ++keys;
  /** Its own, so that ending the match frees its models and stops one that hangs. */
  readonly #models: Spawned<Networks>;
  #runtime?: Runtime;
  /** Whether other matches have left this one's Python to it, and so no longer end it. */
  #isLeftAlone = false;
  #isClosed = false;

  constructor(
    private readonly study: Study,
    private readonly standby: Standby,
    readonly lineup: Lineup,
  ) {
    this.#models = standby.takeModels();
  }

  /** The visitor's seat, or -1. */
  get person(): number {
    return this.lineup.seats.indexOf(null);
  }

  /** The seats whose players have been asked for a move. */
  get thinkers(): number[] {
    return this.frame.asked.filter((seat) => seat !== this.person);
  }

  /** Loads and checks every player. Nothing moves until `run`. */
  async prepare(): Promise<void> {
    const { seats, seed, setups } = this.lineup;
    requireRunnable(this.study.provision, seats);
    const [sitters, port, runtime, pushing] = await Promise.all([
      Promise.all(seats.map((seated) => this.#load(seated))),
      this.#models.use((networks) => networks[createEndpoint]()),
      this.standby.runtime().then((runtime) => runtime.ready.then(() => runtime)),
      this.study.provision.mujoco ? import("../robot/pushing") : undefined,
    ]);
    if (this.#models.ended) throw new Error("Cancelled.");
    const line = transfer(port as MessagePort, [port as MessagePort]);
    this.#runtime = runtime;
    const { game } = this.study.protocol;
    const [beside] = sitters.splice(game.seats.length);
    const table = { seed, sitters, setups, beside };
    const first = await this.#useBoth<Frame | Unclear>((engine) =>
      engine.prepareLive(this.#key, table, line),
    );
    if ("readings" in first) throw new UnclearOutput(seats[first.seat] as File, first.readings);
    this.frame = first;
    if (!pushing || !first.scene.world) return;
    this.pusher = new pushing.Pusher(first, game.rate ?? 1, (push) =>
      this.#tell((engine) => engine.push(this.#key, push)),
    );
  }

  async #load(seated: Seated): Promise<Sitter> {
    const name = nameOf(seated);
    if (seated === null) return { kind: "person", name, digest: "" };
    if (seated instanceof File) {
      if (seated.size > MAX_MODEL_BYTES) throw new Error(`${name} is over the limit of 256 MB.`);
      const data = await seated.arrayBuffer().catch(() => {
        throw new Error(`${name} has changed or moved since it was chosen. Choose it again.`);
      });
      const digest = await this.#models.use((networks) => networks.hold(new Uint8Array(data)));
      return { kind: "file", name, digest, output: outputs.get(seated) };
    }
    const { path, model } = this.study.protocol.players.find((entry) => entry.name === name) ?? {};
    if (path && model) await this.#models.use((networks) => networks.load(path, model.sha256));
    return { kind: "player", name, digest: "" };
  }

  async run(changed: () => void): Promise<void> {
    const show = (frame: Frame) => {
      this.frame = frame;
      changed();
    };
    await this.#useBoth((engine) => engine.runLive(this.#key, proxy(show)));
  }

  /** Python waits for the models' Worker, and cannot tell if that has ended. */
  #useBoth<Value>(work: (engine: Remote<Engine>) => Promise<Value>): Promise<Value> {
    return this.#models.use(() => (this.#runtime as Runtime).use(work));
  }

  press(components: number[]): void {
    const { step } = this.frame;
    this.#tell((engine) => engine.press(this.#key, step, components));
  }

  pause(paused: boolean): void {
    this.#tell((engine) => engine.pause(this.#key, paused));
  }

  pace(speed: number): void {
    this.#tell((engine) => engine.pace(this.#key, speed));
  }

  /** Lowers the simulations of a seat that searches. */
  limit(seat: number, simulations: number): void {
    this.#tell((engine) => engine.call("live.limit", this.#key, seat, simulations));
  }

  /** Frees Python for other work. If a player will not stop thinking, that work gets another. */
  giveWay(): void {
    if (!this.thinkers.length || this.#runtime?.ended) return;
    const patience = PATIENCE_MILLISECONDS[this.study.protocol.game.rate ? "clock" : "turns"];
    this.standby.reclaim(this.#runtime, patience, () => {
      this.#isLeftAlone = true;
      if (this.#isClosed) this.#runtime?.end();
    });
  }

  close(): void {
    this.#isClosed = true;
    this.#models.end();
    if (this.#isLeftAlone) this.#runtime?.end();
    this.#tell((engine) => engine.closeLive(this.#key));
  }

  /** If the Worker has failed, `run` reports it. */
  #tell(message: Parameters<Runtime["use"]>[0]): void {
    this.#runtime?.use(message).catch(() => {});
  }
}
