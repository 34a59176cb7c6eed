/** Fetches the 3D view when it is first wanted. */

import { ROOT, siteUrl } from "../data/files";
import type { RobotView } from "./view";

type Script = HTMLScriptElement & { RobotView?: typeof RobotView };
let loading: Promise<typeof RobotView> | undefined;

/** A site's home page stays light: there, three.js waits for a sign that somebody is reading. */
export const wanted = new Promise<unknown>((resolve) => {
  if (location.pathname.replace(/index\.html$/, "") !== ROOT.pathname) return resolve(undefined);
  for (const type of ["pointermove", "pointerdown", "keydown", "scroll"])
    addEventListener(type, resolve, { once: true, passive: true });
});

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
