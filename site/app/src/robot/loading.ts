/** Fetches the 3D view when it is first wanted, and passes a view on from one robot to the next. */

import { siteUrl } from "../data/files";
import type { RobotView } from "./view";

type Script = HTMLScriptElement & { RobotView?: typeof RobotView };
let loading: Promise<typeof RobotView> | undefined;

/** By a script tag, which also works from a disk, and can be tried again after a failure. */
export function loadView(): Promise<typeof RobotView> {
  loading ??= new Promise((resolve, reject) => {
    const script: Script = document.createElement("script");
    script.src = siteUrl("matchproof/three.js").href;
    script.onload = script.onerror = () => {
      script.remove();
      if (script.RobotView) return resolve(script.RobotView);
      loading = undefined;
      reject(new Error("The 3D view did not load. Check your connection, and reload."));
    };
    document.head.append(script);
  });
  return loading;
}

/** Enough for a pair. */
const MOST_SPARE = 2;
let spare: RobotView[] = [];

/** Keeps the view of a robot that has left, since a slow device takes a second to start WebGL. */
export function keepView(view: RobotView): void {
  view.leave();
  if (spare.length < MOST_SPARE) spare.push(view);
  else view.dispose();
}

export function spareView(): RobotView | undefined {
  spare = spare.filter(({ isLost }) => !isLost);
  return spare.shift();
}
