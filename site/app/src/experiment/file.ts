/** The exported experiment of store/experiment.py. */

import { toBase64 } from "../data/binary";
import { requireFile } from "../data/files";
import { outsideFiles } from "../data/outside";
import { parseChecked, validator } from "../data/schemas";
import type { Experiment } from "../generated/experiment";
import type { MatchRecord } from "../generated/record";
import type { Run } from "./run";

const MAX_FILE_BYTES = 32 * 2 ** 20;
const MAX_CARRIED_BYTES = 16 * 2 ** 20;

export async function exportRun({ plan, study, verdicts }: Run): Promise<Blob> {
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
    mujoco: study.provision.mujoco ?? undefined,
  };
  return new Blob([`${JSON.stringify(experiment)}\n`], { type: "application/json" });
}

/** Without its logs, models and code, since a re-run uses only the site's. */
export async function readExperiment(file: File): Promise<Experiment> {
  if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is over the limit of 32 MB.`);
  const validate = await validator("experiment");
  const experiment = parseChecked<Experiment>(await file.text(), validate, file.name);
  return { ...experiment, logs: [], files: {} };
}
