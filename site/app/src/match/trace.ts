/** Reads frames out of a trace, whose tracks hold one value per frame or one for all. */

import type { Drawing, Motion } from "../generated/drawing";
import type { Trace } from "../generated/trace";
import type { World } from "../generated/world";
import { openMotion, type Posed, type RobotReel } from "../robot/opening";
import type { Scene } from "../ui/scene";

export type Reel = Omit<Trace, "protocol" | "match"> & {
  /** Where the recorded actions drift in this browser, the reel is this match of the same players. */
  own?: Trace["record"];
  /** The site's build drew it, and it is no part of the evidence. */
  isIllustration?: boolean;
  /** In place of shapes. */
  video?: NonNullable<Drawing["video"]> & { address: string };
  robot?: RobotReel;
};
/** As matchproof/browser/matches.py gives it. */
export type Replayed = Reel & { world?: World; motion?: Motion };
type Tracks = Trace["scene"];

const valueAt = (track: Tracks[string], frame: number) =>
  Array.isArray(track) ? track[frame] : track;

const valuesAt = (tracks: Tracks, frame: number) =>
  Object.fromEntries(Object.entries(tracks).map(([name, track]) => [name, valueAt(track, frame)]));

export async function reelOf({ world, motion, ...reel }: Replayed): Promise<Reel> {
  return { ...reel, robot: world && motion && (await openMotion(world, motion, reel.frames)) };
}

export function positionAt(
  reel: Reel,
  step: number,
): { scene: Scene; points: number[]; posed?: Posed } {
  const frame = step >= reel.steps ? reel.frames - 1 : Math.floor(step / reel.stride);
  const shapes = reel.shapes.map((shape) => valuesAt(shape, frame));
  const { robot } = reel;
  return {
    posed: robot && { robot, pose: robot.poses[frame] ?? robot.first, step: frame },
    scene: { ...valuesAt(reel.scene, frame), shapes } as unknown as Scene,
    points: reel.points.map((track) => Number(valueAt(track, frame))),
  };
}

/** What was said of the latest step that anything was said of. */
export function latestWords(reel: Reel, step: number): string {
  const last = reel.events.findLast((event) => event.step <= step);
  const said = reel.events.filter((event) => event.step === last?.step);
  return said.map((event) => event.text).join(" ");
}
