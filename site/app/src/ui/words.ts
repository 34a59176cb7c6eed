/** Numbers and results, in the site's words. */

import type { MatchRecord } from "../generated/record";

export const MAX_SEED = 2 ** 32 - 1;

export const number = (value: number, digits = 2): string =>
  value.toLocaleString("en", { maximumFractionDigits: digits }).replace("-", "−");

export const count = (value: number, one: string, many = `${one}s`): string =>
  `${number(value)} ${value === 1 ? one : many}`;

export const score = (points: number[]): string =>
  points.map((value) => number(value)).join(points.some((value) => value < 0) ? " to " : "–");

export const versus = (names: string[]): string => names.join(" against ");

export const wasPlayed = ({ ending }: MatchRecord): boolean =>
  ending !== "failed" && ending !== "unrun";

export function outcome(
  names: string[],
  { points, result, ending }: { points: number[]; result?: number | null; ending: string | null },
): string {
  const how = { cap: " at the step limit", forfeit: " by forfeit" }[ending ?? ""] ?? "";
  if (names.length === 1) return `Final score ${score(points)}${how}.`;
  if (result === 0.5) return `A draw${how}, ${score(points)}.`;
  const [winner, ordered] = result === 1 ? [names[0], points] : [names[1], points.toReversed()];
  return `${winner} won${how}, ${score(ordered)}.`;
}

/** A whole number from a field or a query, if that is what it holds. */
export function whole(text: string | null | undefined, most = MAX_SEED): number | undefined {
  return /^\d+$/.test(text ?? "") && Number(text) <= most ? Number(text) : undefined;
}
