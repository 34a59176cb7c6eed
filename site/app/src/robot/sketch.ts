/** A robot as a flat picture of rods. It shows until the 3D view has loaded, or in its place. */

import { html, nothing, svg } from "lit";
import { type Framing, isFlat, type Pose, rodOf, type Vector, type World } from "./world";

export function sketch(world: World, framing: Framing, pose: Pose, label: string) {
  const { radius, floor, elevation } = framing;
  const focus = framing.focus(pose);
  const tilt = elevation > 0.8 ? elevation : 0.15;
  const project = (point: Vector) => {
    const [x, y, z] = point.map((value, axis) => (value - Number(focus[axis])) / radius) as Vector;
    return { x, y: -z * Math.cos(tilt) - y * Math.sin(tilt), depth: y - z * Math.sin(tilt) };
  };
  const rods = world.geoms
    .filter((geom) => !isFlat(geom))
    .map((geom) => {
      const rod = rodOf(geom, pose);
      const [from, to] = rod.ends.map(project) as [Point, Point];
      const [red, green, blue, opacity] = geom.color.map((part) => `${100 * part}%`);
      const [line, width] = [`M${from.x} ${from.y}L${to.x} ${to.y}`, (2 * rod.radius) / radius];
      const drawn = svg`<path d=${line} stroke="var(--muted)" stroke-width=${width + 0.02}
          opacity=${opacity} />
        <path d=${line} stroke="rgb(${red} ${green} ${blue})" stroke-width=${width} />`;
      return { drawn, depth: from.depth + to.depth };
    })
    .sort((one, other) => other.depth - one.depth);
  // The dashes stay where they are in the world, and so show how fast the robot moves.
  const ground =
    floor === undefined || tilt > 0.5
      ? nothing
      : svg`<path d="M-4 ${project([0, focus[1], floor]).y + 0.04}h8" stroke="var(--line)"
          stroke-width="0.08" stroke-dasharray="0.5" stroke-dashoffset=${(focus[0] / radius) % 1} />`;
  return html`<svg class="sketch" viewBox="-1.4 -1.4 2.8 2.8" role="img" aria-label=${label}>
    ${ground}<g stroke-linecap="round">${rods.map((rod) => rod.drawn)}</g></svg>`;
}

interface Point {
  x: number;
  y: number;
  depth: number;
}
