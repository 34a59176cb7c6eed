/** Matches that the site's build drew. They are illustrations: no hash of the evidence covers them. */

import {
  decode,
  FROM_DISK,
  fetchWhole,
  type OnProgress,
  requireFile,
  siteUrl,
} from "../data/files";
import { parseChecked, validator } from "../data/schemas";
import type { Study } from "../data/study";
import type { Drawing } from "../generated/drawing";
import type { MatchRecord } from "../generated/record";
import type { World } from "../generated/world";
import { openMotion } from "../robot/opening";
import { positionAt, type Reel } from "./trace";

const folderOf = (study: Study) => `matchproof/drawings/${study.folder.split("/").at(-1)}`;

export const isDrawn = ({ provision }: Study, match: number): boolean =>
  provision.drawn.some(([start, end]) => start <= match && match < end);

export function canBeWatched(study: Study, match: number): boolean {
  const { format, game } = study.protocol;
  // From format 3, only the traces of a rules file, which decides by points, hold drawings.
  const traced =
    (format < 3 || game.outcome === "points") && study.hashes.has(`traces/${match}.json`);
  return !study.provision.objection || traced || isDrawn(study, match);
}

/** Its video, if it has one, is given by its address on the site. */
export async function readDrawing(
  study: Study,
  name: number | "sketch",
  record: MatchRecord,
): Promise<Reel> {
  const path = `${folderOf(study)}/${name}.json`;
  const [data, validate] = await Promise.all([requireFile(path), validator("drawing")]);
  const { video, world, motion, ...drawing } = parseChecked<Drawing>(decode(data), validate, path);
  const reel: Reel = { ...drawing, record, isIllustration: true };
  const { points } = positionAt(reel, reel.steps);
  // A drawing keeps two decimals.
  const ends = record.points.every(
    (own, seat) => Math.abs(own - (points[seat] ?? Number.NaN)) <= 0.006 + 1e-8 * Math.abs(own),
  );
  if (drawing.actions !== record.actions || drawing.steps !== record.steps || !ends) {
    throw new Error(`${path} is the drawing of another match.`);
  }
  if (world && motion) {
    const robot = await openMotion(await readWorld(study, world), motion, reel.frames);
    return { ...reel, robot: { ...robot, isSketch: name === "sketch" } };
  }
  if (!video) return reel;
  const file = `${folderOf(study)}/${video.file}`;
  return { ...reel, video: { ...video, file, address: siteUrl(file).href } };
}

const worlds = new Map<string, Promise<World>>();

/** A study's matches share their world, which may hold megabytes of meshes. */
function readWorld(study: Study, digest: string): Promise<World> {
  const path = `${folderOf(study)}/${digest.slice(0, 24)}.world.json`;
  const read = async () => {
    const [data, validate] = await Promise.all([requireFile(path, digest), validator("world")]);
    return parseChecked<World>(decode(data), validate, path);
  };
  const world = worlds.get(digest) ?? read();
  worlds.set(digest, world);
  world.catch(() => worlds.delete(digest));
  return world;
}

/** With the whole video in memory, since a browser cannot seek in one that a plain host serves. */
export async function withVideoLoaded(reel: Reel, onProgress: OnProgress): Promise<Reel> {
  if (!reel.video || FROM_DISK) return reel;
  const data = await fetchWhole(reel.video.file, reel.video.sha256, onProgress);
  const address = URL.createObjectURL(new Blob([data], { type: "video/mp4" }));
  return { ...reel, video: { ...reel.video, address } };
}

export function release(reels: Reel[]): void {
  for (const { video } of reels) if (video) URL.revokeObjectURL(video.address);
}
