import type { Protocol } from "../generated/protocol";
import type { MatchRecord } from "../generated/record";

export const FIELDS = [
  "group",
  "player",
  "opponent",
  "field",
  "seat",
  "seed",
  "setup",
  "ending",
  "result",
] as const;
export type Filter = Record<(typeof FIELDS)[number], string>;

/** By name, each result that counts toward a score, as `Counted` in pages/kind.py. */
export type Groups = Map<string, [number, number, (number | null)?, (number | null)?][]>;

/** A match, seen from the seat of the player that was asked for. */
export interface Found {
  line: number;
  record: MatchRecord;
  seat: number;
  /** What the match counts for, where its record alone does not say. */
  points?: number | null;
  share?: number | null;
}

export function resultOf({ record, seat }: Found): "won" | "drew" | "lost" | "" {
  if (record.result === undefined) return "";
  const score = seat ? 1 - record.result : record.result;
  return score === 1 ? "won" : score === 0 ? "lost" : "drew";
}

export const othersOf = ({ record, seat }: Found): string[] =>
  record.seats.filter((_, at) => at !== seat);

export const baselinesOf = (protocol: Protocol): string[] =>
  ((protocol.design as { baselines?: (string | { players: string[] })[] }).baselines ?? []).flatMap(
    (one) => (typeof one === "string" ? one : one.players),
  );

export function findMatches(
  protocol: Protocol,
  records: MatchRecord[],
  groups: Groups,
  filter: Filter,
): Found[] {
  const setups = new Set(
    protocol.setups
      .filter(({ name, tags }) => name === filter.setup || tags.includes(filter.setup))
      .map(({ name }) => name),
  );
  const [opponents, baselines] = [filter.opponent.split("\n"), baselinesOf(protocol)];
  const inField = (name: string) => baselines.includes(name) === (filter.field === "baselines");
  const fits = (found: Found): boolean => {
    const { record, seat } = found;
    return (
      (!filter.player || record.seats[seat] === filter.player) &&
      (!filter.opponent || othersOf(found).some((name) => opponents.includes(name))) &&
      (!filter.field || othersOf(found).some(inField)) &&
      (!filter.seat || seat === Number(filter.seat)) &&
      (!filter.seed || record.seed === Number(filter.seed)) &&
      (!filter.ending || endingOf(record) === filter.ending) &&
      (!filter.setup || setups.has(record.setups?.[seat] ?? "")) &&
      (!filter.result || resultOf(found) === filter.result)
    );
  };
  if (filter.group) {
    return (groups.get(filter.group) ?? [])
      .flatMap(([line, seat, points, share]) =>
        records[line] ? { line, record: records[line], seat, points, share } : [],
      )
      .filter(fits);
  }
  const found: Found[] = [];
  records.forEach((record, line) => {
    const seat = record.seats.findIndex((_, at) => fits({ line, record, seat: at }));
    if (seat >= 0) found.push({ line, record, seat });
  });
  return found;
}

export function endingOf(record: MatchRecord): MatchRecord["ending"] | "truncated" {
  return record.truncated ? "truncated" : record.ending;
}
