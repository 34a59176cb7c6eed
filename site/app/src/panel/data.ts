/** A panel's positions with their pictures and rankings, checked against their hashes. */

import { decode, requireFile } from "../data/files";
import { parseChecked, validator } from "../data/schemas";
import type { Study } from "../data/study";
import type { PanelDesign } from "../generated/panel.design";
import type { PanelPosition } from "../generated/panel.position";
import type { PanelRankings } from "../generated/panel.rankings";
import type { PanelScenes } from "../generated/panel.scenes";
import type { Scene } from "../ui/scene";

export interface Position extends PanelPosition {
  scene: Scene;
  rankings: PanelRankings;
}

export const designOf = (study: Study) => study.protocol.design as unknown as PanelDesign;

/** `folder` is that of the study which lent its panel, if one did. */
async function read<Value>(study: Study, name: string, schema: string, folder?: string) {
  const path = `${folder ?? study.folder}/${name}`;
  const digest = folder ? study.protocol.sources?.[path] : study.hashes.get(name);
  if (!digest) throw new Error(`${path} is not listed in SHA256SUMS.`);
  const [data, validate] = await Promise.all([requireFile(path, digest), validator(schema)]);
  const text = decode(data).trimEnd();
  const lines = name.endsWith(".jsonl") ? text.split("\n") : [text];
  return lines.map((line) => parseChecked<Value>(line, validate, path));
}

export async function readPositions(study: Study): Promise<Position[]> {
  const { lent_by, rankers } = designOf(study);
  const [positions, [drawn], rankings] = await Promise.all([
    read<PanelPosition>(study, "positions.jsonl", "panel.position", lent_by),
    read<PanelScenes>(study, "scenes.json", "panel.scenes", lent_by),
    rankers.length ? read<PanelRankings>(study, "rankings.jsonl", "panel.rankings") : [],
  ]);
  return positions.map((position, at) => {
    const scene = drawn?.scenes[at];
    if (!scene) throw new Error(`scenes.json has no picture of position ${at + 1}.`);
    const shapes = scene.shapes.flatMap((index) => drawn.shapes[index] ?? []);
    return { ...position, scene: { ...scene, shapes }, rankings: rankings[at] ?? {} };
  });
}
