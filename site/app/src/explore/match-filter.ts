import type { Protocol } from "../generated/protocol";
import type { MatchRecord } from "../generated/record";

export const FIELDS = ["player", "opponent", "seed", "setup", "ending", "result"] as const;
export type Filter = Record<(typeof FIELDS)[number], string>;

/** A match, seen from the seat of the player that was asked for. */
export interface Found {
  line: number;
  record: MatchRecord;
  seat: number;
}

export function resultOf({ record, seat }: Found): "won" | "drew" | "lost" | "" {
  if (record.result === undefined) return "";
  const score = seat ? 1 - record.result : record.result;
  return score === 1 ? "won" : score === 0 ? "lost" : "drew";
}

export function findMatches(protocol: Protocol, records: MatchRecord[], filter: Filter): Found[] {
  const setups = new Set(
    protocol.setups
      .filter(({ name, tags }) => name === filter.setup || tags.includes(filter.setup))
      .map(({ name }) => name),
  );
  const fits = (found: Found): boolean => {
    const { record, seat } = found;
    return (
      (!filter.player || record.seats[seat] === filter.player) &&
      (!filter.opponent || record.seats.toSpliced(seat, 1).includes(filter.opponent)) &&
      (!filter.setup || setups.has(record.setups?.[seat] ?? "")) &&
      (!filter.result || resultOf(found) === filter.result)
    );
  };
  return records.flatMap((record, line) => {
    if (filter.seed && record.seed !== Number(filter.seed)) return [];
    if (filter.ending && endingOf(record) !== filter.ending) return [];
    return record.seats.map((_, seat) => ({ line, record, seat })).find(fits) ?? [];
  });
}

export function endingOf(record: MatchRecord): MatchRecord["ending"] | "truncated" {
  return record.truncated ? "truncated" : record.ending;
}
