/** What a list of matches comes to, so that a reader finds the number that led here. */

import { playedElsewhere } from "../data/study";
import type { Protocol } from "../generated/protocol";
import type { MatchRecord } from "../generated/record";
import { type Found, othersOf, resultOf } from "./match-filter";

/** By `Derivation` in pages/links.py. */
const DERIVATIONS = new Map([
  [
    "elo",
    "Elo is fitted to all of the study's matches at once, so neither a rating nor a gain in Elo is a total of this list.",
  ],
  [
    "cases",
    "A check's cases are the decisions or matches, among these, to which it applied. A replay finds them, so they are no total of this list.",
  ],
  ["statistic", "That number is worked out from these matches, but is none of their totals."],
]);
const IMPORTED =
  "A score weighs each block and each opponent the same, however many games it has, so it can differ from these totals.";
const FORFEITED = "These are the points as played. A ranking by points penalises a forfeit.";

const DIGITS = new Intl.NumberFormat("en-US", {
  maximumFractionDigits: 3,
  signDisplay: "negative",
});

export const amount = (value: number): string => DIGITS.format(value).replace("-", "−");

/** In hundredths. One that would round either way keeps its next digit. */
function hundredths(share: number): string {
  const halfway = Math.abs((Math.abs(share * 1000) % 1) - 0.5) < 1e-6;
  return (share * 100).toFixed(halfway ? 2 : 1).replace("-", "−");
}

const mean = (values: number[]) => values.reduce((sum, one) => sum + one, 0) / values.length;
const pointsOf = ({ record, seat, points }: Found) => points ?? record.points[seat] ?? 0;
const scoreOf = (found: Found) =>
  found.share ?? { won: 1, drew: 0.5, lost: 0, "": 0 }[resultOf(found)];

function overOpponents(found: Found[], measure: (one: Found) => number): number {
  const met = new Map<string, number[]>();
  for (const one of found) {
    const key = othersOf(one).join("\n");
    met
      .set(key, met.get(key) ?? [])
      .get(key)
      ?.push(measure(one));
  }
  return mean([...met.values()].map(mean));
}

export class Totals {
  /** Those with a failed or unrun match, which count toward nothing. */
  readonly #broken: Set<number>;

  constructor(
    private readonly protocol: Protocol,
    records: MatchRecord[],
  ) {
    const unplayed = records.filter(({ ending }) => ending === "failed" || ending === "unrun");
    this.#broken = new Set(unplayed.map(({ seed }) => seed));
  }

  counted(found: Found[]): Found[] {
    return found.filter(({ record }) => !this.#broken.has(record.seed));
  }

  /** Sentences about one player's or group's results, and how they compare with another's. */
  of(listed: Found[], less?: [string, Found[]]): string[] {
    const found = this.counted(listed);
    if (!found.length) return [];
    const said = [this.#measures(found)];
    if (found.length < listed.length) {
      said.push(`${amount(listed.length - found.length)} are left out, since their seeds failed.`);
    }
    const theirs = this.counted(less?.[1] ?? []);
    if (less && theirs.length) {
      const gap = (measure: (one: Found) => number) =>
        mean(found.map(measure)) - mean(theirs.map(measure));
      const score = this.#paired ? `${hundredths(gap(scoreOf))} points of score, and ` : "";
      said.push(`For ${less[0]}: ${this.#measures(theirs)}`);
      said.push(`The difference is ${score}${amount(gap(pointsOf))} in mean points.`);
    }
    return said;
  }

  /** Why the number that led here may not be among the totals. */
  caveats(found: Found[], derivation: string): string[] {
    const { design } = this.protocol;
    const byPoints = [derivation, (design as { rank_by?: string }).rank_by].includes("points");
    return [
      DERIVATIONS.get(derivation),
      playedElsewhere(this.protocol) && IMPORTED,
      byPoints &&
        found.some(({ record, points }) => record.forfeits && points == null) &&
        FORFEITED,
    ].filter((one) => typeof one === "string");
  }

  get #paired(): boolean {
    return this.protocol.game.seats.length === 2;
  }

  #measures(found: Found[]): string {
    const points = found.map(pointsOf).sort((first, second) => first - second);
    const { share, points: counted } = found[0] as Found;
    if (counted != null) {
      const beaten = "the share of rivals that it finished ahead of, a tie counting half";
      const score =
        share == null ? "" : ` Score ${hundredths(mean(found.map(scoreOf)))}%: ${beaten}.`;
      return `Mean points ${amount(mean(points))}.${score}`;
    }
    if (this.#paired) {
      const [all, each] = [mean(found.map(scoreOf)), overOpponents(found, scoreOf)].map(hundredths);
      const even = all === each ? "" : ` (${each}% if each opponent weighs the same)`;
      return `Score ${all}%${even}; mean points ${amount(mean(points))}.`;
    }
    const at = (place: number) => points.at(place) ?? 0;
    const median = (at(Math.floor((points.length - 1) / 2)) + at(points.length >> 1)) / 2;
    const steps = mean(found.map(({ record }) => record.steps));
    return (
      `Mean points ${amount(mean(points))}; median ${amount(median)}; ` +
      `from ${amount(at(0))} to ${amount(at(-1))}; ${amount(steps)} steps a game.`
    );
  }
}
