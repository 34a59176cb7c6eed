/** An experiment's protocol and every slot, frozen by browser/experiments.py before any play. */

import { hash } from "../data/files";
import { sidesOf } from "../data/seats";
import type { Protocol } from "../generated/protocol";
import type { MatchRecord } from "../generated/record";

/** As in store/experiment.py. */
export const MAX_SEEDS = 200;

/** A design that lists teams, whose experiments compare two of them and not two players. */
export const teamDesign = ({ design }: Protocol) =>
  "teams" in design ? (design as { teams: string[]; opponents: number }) : undefined;

/** The entrants of each side that has two, each by the player in its first seat. */
export const fieldsOf = (protocol: Protocol): string[][] | undefined =>
  sidesOf(protocol)
    ?.map(({ entrants }) => entrants.map(({ players }) => players[0] as string))
    .filter((names) => names.length > 1);

/** An exported file holds twice MAX_SEEDS matches. */
export function mostSeeds(protocol: Protocol): number {
  const sizes = sidesOf(protocol)?.map(({ entrants }) => entrants.length);
  if (sizes) {
    const lineups = sizes.reduce((product, size) => product * size);
    const fewest = Math.min(...sizes.filter((size) => size > 1));
    const each = sizes[1] ? lineups / fewest : 2 * protocol.game.seats.length;
    return Math.min(MAX_SEEDS, Math.floor(MAX_SEEDS / each));
  }
  const opponents = teamDesign(protocol)?.opponents;
  return opponents ? Math.floor(MAX_SEEDS / (2 * opponents)) : MAX_SEEDS;
}

export interface Slot {
  seed: number;
  seats: string[];
  setups: string[];
  state: "unrun" | "running" | "done" | "failed";
  record?: MatchRecord;
  log?: string;
  trouble?: string;
}

export interface Plan {
  protocol: Protocol;
  /** The players, or the teams, that it compares. */
  contenders: string[];
  slots: Slot[];
  /** Whether an audit of it runs code that the study's author chose. */
  needsTrust: boolean;
  /** For a file that is run again: how it contradicts itself, if it does. */
  edited?: string;
}

/** RFC 8785. */
function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const members = Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1));
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${canonical(member)}`).join(",")}}`;
}

export const digestOf = ({ protocol }: Plan): string =>
  hash(new TextEncoder().encode(canonical(protocol)));
