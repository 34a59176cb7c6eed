/** Workers, as the page holds them. */

import { type Remote, wrap } from "comlink";
import { FROM_DISK, NEEDS_SERVER, siteUrl } from "../data/files";
import type { Study } from "../data/study";
import { isCrash } from "../worker/crash";
import type { Networks } from "../worker/networks";
import type { Engine } from "../worker/python.worker";

const MOST_WORKERS = 4;
/** A Worker that computes cannot answer, so only a long silence shows that it is lost. */
const SILENT_SECONDS = 600;

interface Answering {
  answer(): void;
}

/** How many Workers to keep busy at once. Each holds its own Python, of about 150 MB. */
export const lanes = (): number => Math.min(navigator.hardwareConcurrency || 2, MOST_WORKERS);

export class Spawned<Exposed extends Answering> {
  readonly #worker: Worker;
  readonly #remote: Remote<Exposed>;
  readonly #waiting = new Set<(error: Error) => void>();
  readonly #watch: ReturnType<typeof setInterval>;
  #unanswered = 0;
  #ended?: Error;

  constructor(script: string) {
    if (FROM_DISK) throw new Error(NEEDS_SERVER);
    // From a blob, a Worker obeys the page's content security policy, and starts on a page of
    // another origin that embeds this site.
    const source = `import ${JSON.stringify(siteUrl(`matchproof/${script}.worker.js`).href)};`;
    const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    this.#worker = new Worker(address, { type: "module" });
    this.#worker.onerror = (event) => {
      console.warn(event.message);
      this.end(
        `${script}.worker.js did not load, or failed. Check your connection, and try again.`,
      );
    };
    this.#remote = wrap<Exposed>(this.#worker);
    this.#watch = setInterval(() => this.#ask(), 1000);
  }

  /**
   * Asks a Worker that is waited for whether it is there. That also wakes it: in WebKitGTK, one can
   * miss that its WebAssembly has compiled, and then sleeps until its next message.
   * Questions are counted, and not time, which also passes while a computer sleeps.
   */
  #ask(): void {
    if (!this.#waiting.size) return;
    if (++this.#unanswered > SILENT_SECONDS) {
      this.end(
        `The browser's work gave no sign of life for ${SILENT_SECONDS / 60} minutes. Try again.`,
      );
      return;
    }
    void (this.#remote as Remote<Answering>).answer().then(() => {
      this.#unanswered = 0;
    });
  }

  get ended(): boolean {
    return this.#ended !== undefined;
  }

  /** Fails if the Worker ends before the work does. A crash in the work ends the Worker. */
  use<Value>(work: (remote: Remote<Exposed>) => Promise<Value>): Promise<Value> {
    if (this.#ended) return Promise.reject(this.#ended);
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      work(this.#remote)
        .then(resolve, (error) => (isCrash(error) ? this.end(error.message) : reject(error)))
        .finally(() => this.#waiting.delete(reject));
    });
  }

  end(why = "Cancelled."): void {
    this.#ended ??= new Error(why);
    clearInterval(this.#watch);
    this.#worker.terminate();
    for (const reject of this.#waiting) reject(this.#ended);
  }
}

/** A Worker with Python and the study's game in it. */
export class Runtime extends Spawned<Engine> {
  readonly ready: Promise<void>;

  constructor(study: Study, { models = false, protocol = study.protocol } = {}) {
    super("python");
    const needed = models && protocol.players.some((player) => player.model);
    this.ready = this.use((engine) => engine.start(protocol, study.provision, needed));
    this.ready.catch((error) => this.end(error.message));
  }

  async call<Value>(name: string, ...given: unknown[]): Promise<Value> {
    await this.ready;
    return this.use((engine) => engine.call(name, ...given)) as Promise<Value>;
  }

  async callWithNumpy<Value>(name: string, ...given: unknown[]): Promise<Value> {
    await this.ready;
    return this.use((engine) => engine.callWithNumpy(name, ...given)) as Promise<Value>;
  }
}

/** One Python that starts when first needed, and again if it has ended. */
export class Standby {
  #runtime?: Runtime;
  #models?: Spawned<Networks>;
  #reclaiming: Promise<unknown> = Promise.resolve();

  constructor(private readonly study: Study) {}

  async runtime(): Promise<Runtime> {
    await this.#reclaiming;
    if (!this.#runtime || this.#runtime.ended) this.#runtime = new Runtime(this.study);
    return this.#runtime;
  }

  /** A Worker for models, which is the caller's to end. */
  takeModels(): Spawned<Networks> {
    const spare = this.#models;
    this.#models = undefined;
    return spare && !spare.ended ? spare : new Spawned<Networks>("inference");
  }

  /** Starts loading ahead of a click. What fails here is tried again, and reported, then. */
  anticipate(): void {
    if (this.#runtime || savesData() || FROM_DISK) return;
    this.#runtime = new Runtime(this.study);
    this.#runtime.call("live.warm").catch(() => {});
    if (!this.study.protocol.players.some((player) => player.model)) return;
    const models = new Spawned<Networks>("inference");
    models.use((networks) => networks.start()).catch((error) => models.end(error.message));
    this.#models = models;
  }

  /**
   * Python cannot be interrupted, so a Worker that is lost in thought is given up, and the next
   * caller gets a new one. `onGivenUp` must see to it that the old one is ended.
   */
  reclaim(runtime: Runtime | undefined, milliseconds: number, onGivenUp: () => void): void {
    if (!runtime || runtime !== this.#runtime) return;
    const answers = runtime
      .use((engine) => engine.answer())
      .then(
        () => true,
        () => true,
      );
    const waited = new Promise((wake) => setTimeout(wake, milliseconds, false));
    this.#reclaiming = Promise.race([answers, waited]).then((answered) => {
      if (answered || runtime !== this.#runtime) return;
      this.#runtime = undefined;
      onGivenUp();
    });
  }

  end(): void {
    this.#runtime?.end();
    this.#models?.end();
  }
}

export const savesData = (): boolean =>
  Boolean((navigator as { connection?: { saveData?: boolean } }).connection?.saveData);
