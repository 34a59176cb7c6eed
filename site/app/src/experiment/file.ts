/** The exported experiment of store/experiment.py. */

import { toBase64 } from "../data/binary";
import { requireFile } from "../data/files";
import { outsideFiles } from "../data/outside";
import { parseChecked, validator } from "../data/schemas";
import type { Study } from "../data/study";
import type { Experiment } from "../generated/experiment";
import type { MatchRecord } from "../generated/record";
import { canonical, freeze, MAX_SEEDS, type Plan } from "./plan";
import type { Run } from "./run";

const MAX_FILE_BYTES = 32 * 2 ** 20;
const MAX_CARRIED_BYTES = 16 * 2 ** 20;

export async function exportRun({ plan, verdicts }: Run): Promise<Blob> {
  const files: Record<string, string> = {};
  let room = MAX_CARRIED_BYTES;
  for (const [path, digest] of outsideFiles(plan.protocol)) {
    const data = await requireFile(path, digest);
    if (data.length > room) continue;
    room -= data.length;
    files[path] = toBase64(data);
  }
  const experiment: Experiment = {
    format: plan.protocol.format,
    protocol: plan.protocol,
    verdict: verdicts?.yours ?? null,
    matches: plan.slots.map(({ record }) => record as MatchRecord),
    logs: plan.slots.map(({ log }) => log ?? ""),
    files,
  };
  return new Blob([`${JSON.stringify(experiment)}\n`], { type: "application/json" });
}

/** Only the names and seeds are taken from the file. All else must be this study's own. */
export async function importPlan(study: Study, file: File): Promise<[Plan, MatchRecord[]]> {
  if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is over the limit of 32 MB.`);
  const validate = await validator("experiment");
  const { protocol, matches } = parseChecked<Experiment>(await file.text(), validate, file.name);
  if (!Object.values(protocol.uses ?? {}).includes(study.digest)) {
    throw new Error(`${file.name} tests another study. Open it on that study's page.`);
  }
  const seeds = [...new Set(protocol.seeds)].slice(0, MAX_SEEDS);
  const names = protocol.players.slice(0, 2).map(({ name }) => name);
  const plan = freeze(study, names, seeds);
  if (!plan.slots.length || canonical(plan.protocol) !== canonical(protocol)) {
    throw new Error(`The protocol in ${file.name} is not one that this study's page froze.`);
  }
  return [plan, matches];
}
