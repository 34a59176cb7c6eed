/** An experiment's protocol and every slot, frozen by browser/experiments.py before any play. */

import { hash } from "../data/files";
import type { Protocol } from "../generated/protocol";
import type { MatchRecord } from "../generated/record";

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
  slots: Slot[];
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
