/** One study's Python, in a Worker: it plays, replays, keeps a live clock, and verifies. */

import type { ValidateFunction } from "ajv";
import { expose, type Remote, wrap } from "comlink";
import { fetchFile, requireFile } from "../data/files";
import type { Provision } from "../data/study";
import type { Protocol } from "../generated/protocol";
import { Clock, type Frame } from "./clock";
import { wordCrash } from "./crash";
import { Networks } from "./networks";
import { Python, type Services } from "./python";
import { type Episode, type Push, Robots, type WantedPush } from "./robots";

export interface Sitter {
  kind: "player" | "person" | "file";
  name: string;
  digest: string;
  /** What the visitor has said that their file's output is. */
  output?: string;
}

/** The file in this seat can be read in several ways: each kind of output, with it in words. */
export interface Unclear {
  seat: number;
  readings: [kind: string, words: string][];
}

export interface Table {
  seed: number;
  sitters: Sitter[];
  /** By seat. The seed deals any that is empty. */
  setups: string[];
  /** For a robot of one seat: who plays the same seed beside it. It counts as the next seat. */
  beside?: Sitter;
}

/** How a verification reaches the page, which shares its jobs among Workers. */
export interface Overseer {
  progress(label: string, done: number, total: number): void;
  submit(jobs: string[]): void;
  collect(): Promise<string>;
}

const inference = (networks: Networks | Remote<Networks>): Services => ({
  load: (path, digest) => networks.load(path, digest),
  attach: (digest, entry) => networks.attach(digest, entry),
  infer: (handle, counts, size, data) => networks.infer(handle, counts, size, data),
});

export class Engine {
  #python!: Python;
  #protocol!: Protocol;
  #services!: Services;
  #networks = new Networks();
  #clocks = new Map<number, Clock>();
  #robots = new Map<number, Robots>();
  #overseer?: Overseer;
  #schemaProblem?: (name: string, json: string) => string | undefined;

  /** With `models`, onnxruntime downloads while Python starts. */
  async start(protocol: Protocol, provision: Provision, models: boolean): Promise<void> {
    this.#protocol = protocol;
    this.#services = {
      ...inference(this.#networks),
      read: (path) => fetchFile(path),
      quantiles: () => requireFile("matchproof/quantiles.json", provision.quantiles),
    };
    const starting = Python.start(protocol, provision, {
      progress: (...given) => void this.#overseer?.progress(...given),
      schemaProblem: (name, json) => this.#schemaProblem?.(name, json),
    });
    [this.#python] = await Promise.all([
      starting.catch(wordCrash),
      models && this.#networks.start(),
    ]);
  }

  /** `name` is MODULE.FUNCTION in matchproof/browser. */
  call(name: string, ...given: unknown[]): Promise<unknown> {
    return this.#python.call(name, given, this.#services);
  }

  async callWithNumpy(name: string, ...given: unknown[]): Promise<unknown> {
    await this.#python.addNumpy();
    return this.call(name, ...given);
  }

  async verify(overseer: Overseer, ...given: unknown[]): Promise<unknown> {
    const [{ schemaProblem }, { default: all }, { ed25519 }] = await Promise.all([
      import("../data/schemas"),
      import("../generated/validators"),
      import("@noble/curves/ed25519.js"),
      this.#python.addNumpy(),
    ]);
    const loading = Object.entries(all).map(async ([name, load]) => [name, (await load()).default]);
    const validators: Record<string, ValidateFunction> = Object.fromEntries(
      await Promise.all(loading),
    );
    this.#overseer = overseer;
    this.#schemaProblem = (name, json) =>
      schemaProblem(validators[name] as ValidateFunction, JSON.parse(json));
    return this.#python.call("checks.check", given, {
      ...this.#services,
      ed25519: (data: Uint8Array) =>
        ed25519.verify(data.slice(0, 64), data.slice(96), data.slice(64, 96)),
      submit: (jobs) => overseer.submit(jobs),
      collect: () => overseer.collect(),
    });
  }

  /** Sets up a live match, whose models run in the Worker at the other end of `port`. */
  async prepareLive(key: number, table: Table, port: MessagePort): Promise<Frame | Unclear> {
    const { seed, sitters, setups, beside } = table;
    const services: Services = {
      ...inference(wrap<Networks>(port)),
      pause: () => clock.breathe(),
    };
    const episodes: Episode[] = [];
    // To Python, the second of a pair is a match of its own.
    for (const [own, seated] of [[key, sitters], ...(beside ? [[-key, [beside]]] : [])]) {
      const call = <Value>(name: string, ...given: unknown[]) =>
        this.#python.call<Value>(name, [own, ...given], services);
      const frame = await call<Frame | Unclear>("live.prepare", seed, seated, setups);
      if ("readings" in frame) return { ...frame, seat: frame.seat + episodes.length };
      episodes.push({
        frame,
        think: (seat) => call("live.think", seat),
        step: (pressed) => call("live.step", pressed),
        push: (...given) => call<Push>("pushes.push", ...given),
      });
    }
    const first = episodes[0] as Episode;
    const robots = "pose" in first.frame.scene ? new Robots(episodes) : undefined;
    const match = robots ?? first;
    const person = sitters.findIndex(({ kind }) => kind === "person");
    const clock = new Clock(match, match.frame, this.#protocol.game.rate, person);
    this.#clocks.set(key, clock);
    if (robots) this.#robots.set(key, robots);
    return match.frame;
  }

  /** Settles when the match ends or is closed. */
  async runLive(key: number, show: (frame: Frame) => void): Promise<void> {
    await this.#clocks.get(key)?.run(show);
  }

  /** Shows that the Worker is not lost in thought. */
  answer(): void {}

  press(key: number, step: number, components: number[]): void {
    this.#clocks.get(key)?.press(step, components);
  }

  async push(key: number, wanted: WantedPush): Promise<void> {
    await this.#robots.get(key)?.push(wanted);
  }

  pace(key: number, speed: number): void {
    this.#clocks.get(key)?.pace(speed);
  }

  pause(key: number, paused: boolean): void {
    this.#clocks.get(key)?.pause(paused);
  }

  async closeLive(key: number): Promise<void> {
    this.#clocks.get(key)?.stop();
    this.#clocks.delete(key);
    this.#robots.delete(key);
    for (const own of [key, -key]) await this.call("live.close", own);
  }
}

expose(new Engine());
