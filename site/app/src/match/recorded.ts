/** Finds a recorded match: in its trace, in a drawing, or by replaying its actions. */

import { toBase64 } from "../data/binary";
import { FROM_DISK, type OnProgress } from "../data/files";
import type { Study } from "../data/study";
import type { Catalog } from "../generated/catalog";
import type { MatchRecord } from "../generated/record";
import type { Trace } from "../generated/trace";
import type { Standby } from "../runtime/workers";
import { isRead } from "../ui/reader";
import { number, wasPlayed } from "../ui/words";
import { isDrawn, readDrawing, withVideoLoaded } from "./drawings";
import { type Reel, type Replayed, reelOf } from "./trace";

/** The match is sound, or may be, but there is nothing to show of it here. */
export class Unavailable extends Error {}

/** The site has no drawing of the match, and the game cannot run here. */
export class Undrawn extends Unavailable {
  constructor(
    readonly match: number,
    readonly record: MatchRecord,
  ) {
    super(`Match ${match} was not drawn for this site.`);
  }
}

const same = (first: unknown, second: unknown) => JSON.stringify(first) === JSON.stringify(second);

/** The players have changed seats. On a bench their setups go with them; if dealt, they stay. */
function isOtherSeating(record: MatchRecord, other: MatchRecord, carried: boolean): boolean {
  if (record.seed !== other.seed || !same(record.seats.toReversed(), other.seats)) return false;
  if (same(record.seats, other.seats) && same(record.setups, other.setups)) return false;
  return same(carried ? record.setups?.toReversed() : record.setups, other.setups);
}

export class Recorded {
  constructor(
    private readonly study: Study,
    readonly catalog: Catalog,
    private readonly standby: Standby,
  ) {}

  entry(match: number) {
    return this.catalog.matches.find((entry) => entry.match === match);
  }

  async record(match: number): Promise<MatchRecord> {
    const record = this.entry(match)?.record ?? (await this.study.records())[match];
    if (!record) throw new Unavailable(`This study has no match ${number(match)}.`);
    return record;
  }

  /** The match of the same seed with the seats swapped. Most schedules keep the two together. */
  async partner(match: number): Promise<number | undefined> {
    const [record, next] = [await this.record(match), match ^ 1];
    const neighbour = await this.record(next).catch(() => undefined);
    if (neighbour && isOtherSeating(record, neighbour, true)) return next;
    const records = await this.study.records();
    const places = [true, false].map((carried) =>
      records.findIndex((other) => isOtherSeating(record, other, carried)),
    );
    return places.find((at) => at >= 0);
  }

  /** In a game of one seat, each other player's match on the same seed, the best first. */
  async rivals(match: number): Promise<Map<string, number>> {
    const [{ seed, seats, setups }, records] = [
      await this.record(match),
      await this.study.records(),
    ];
    const alike = [...records.entries()].filter(
      ([, other]) =>
        other.seed === seed &&
        same(other.setups, setups) &&
        !same(other.seats, seats) &&
        wasPlayed(other),
    );
    alike.sort(([, one], [, other]) => Number(other.points[0]) - Number(one.points[0]));
    return new Map(alike.map(([line, other]) => [String(other.seats[0]), line]));
  }

  /** The evidence's own drawing where it has one; else the build's; else the game's, played here. */
  async reel(match: number, onProgress: OnProgress): Promise<Reel> {
    const record = await this.record(match);
    const shown = await this.shown(match);
    return shown
      ? withVideoLoaded(shown, onProgress)
      : { ...(await this.#replay(match, record)), record };
  }

  /** Until somebody is reading, a light copy of a robot's first match stands in for it. */
  async sketch(match: number): Promise<Reel | undefined> {
    const [first] = this.catalog.matches;
    if (isRead || FROM_DISK || !this.study.provision.robot || match !== first?.match)
      return undefined;
    // The whole match has the words for whatever is wrong.
    return readDrawing(this.study, "sketch", first.record).catch(() => undefined);
  }

  /** The match, if it can be shown without running the game. */
  async shown(match: number): Promise<Reel | undefined> {
    const [entry, record] = [this.entry(match), await this.record(match)];
    const trace = entry && (await this.study.json<Trace>(entry.trace, "trace"));
    if (trace && (trace.protocol !== this.study.digest || !same(trace.record, record))) {
      throw new Error(`${this.study.folder}/${entry.trace} is the trace of another match.`);
    }
    const first = trace?.shapes[0];
    // Before format 3 a trace could hold a few small pictures, which a video improves on.
    if (first && first.kind !== "image") return trace;
    if (isDrawn(this.study, match)) return readDrawing(this.study, match, record);
    return first && trace;
  }

  async #replay(match: number, record: MatchRecord): Promise<Reel> {
    const { provision, protocol } = this.study;
    if (!wasPlayed(record)) throw new Unavailable(`This match is recorded as ${record.ending}.`);
    if (provision.objection) throw new Undrawn(match, record);
    const runtime = await this.standby.runtime();
    const [each, all] = [protocol.logs_per_file, (await this.study.records()).length];
    const [file, place] = [Math.floor(match / each), match % each];
    const logs = await this.study.bytes(`actions/${String(file).padStart(5, "0")}.bin`);
    const held = Math.min(each, all - file * each);
    const barred = Object.keys(provision.barred);
    const given = [record, toBase64(logs), held, place, barred];
    return reelOf(await runtime.call<Replayed>("matches.replay_from_file", ...given));
  }
}
