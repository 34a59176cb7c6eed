/** A site's home page stays light: there, what is heavy waits for a sign that somebody is reading. */

import { ROOT } from "../data/files";

export let isRead = location.pathname.replace(/index\.html$/, "") !== ROOT.pathname;

export const reader = new Promise<void>((resolve) => {
  const arrive = () => {
    isRead = true;
    resolve();
  };
  if (isRead) return resolve();
  for (const type of ["pointermove", "pointerdown", "keydown", "scroll"])
    addEventListener(type, arrive, { once: true, passive: true });
});
