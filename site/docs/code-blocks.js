(() => {
  const mend = () => {
    // Material puts each copy button in a <nav>, which a screen reader lists as a nameless landmark.
    for (const bar of document.querySelectorAll(".md-code__nav:not([role])")) {
      bar.setAttribute("role", "none");
    }
    // On a device with no mouse, it also stops a keyboard from scrolling a wide block.
    for (const code of document.querySelectorAll("pre > code:not([tabindex])")) code.tabIndex = 0;
  };
  const changes = { childList: true, subtree: true, attributeFilter: ["tabindex"] };
  new MutationObserver(mend).observe(document.body, changes);
  mend();
})();
