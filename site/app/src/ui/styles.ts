import { css } from "lit";

/** Colours and controls that every element shares. A page overrides them with --mp-*. */
export const base = css`
  :host {
    --paper: var(--mp-paper, var(--md-default-bg-color, Canvas));
    --ink: var(--mp-ink, var(--md-typeset-color, CanvasText));
    --muted: var(--mp-muted, color-mix(in srgb, var(--ink) 78%, var(--paper)));
    --panel: var(--mp-panel, color-mix(in srgb, var(--ink) 5%, var(--paper)));
    --line: var(--mp-line, color-mix(in srgb, var(--ink) 18%, var(--paper)));
    --accent: var(--mp-accent, light-dark(#0b7063, #4fd1bd));
    --seat0: var(--mp-seat0, light-dark(#1f63c6, #7db1ff));
    --seat1: var(--mp-seat1, light-dark(#b04408, #ffa066));
    --good: var(--mp-good, light-dark(#17703a, #6fd693));
    --bad: var(--mp-bad, light-dark(#b3261e, #ff9a92));
    display: block;
    container-type: inline-size;
    color: var(--ink);
    font-size: 15px;
    line-height: 1.45;
    font-variant-numeric: tabular-nums;
  }
  *, *::before, *::after { box-sizing: border-box; }
  [hidden] { display: none !important; }
  p, h2, ul, ol { margin: 0; padding: 0; }
  h2 { font-size: 1.07em; font-weight: 650; }
  a { color: var(--accent); }
  code { font: 0.9em ui-monospace, Menlo, Consolas, monospace; overflow-wrap: anywhere; }
  :focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }

  .card { border: 1px solid var(--line); border-radius: 12px; background: var(--paper); }
  .padded { padding: 14px; }
  .stack { display: grid; gap: 12px; grid-template-columns: minmax(0, 1fr); }
  .row { display: flex; flex-wrap: wrap; gap: 8px; align-items: center; }
  .fields { display: flex; flex-wrap: wrap; gap: 10px 8px; align-items: end; }
  .fields > label { display: grid; gap: 3px; flex: 1 1 130px; min-width: 0; }
  .fields > label:has(select) { flex-basis: max(130px, var(--letters, 0) * 0.95ch + 38px); }
  .fields > label.narrow { flex: 0 1 104px; }
  .fields > label > span { color: var(--muted); font-size: 0.87em; }
  .fields > label > :is(select, input) { width: 100%; }
  .complaint { flex-basis: 100%; order: 1; color: var(--bad); font-size: 0.87em; }
  .complaint:empty, :has(input:valid) + .complaint { display: none; }
  .fields input:user-invalid { border-color: var(--bad); }
  .grow { flex: 1 1 0; min-width: 0; }
  .quiet { color: var(--muted); font-size: 0.87em; }
  .good { color: var(--good); }
  .bad { color: var(--bad); }
  .unseen {
    position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%);
    white-space: nowrap;
  }
  .problem, .notice {
    padding: 10px 12px; border-radius: 8px; background: var(--panel); overflow-wrap: anywhere;
    border-left: 3px solid var(--muted);
  }
  .problem { border-color: var(--bad); }
  .badge {
    padding: 1px 9px; border: 1px solid currentColor; border-radius: 99px; color: var(--muted);
    font-size: 0.75em; font-weight: 650; letter-spacing: 0.05em; text-transform: uppercase;
    white-space: nowrap;
  }

  button, select, input[type="number"] {
    min-height: 36px; min-width: 0; padding: 0 10px; border: 1px solid var(--line);
    border-radius: 8px; background: var(--paper); color: inherit; font: inherit;
  }
  select {
    appearance: none; padding-right: 26px; text-overflow: ellipsis;
    background-image: linear-gradient(45deg, transparent 50%, var(--muted) 50%),
      linear-gradient(135deg, var(--muted) 50%, transparent 50%);
    background-position: right 15px center, right 10px center;
    background-size: 5px 5px; background-repeat: no-repeat;
  }
  button {
    display: inline-flex; gap: 6px; align-items: center; justify-content: center; padding: 0 12px;
    cursor: pointer; font-weight: 550; touch-action: manipulation;
  }
  button:hover:enabled { border-color: var(--accent); }
  button:disabled { opacity: 0.5; cursor: default; }
  button.primary, button[aria-pressed="true"] {
    border-color: var(--accent); background: var(--accent); color: var(--paper);
  }
  button.icon { width: 36px; flex: none; padding: 0; }
  button.link {
    min-height: 24px; padding: 0; border: 0; background: none; color: var(--accent);
    text-decoration: underline;
  }
  button svg { width: 16px; height: 16px; flex: none; fill: currentColor; }
  input, progress { accent-color: var(--accent); }
  progress { display: block; width: 100%; }
`;
