/** For someone else's page: keeps each embed as tall as what it shows. It is a classic script. */

(() => {
  const site = new URL((document.currentScript as HTMLScriptElement).src).origin;
  const frames = () => [...document.querySelectorAll("iframe")];
  addEventListener("message", ({ origin, source, data }) => {
    const frame = frames().find((one) => one.contentWindow === source);
    const height = Number(data?.matchproofHeight);
    if (frame && origin === site && height > 0) frame.style.height = `${Math.ceil(height)}px`;
  });
  // One that loaded before this script did has already spoken.
  for (const frame of frames()) frame.contentWindow?.postMessage("matchproofHeight", "*");
})();
