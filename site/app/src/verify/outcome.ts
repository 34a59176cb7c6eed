/** A finished verification, in a reader's words. */

import { css, html, nothing } from "lit";
import type { Study } from "../data/study";
import { count, number } from "../ui/words";
import type { Report } from "./checker";

const HEADINGS = {
  verified: "The evidence passed at all four depths.",
  reproduced: "Reproduced: the game computes differently here, and the results agree.",
  partial: "Nothing is wrong in what was checked, but not all was checked.",
};
/** By the deepest depth that passed. */
const FAULTS = {
  none: "A file is not the one whose hash was published.",
  bytes: "What is published does not follow from the matches.",
  records: "Played again, a match does not go as recorded.",
  replay: "Shown what it saw, a player does not make the move that was recorded.",
  full: "The evidence does not hold.",
};
const figure = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 }).format;

function summary(report: Report): string {
  const { matches, replayed, audited, decisions, doubted } = report;
  const parts = [
    matches ? `The records of ${count(matches, "match", "matches")} hold together.` : "",
    replayed ? `${number(replayed)} were replayed and ${number(audited)} audited.` : "",
    decisions ? `${count(decisions, "decision")} were checked.` : "",
    doubted ? `${count(doubted, "match", "matches")} in doubt were played again here.` : "",
    report.signed_by ? `Signed by the key ${report.signed_by}.` : "The evidence is not signed.",
  ];
  return parts.join(" ");
}

function ownView({ own }: Report) {
  if (!own.length) return nothing;
  const rows = own.map(
    (one) => html`<tr><th scope="row">${one.name}</th><td>${figure(one.published)}</td>
      <td>${figure(one.own)}</td></tr>`,
  );
  return html`<table class="own"><thead><tr><th>Estimate</th><th>Published</th>
    <th>With the matches played here</th></tr></thead><tbody>${rows}</tbody></table>`;
}

function failure(report: Report) {
  const found = Object.values(report.counts).reduce((all, some) => all + some, 0);
  const findings = report.findings
    .slice(0, report.change ? 3 : undefined)
    .map(({ code, message }) => html`<li class="problem">${message} <code>${code}</code></li>`);
  return html`<p class="fault">${FAULTS[report.depth_reached ?? "none"]}</p>
    <details ?open=${!report.change}><summary>${count(found, "finding")}</summary>
      <ul class="findings">${findings}</ul></details>`;
}

export function outcomeView(study: Study, report: Report) {
  if (report.change) {
    const heading = report.ok ? "The forgery was not caught here." : "The forgery was caught.";
    return html`<h2 class="outcome bad">${heading}</h2>
      <p class="notice change">${report.change} This happened only in this page's memory.</p>
      ${report.ok ? html`<p>It moved no result by more than chance does.</p>` : failure(report)}`;
  }
  if (report.verdict === "failed") {
    return html`<h2 class="outcome bad">Not verified.</h2>${failure(report)}`;
  }
  const { objection } = study.provision;
  const open = objection
    ? [`No match was replayed. ${objection}`]
    : report.open.map(({ what, why, further }) => `${what} ${why} ${further.replaceAll("`", "")}`);
  const sampled = report.replayed > 0 && report.replayed < report.matches;
  const tone = report.verdict === "partial" ? "" : "good";
  return html`<h2 class="outcome ${tone}">${HEADINGS[report.verdict]}</h2>
    <p class="notice pages">These pages were not compared with the evidence. The command below
      does that.</p>
    <p class="summary">${summary(report)}</p>
    ${open.map((words) => html`<p class="open">${words}</p>`)}
    ${sampled ? html`<p class="more">To check every match here, choose “All of them” above.</p>` : nothing}
    ${ownView(report)}
    ${report.notes.map((note) => html`<p class="quiet">${note}</p>`)}`;
}

export const outcomeStyles = css`
  .findings { display: grid; gap: 6px; margin-top: 6px; list-style: none; }
  .own { justify-self: start; border-collapse: collapse; font-variant-numeric: tabular-nums; }
  .own :is(th, td) { padding: 2px 16px 2px 0; text-align: right; }
  .own th:first-child { text-align: left; }
  .own tbody th { font-weight: normal; }
  summary { cursor: pointer; }
`;
