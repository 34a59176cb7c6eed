import { html } from "lit";

const PATHS = {
  play: "M4 2l10 6-10 6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  back: "M3 3h2v10H3zM13 3v10L6 8z",
  forward: "M11 3h2v10h-2zM3 3v10l7-5z",
  swap: "M11 1l4 3.5L11 8V5.5H2v-2h9zM5 8v2.5h9v2H5V15l-4-3.5z",
};

export const icon = (name: keyof typeof PATHS) =>
  html`<svg viewBox="0 0 16 16" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;

export const iconButton = (name: keyof typeof PATHS, label: string, act: () => void) =>
  html`<button type="button" class="icon" aria-label=${label} title=${label} @click=${act}>
    ${icon(name)}
  </button>`;
