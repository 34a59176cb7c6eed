/** A study's files, each checked against SHA256SUMS and its schema before anything uses it. */

import type { Protocol } from "../generated/protocol";
import type { MatchRecord } from "../generated/record";
import { type Bytes, decode, FROM_DISK, NEEDS_SERVER, requireFile } from "./files";
import { parseChecked, parseJson, validator } from "./schemas";

/** How to play, as games/guide.py has it. */
export interface Guide {
  goal: string;
  rules: string[];
  /** For each seat, its choices in words, where the protocol only numbers them. */
  actions: string[][];
}

/** What publish/runtime.py says of a study. Files go by path, with their hashes. */
export interface Provision {
  sums: string;
  /** An excerpt of SHA256SUMS: the study's own files but for its action logs. */
  hashes: Record<string, string>;
  /** Why the game cannot run in a browser, if it cannot. */
  objection: string | null;
  numpy: boolean;
  /** The release of MuJoCo that the site carries, if the game needs it. */
  mujoco: string | null;
  archives: Record<string, string>;
  quantiles: string;
  /** Players that take too long over a move without a compiler. */
  slow: string[];
  /** Whether swapping two models is a forgery that would show. */
  swappable: boolean;
  /** Why a player cannot run in a browser though its game can, by its name. */
  barred: Record<string, string>;
  /** The matches that the site has drawings of, as ranges: a start, and one past the end. */
  drawn: [number, number][];
  /** Whether those are a robot's poses. */
  robot: boolean;
  /** The command that makes a video of a match, with MATCH for its number. */
  video: string;
  guide: Guide;
  /** Where the site has the rules in full, if it has. */
  rulebook: string | null;
}

/** Whether the results came with no moves, models or code. As in store/formats.py. */
export const playedElsewhere = ({ origin }: Protocol): boolean => origin === "imported";

export const isBarred = ({ barred }: Provision, name: unknown): boolean =>
  typeof name === "string" && Object.hasOwn(barred, name);

export function requireRunnable(provision: Provision, names: unknown[]): void {
  for (const name of names)
    if (isBarred(provision, name)) throw new Error(provision.barred[String(name)]);
}

export class Study {
  protocol!: Protocol;
  /** Of the study's own files but for its action logs, by path from its folder. */
  readonly hashes: Map<string, string>;
  #records?: Promise<MatchRecord[]>;
  #allHashes?: Map<string, string>;

  constructor(
    readonly folder: string,
    readonly provision: Provision,
  ) {
    this.hashes = new Map(Object.entries(provision.hashes));
  }

  get digest(): string {
    return this.hashes.get("protocol.json") ?? "";
  }

  async bytes(name: string): Promise<Bytes> {
    const digest = this.hashes.get(name) ?? (await this.#readSums()).get(name);
    if (!digest) throw new Error(`${this.folder}/${name} is not listed in SHA256SUMS.`);
    return requireFile(`${this.folder}/${name}`, digest);
  }

  async #readSums(): Promise<Map<string, string>> {
    if (this.#allHashes) return this.#allHashes;
    const text = decode(await requireFile(`${this.folder}/SHA256SUMS`, this.provision.sums));
    const listed = text.split("\n").map((line) => [line.slice(66), line.slice(0, 64)] as const);
    // The folder may have been renamed since it was sealed.
    const sealed = listed.find(([path]) => path.endsWith("/protocol.json"))?.[0] ?? "";
    const prefix = sealed.replace(/protocol\.json$/, "");
    const own = listed.filter(([path]) => path.startsWith(prefix));
    this.#allHashes = new Map(own.map(([path, digest]) => [path.slice(prefix.length), digest]));
    return this.#allHashes;
  }

  async json<Value>(name: string, schema: string): Promise<Value> {
    const [data, validate] = await Promise.all([this.bytes(name), validator(schema)]);
    return parseChecked(decode(data), validate, `${this.folder}/${name}`);
  }

  records(): Promise<MatchRecord[]> {
    this.#records ??= this.#readRecords().catch((error) => {
      this.#records = undefined;
      throw error;
    });
    return this.#records;
  }

  async #readRecords(): Promise<MatchRecord[]> {
    const [data, validate] = await Promise.all([this.bytes("matches.jsonl"), validator("record")]);
    const lines = decode(data).trimEnd().split("\n");
    const file = `${this.folder}/matches.jsonl`;
    return lines.map((line, at) => parseChecked(line, validate, `${file} line ${at + 1}`));
  }
}

const opened = new Map<string, Promise<Study>>();

/** `folder` is the study's path from the site's root. */
export function openStudy(folder: string): Promise<Study> {
  const study = opened.get(folder) ?? load(folder.replace(/\/$/, ""));
  opened.set(folder, study);
  study.catch(() => opened.delete(folder));
  return study;
}

async function load(folder: string): Promise<Study> {
  const file = `matchproof/${folder}.json`;
  const provision = parseJson(decode(await requireFile(file)), file) as Provision;
  if (FROM_DISK) provision.objection ??= NEEDS_SERVER;
  const study = new Study(folder, provision);
  study.protocol = await study.json("protocol.json", "protocol");
  return study;
}
