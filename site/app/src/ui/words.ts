/** Numbers and results, in the site's words. */

import { isDuel } from "../data/seats";
import type { GameEntry } from "../generated/protocol";
import type { MatchRecord } from "../generated/record";

export const MAX_SEED = 2 ** 32 - 1;
export const OPENING = "The opening is drawn at random.";

const LIST = new Intl.ListFormat("en-GB");

export const number = (value: number, digits = 2): string =>
  (value + 0).toLocaleString("en", { maximumFractionDigits: digits }).replace("-", "−");

export const count = (value: number, one: string, many = `${one}s`): string =>
  `${number(value)} ${value === 1 ? one : many}`;

export const score = (points: number[]): string =>
  points
    .map((value) => number(value))
    .join(points.length > 2 ? ", " : points.some((value) => value < 0) ? " to " : "–");

export const versus = (names: string[]): string =>
  names.length > 2 ? [...new Set(names)].join(", ") : names.join(" against ");

/** Each player, with its setup if it has one. */
export const cast = ({ seats, setups }: { seats: string[]; setups?: string[] }): string[] =>
  seats.map((name, seat) => (setups?.[seat] ? `${name} with ${setups[seat]}` : name));

export const wasPlayed = ({ ending }: MatchRecord): boolean =>
  ending !== "failed" && ending !== "unrun";

interface Ended {
  points: number[];
  result?: number | null;
  ending: string | null;
  setups?: string[];
  forfeits?: (string | null)[];
}

export function outcome(game: GameEntry, names: string[], ended: Ended): string {
  const { points, result, ending, setups, forfeits } = ended;
  const how = { cap: " at the step limit", forfeit: " by forfeit" }[ending ?? ""] ?? "";
  if (names.length === 1) return `Final score ${score(points)}${how}.`;
  const called = names.map((name, seat) => {
    const shared = names.indexOf(name) !== names.lastIndexOf(name);
    const mark = new Set(setups).size === names.length ? setups : game.seats;
    return shared ? `${name} (${mark?.[seat]})` : name;
  });
  if (isDuel(game)) {
    if (result === 0.5) return `A draw${how}, ${score(points)}.`;
    const [winner, ordered] = result === 1 ? [called[0], points] : [called[1], points.toReversed()];
    return `${winner} won${how}, ${score(ordered)}.`;
  }
  const quitters = called.filter((_, seat) => forfeits?.[seat]);
  if (quitters.length) return `${LIST.format(quitters)} forfeited.`;
  const most = Math.max(...points);
  if (points.every((value) => value === most))
    return `It ended level${how}, with ${number(most)} for every seat.`;
  const next = Math.max(...points.filter((value) => value < most));
  // A player that won in all of its seats is named once.
  const winners = names.flatMap((name, seat) => {
    if (points[seat] !== most) return [];
    return names.every((one, at) => one !== name || points[at] === most)
      ? name
      : (called[seat] ?? name);
  });
  return `${LIST.format(new Set(winners))} won${how}, ${score([most, next])}.`;
}

/** A whole number from a field or a query, if that is what it holds. */
export function whole(text: string | null | undefined, most = MAX_SEED): number | undefined {
  return /^\d+$/.test(text ?? "") && Number(text) <= most ? Number(text) : undefined;
}
