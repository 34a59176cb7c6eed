/** Defines each element when it first appears, so that a page loads only the code that it uses. */

import { reportHeight } from "./explore/framed";
import { keepPlace } from "./explore/scrolling";
import elements from "./generated/elements";

const waiting = new Map(Object.entries(elements));

function defineThoseInUse(): void {
  for (const [tag, load] of waiting) {
    if (!document.querySelector(tag)) continue;
    waiting.delete(tag);
    void load().then((module) => {
      if (!customElements.get(tag)) customElements.define(tag, module.default);
    });
  }
}

new MutationObserver(defineThoseInUse).observe(document, { childList: true, subtree: true });
defineThoseInUse();

// Other people's pages load this script too, for its elements alone.
if (document.querySelector('meta[name="generator"][content^="matchproof "]')) {
  const embedded = document.querySelector("main.bare");
  if (embedded) reportHeight(embedded);
  else keepPlace();
}
