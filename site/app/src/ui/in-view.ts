/** Settles once the element is on the screen, so that what lies below costs a first view nothing. */
export const inView = (element: Element): Promise<void> =>
  new Promise((resolve) => {
    const watcher = new IntersectionObserver((changes) => {
      if (!changes.some((change) => change.isIntersecting)) return;
      watcher.disconnect();
      resolve();
    });
    watcher.observe(element);
  });
