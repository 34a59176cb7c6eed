/** Reads what games/world.py stores: a robot's world, and its poses. */

import { inflate } from "../data/binary";
import type { Bytes } from "../data/files";
import type { Motion } from "../generated/drawing";
import type { Geom, World } from "../generated/world";

export type { World };
export type Vector = [x: number, y: number, z: number];
/** For each body, its position and then its quaternion (w, x, y, z). */
export type Pose = ArrayLike<number>;

export const PLACE = 7;
const QUATERNION_GRAINS = 1024;
/** In radii of the robot: how far above its focus the camera sees, with a margin. */
const SEEN_ABOVE = 1.2;

export async function unpack(packed: string): Promise<Bytes> {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  return inflate(bytes);
}

export async function readPoses(world: World, motion: Motion, frames: number): Promise<Pose[]> {
  const [bytes, width] = [await unpack(motion.changes), PLACE * world.bodies.length];
  const count = width * frames;
  if (bytes.length !== 4 * count) throw new Error("The poses do not fit the robot's bodies.");
  const poses = Array.from({ length: frames }, () => new Float32Array(width));
  for (let number = 0, at = 0; number < width; number++) {
    const grain = number % PLACE < 3 ? motion.grain : 1 / QUATERNION_GRAINS;
    let value = 0;
    for (const pose of poses) {
      let stored = 0;
      for (let byte = 0; byte < 4; byte++) stored |= Number(bytes[byte * count + at]) << (8 * byte);
      value += (stored >>> 1) ^ -(stored & 1);
      pose[number] = value * grain;
      at++;
    }
  }
  return poses;
}

/** The pose a `share` of the way from one to another. Its quaternions are not normalised. */
export function between(from: Pose, to: Pose, share: number): Pose {
  const mixed = Float32Array.from(to);
  for (let start = 0; start < to.length; start += PLACE) {
    // A quaternion and its negative are one turn. The nearer of them gives the short way round.
    let alike = 0;
    for (let at = start + 3; at < start + PLACE; at++) alike += Number(from[at]) * Number(to[at]);
    for (let at = start; at < start + PLACE; at++) {
      const sign = at >= start + 3 && alike < 0 ? -1 : 1;
      mixed[at] = sign * Number(from[at]) * (1 - share) + Number(to[at]) * share;
    }
  }
  return mixed;
}

export const positionOf = (pose: Pose, body: number): Vector =>
  [0, 1, 2].map((axis) => Number(pose[PLACE * body + axis])) as Vector;

/** A point of a body's own frame, in the world's. */
function placed(pose: Pose, body: number, [x, y, z]: Vector): Vector {
  const turn = [3, 4, 5, 6].map((at) => Number(pose[PLACE * body + at]));
  const [w = 1, i = 0, j = 0, k = 0] = turn.map((part) => part / (Math.hypot(...turn) || 1));
  const [a, b, c] = [2 * (j * z - k * y), 2 * (k * x - i * z), 2 * (i * y - j * x)];
  const [left, front, up] = positionOf(pose, body);
  return [
    left + x + w * a + j * c - k * b,
    front + y + w * b + k * a - i * c,
    up + z + w * c + i * b - j * a,
  ];
}

export const isFlat = ({ kind }: Geom): boolean => kind === "floor" || kind === "plane";

/** The rod with round ends that is most like a solid. */
export function rodOf(geom: Geom, pose: Pose): { ends: Vector[]; radius: number } {
  const [length = 0, radius = 0] = geom.size.toSorted((one, other) => other - one);
  const ends = [-1, 1].map((side) => {
    const end: Vector = [0, 0, 0];
    end[geom.size.lastIndexOf(length)] = side * (length - radius);
    return placed(pose, geom.body, placed(geom.place, 0, end));
  });
  return { ends, radius };
}

/** How to look at a robot so that all of it shows. */
export interface Framing {
  /** Of a ball around the robot. */
  radius: number;
  /** How far the camera starts above the horizon, and round from the robot's side, in radians. */
  elevation: number;
  azimuth: number;
  /** The height of the floor, if there is one. */
  floor?: number;
  /** Where the camera looks. */
  focus(pose: Pose): Vector;
}

export function framingOf(world: World, first: Pose): Framing {
  const { follows, bodies, geoms } = world;
  const own = ({ body }: Geom) => bodies[body]?.mass === bodies[follows]?.mass;
  // What can be seen through is mostly a marker, which may be far larger than the robot.
  const opaque = geoms.filter((geom) => !isFlat(geom) && Number(geom.color[3]) >= 0.5);
  const solids = follows ? opaque.filter((geom) => geom.body && own(geom)) : opaque;
  const rods = solids.map((geom) => rodOf(geom, first));
  const reach = (axis: number, side: number) =>
    side *
    Math.max(
      ...rods.flatMap(({ ends, radius }) => ends.map((end) => side * Number(end[axis]) + radius)),
      side * Number(positionOf(first, follows || bodies.length - 1)[axis]),
    );
  const floor = geoms.find(({ kind }) => kind === "floor")?.place[2];
  const [low, high] = [-1, 1].map((side) => [0, 1, 2].map((axis) => reach(axis, side))) as [
    Vector,
    Vector,
  ];
  // A robot that starts in the air will soon stand on the floor.
  if (follows && floor !== undefined) low[2] = Math.min(low[2], floor);
  const sides = high.map((end, axis) => end - Number(low[axis])) as Vector;
  const middle = high.map((end, axis) => (end + Number(low[axis])) / 2) as Vector;
  const size = Math.hypot(...sides) / 2 || 1;
  const liesFlat = sides[2] < size / 2;
  const start = positionOf(first, follows);
  const radius = follows ? Math.max(0.85 * size, sides[2] / 2) : size;
  // A tall robot has less room above it.
  const headroom = Math.min(0.4 * size, SEEN_ABOVE * radius - sides[2] / 2);
  return {
    radius,
    elevation: liesFlat ? 0.9 : follows ? 0.3 : 0.7,
    azimuth: liesFlat ? 0 : 0.35,
    floor,
    focus(pose) {
      if (!follows) return middle;
      const [x, y, z] = positionOf(pose, follows);
      // The camera does not bob with each stride. It rises only after a leap or a climb.
      const risen = z - start[2];
      const lift =
        Math.sign(risen) * Math.max(0, Math.abs(risen) - (risen > 0 ? headroom : 2 * size));
      return [x, y, middle[2] + lift];
    },
  };
}
