/** The way in. A page loads the code for robots only once it has one to show. */

import { html } from "lit";
import type { Motion } from "../generated/drawing";
import type { Robot } from "./robot";
import type { Arrow } from "./view";
import type { Pose, World } from "./world";

/** A robot at one step. */
export interface Posed {
  robot: Robot;
  pose: Pose;
  step: number;
  arrow?: Arrow;
  onPush?: (push: Arrow) => void;
}

export interface RobotReel extends Robot {
  poses: Pose[];
}

export async function openMotion(world: World, motion: Motion, frames: number): Promise<RobotReel> {
  const [{ readPoses }] = await Promise.all([import("./world"), import("./robot")]);
  const poses = await readPoses(world, motion, frames);
  return { world, first: poses[0] as Pose, poses };
}

export const drawRobot = ({ robot, pose, step, arrow, onPush }: Posed, label: string) =>
  html`<mp-robot .robot=${robot} .pose=${pose} .step=${step} .label=${label}
    .arrow=${arrow} .onPush=${onPush}></mp-robot>`;
