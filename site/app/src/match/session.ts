/** One live match, from loading its players to its end. */

import { createEndpoint, proxy, transfer } from "comlink";
import type { Study } from "../data/study";
import { type Runtime, Spawned } from "../runtime/workers";
import type { Frame } from "../worker/clock";
import type { Networks } from "../worker/networks";
import type { Sitter } from "../worker/python.worker";

/** A player of the study by name, the visitor's own model, or the visitor. */
export type Seated = string | File | null;

const MAX_MODEL_BYTES = 256 * 2 ** 20;
let keys = 0;

export const nameOf = (seated: Seated): string =>
  seated instanceof File ? seated.name : (seated ?? "You");

export class Session {
  readonly #key = ++keys;
  /** Its own, so that ending the match frees its models and stops one that hangs. */
  readonly #models = new Spawned<Networks>("inference");

  constructor(
    private readonly study: Study,
    private readonly runtime: Runtime,
    readonly seats: Seated[],
    readonly seed: number,
  ) {}

  get person(): number {
    return this.seats.indexOf(null);
  }

  /** Loads and checks every player, and gives the first frame. Nothing moves until `run`. */
  async prepare(): Promise<Frame> {
    const [sitters, port] = await Promise.all([
      Promise.all(this.seats.map((seated) => this.#load(seated))),
      this.#models.use((networks) => networks[createEndpoint]()),
      this.runtime.ready,
    ]);
    const line = transfer(port as MessagePort, [port as MessagePort]);
    return this.runtime.use((engine) => engine.prepareLive(this.#key, this.seed, sitters, line));
  }

  async #load(seated: Seated): Promise<Sitter> {
    const name = nameOf(seated);
    if (seated === null) return { kind: "person", name, digest: "" };
    if (seated instanceof File) {
      if (seated.size > MAX_MODEL_BYTES) throw new Error(`${name} is over the limit of 256 MB.`);
      const data = new Uint8Array(await seated.arrayBuffer());
      const digest = await this.#models.use((networks) => networks.hold(data));
      return { kind: "file", name, digest };
    }
    const { path, model } = this.study.protocol.players.find((entry) => entry.name === name) ?? {};
    if (path && model) await this.#models.use((networks) => networks.load(path, model.sha256));
    return { kind: "player", name, digest: "" };
  }

  run(show: (frame: Frame) => void): Promise<void> {
    return this.runtime.use((engine) => engine.runLive(this.#key, proxy(show)));
  }

  press(components: number[]): void {
    this.#tell((engine) => engine.press(this.#key, components));
  }

  pause(paused: boolean): void {
    this.#tell((engine) => engine.pause(this.#key, paused));
  }

  /** Lowers the simulations of a seat that searches. */
  limit(seat: number, simulations: number): Promise<unknown> {
    return this.runtime.use((engine) => engine.call("live.limit", this.#key, seat, simulations));
  }

  close(): void {
    this.#models.end();
    this.#tell((engine) => engine.closeLive(this.#key));
  }

  /** If the Worker has failed, `run` reports it. */
  #tell(message: Parameters<Runtime["use"]>[0]): void {
    this.runtime.ready.then(() => this.runtime.use(message)).catch(() => {});
  }
}
