/** Tells the page around an embed how tall it is. embed.ts listens there. */

export function reportHeight(content: Element): void {
  const report = () =>
    parent.postMessage({ matchproofHeight: content.getBoundingClientRect().height }, "*");
  new ResizeObserver(report).observe(content);
  addEventListener("message", ({ data }) => data === "matchproofHeight" && report());
}
