/** The app as one plain script, for a site that may be opened from a disk. */

import "./app";

/** Links that the elements make lead to folders, which a disk would show as listings. */
function nameThePage(event: Event): void {
  const link = event.composedPath().find((one) => one instanceof HTMLAnchorElement);
  if (link?.protocol === "file:" && link.pathname.endsWith("/")) link.pathname += "index.html";
}

for (const type of ["click", "pointerdown"]) document.addEventListener(type, nameThePage, true);
