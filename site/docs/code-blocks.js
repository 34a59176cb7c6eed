// Material puts each copy button in a <nav>, which a screen reader lists as a nameless landmark.
(() => {
  const demote = () => {
    for (const bar of document.querySelectorAll(".md-code__nav:not([role])")) {
      bar.setAttribute("role", "none");
    }
  };
  new MutationObserver(demote).observe(document.body, { childList: true, subtree: true });
  demote();
})();

// A keyboard must be able to scroll a wide block. Material allows that only once it is on screen.
for (const code of document.querySelectorAll("pre > code")) code.tabIndex = 0;
