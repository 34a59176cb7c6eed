/** three.js and the view, as a plain script of their own, which only sites with a robot carry. */

import { RobotView } from "./view";

Object.assign(document.currentScript ?? {}, { RobotView });
