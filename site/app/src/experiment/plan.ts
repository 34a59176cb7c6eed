/** Freezes an experiment: its protocol, and every slot, before anything is played. */

import { hash } from "../data/files";
import type { Study } from "../data/study";
import type { PlayerEntry, Protocol } from "../generated/protocol";
import type { MatchRecord } from "../generated/record";
import { versus } from "../ui/words";

/** As in store/experiment.py. */
export const MAX_SEEDS = 200;

export interface Slot {
  seed: number;
  seats: string[];
  state: "unrun" | "running" | "done" | "failed";
  record?: MatchRecord;
  log?: string;
  trouble?: string;
}

export interface Plan {
  protocol: Protocol;
  digest: string;
  slots: Slot[];
}

/** RFC 8785. */
export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  members.sort(([one], [other]) => (one < other ? -1 : 1));
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${canonical(member)}`).join(",")}}`;
}

/** Seeds that the study did not use, from the browser's own randomness. */
export function freshSeeds({ protocol }: Study, count: number): number[] {
  const [taken, seeds] = [new Set(protocol.seeds), new Set<number>()];
  while (seeds.size < count) {
    const [seed = 0] = crypto.getRandomValues(new Uint32Array(1));
    if (!taken.has(seed)) seeds.add(seed);
  }
  return [...seeds];
}

export function freeze(study: Study, names: string[], seeds: number[]): Plan {
  const { format, game, canary, setups, logs_per_file, players } = study.protocol;
  const entries = names.map((name) => players.find((entry) => entry.name === name));
  const stranger = names.find((_, at) => !entries[at]);
  if (stranger) throw new Error(`This study has no player called ${stranger}.`);
  if (new Set(names).size < Math.max(names.length, game.seats.length)) {
    throw new Error("Pick two different players.");
  }
  const paired = game.seats.length === 2;
  const protocol: Protocol = {
    format,
    title: [...versus(names)].slice(0, 200).join(""),
    kind: paired ? "arena" : "solo",
    origin: "experiment",
    game,
    canary,
    players: entries as PlayerEntry[],
    seeds,
    setups,
    design: paired ? { ranked: names, baselines: [], anchor: null } : { baselines: [] },
    analysis_version: 1,
    logs_per_file,
    uses: { [study.folder]: study.digest },
  };
  const seatings = paired
    ? seeds.flatMap((seed) => [names, names.toReversed()].map((seats) => ({ seed, seats })))
    : names.flatMap((name) => seeds.map((seed) => ({ seed, seats: [name] })));
  return {
    protocol,
    digest: hash(new TextEncoder().encode(canonical(protocol))),
    slots: seatings.map((seating) => ({ ...seating, state: "unrun" })),
  };
}
