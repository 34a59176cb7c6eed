/** A finished verification, in a reader's words. */

import { css, html, nothing } from "lit";
import type { Study } from "../data/study";
import { count, number } from "../ui/words";
import { holds, isImported, type Report } from "./checker";
import { failedAt } from "./depths";

/** By the place of the depth that failed. */
const FAULTS = [
  "A file is not the one whose hash was published.",
  "What is published does not follow from the results.",
  "Played again, a match does not go as recorded.",
  "Shown what it saw, a player does not make the move that was recorded.",
];
const OWN_SHOWN = 8;
const figure = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 }).format;

function heading(report: Report): string {
  const { verdict } = report;
  if (verdict === "failed") return "Not verified.";
  if (verdict === "verified") return "The evidence passed at all four depths.";
  if (verdict === "reproduced") {
    return "Reproduced: some matches go otherwise here, and the conclusions are the same.";
  }
  if (verdict === "consistent") return "Consistent, but not fully audited.";
  return holds(report)
    ? "Nothing is wrong in what was checked, but not all was checked."
    : "Partly checked: nothing is shown to be wrong, but something is left open.";
}

function playedAgain({ doubted, differing }: Report): string {
  if (!doubted) return "";
  const again = `${number(doubted)} of the matches did not repeat exactly, so your browser played them again from their seeds.`;
  return `${again} ${differing ? `Of those, ${number(differing)} came out differently.` : "Each came out as published."}`;
}

/** Why an honest study's matches can differ here. */
function causeView({ provision }: Study, { differing, drifted }: Report) {
  if (!differing) return nothing;
  const cause =
    drifted && provision.mujoco
      ? "A browser rounds the physics differently from the author's machine, and a robot's motion magnifies that. So single matches are expected to differ, even in an honest study."
      : "Machines differ in rounding and speed, and that can send a match another way. So can a player's own luck. Single matches may therefore differ, even in an honest study.";
  return html`<p class="cause">${cause} The check compares the results as a whole.</p>`;
}

function summary(report: Report): string {
  const { matches, replayed, audited, decisions } = report;
  const parts = [
    matches
      ? `The records of ${count(matches, "match", "matches")} hold together.`
      : "The estimates follow from the scores.",
    replayed ? `${number(replayed)} were replayed and ${number(audited)} audited.` : "",
    decisions ? `${count(decisions, "decision")} were checked.` : "",
    playedAgain(report),
    report.signed_by ? `Signed by the key ${report.signed_by}.` : "The evidence is not signed.",
  ];
  return parts.join(" ");
}

/** How much of the verifier's column is its own. A panel replaces labels, and no matches. */
function ownShare(report: Report): string {
  const { doubted, differing, matches } = report;
  if (!doubted)
    return `Only ${number(differing)} of the labels and rankings behind these estimates are your browser's own. The rest are as published.`;
  if (doubted >= matches) return "Every match behind these estimates was played in your browser.";
  const caution = isSampled(report) ? ", which pulls the two columns together" : "";
  return `${number(doubted)} of the ${number(matches)} matches behind these estimates were played in your browser. The other ${number(matches - doubted)} keep their published results${caution}.`;
}

function ownTable(own: Report["own"], label: string) {
  const rows = own.map(
    (one) => html`<tr><th scope="row">${one.name}</th><td><b>${figure(one.own)}</b></td>
      <td>${figure(one.published)}</td></tr>`,
  );
  return html`<table class="own"><thead><tr><th>Estimate</th><th>${label}</th>
    <th>Published</th></tr></thead><tbody>${rows}</tbody></table>`;
}

/** The estimates with the verifier's own results in place, where any differ. */
function ownView(report: Report) {
  const { own, doubted, matches } = report;
  if (!own.length) return nothing;
  const label = doubted >= matches ? "Played here" : "Partly played here";
  const rest = own.slice(OWN_SHOWN);
  const more = html`<details><summary>${count(rest.length, "more estimate")}</summary>
    ${ownTable(rest, label)}</details>`;
  return html`<p class="share">${ownShare(report)}</p>
    ${ownTable(own.slice(0, OWN_SHOWN), label)}${rest.length ? more : nothing}`;
}

const isSampled = ({ replayed, matches }: Report) => replayed > 0 && replayed < matches;

function leftOpen(study: Study, report: Report): string[] {
  const { open } = report;
  const words = ({ what, why, further, reason }: Report["open"][number]) => {
    // The page has its own way to check every match.
    const isOffered = isSampled(report) && reason === "asked" && further.includes("--sample");
    return `${what} ${why} ${isOffered ? "" : further}`.replaceAll("`", "");
  };
  const { objection } = study.provision;
  if (!objection || isImported(study)) return open.map(words);
  // The page, and not the reader, asked to stop at the records.
  const others = open.filter(({ reason }) => reason !== "asked");
  return [`No match was replayed. ${objection}`, ...others.map(words)];
}

function failure(report: Report) {
  const found = Object.values(report.counts).reduce((all, some) => all + some, 0);
  const findings = report.findings
    .slice(0, report.change ? 3 : undefined)
    .map(({ code, message }) => html`<li class="problem">${message} <code>${code}</code></li>`);
  return html`<p class="fault">${FAULTS[failedAt(report)]}</p>
    <details ?open=${!report.change}><summary>${count(found, "finding")}</summary>
      <ul class="findings">${findings}</ul></details>`;
}

/** `build` turns off the Python that it sees to play otherwise here, but it tries only a few matches. */
function ownCodeView({ protocol: { game, players } }: Study, report: Report) {
  if (failedAt(report) < 2 || !(game.sources || players.some(({ code }) => code))) return nothing;
  return html`<p class="notice">This study has Python of its own, and a browser's Python orders sets
    otherwise. Confirm these findings with the command below.</p>`;
}

function forgeryView(report: Report) {
  const caught = report.verdict === "failed";
  const words = caught ? "The forgery was caught." : "The forgery was not caught here.";
  const missed = html`${ownView(report)}<p>${heading(report)}</p>`;
  return html`<h2 class="outcome bad">${words}</h2>
    <p class="notice change">${report.change} This happened only in this page's memory.</p>
    ${caught ? failure(report) : missed}`;
}

export function outcomeView(study: Study, report: Report) {
  if (report.change) return forgeryView(report);
  const { verdict } = report;
  const tone = { verified: "good", reproduced: "good", consistent: "", partial: "", failed: "bad" };
  const top = html`<h2 class="outcome ${tone[verdict]}" data-state=${verdict}>${heading(report)}</h2>
    ${verdict === "failed" ? nothing : causeView(study, report)}${ownView(report)}`;
  if (verdict === "failed") return html`${top}${failure(report)}${ownCodeView(study, report)}`;
  return html`${top}
    ${leftOpen(study, report).map((words) => html`<p class="open">${words}</p>`)}
    ${isSampled(report) ? html`<p class="more">To check every match here, choose “All of them” above.</p>` : nothing}
    <p class="summary">${summary(report)}</p>
    ${report.notes.map((note) => html`<p class="note">${note}</p>`)}
    <p class="notice pages">These pages were not compared with the evidence. The command below
      does that.</p>`;
}

export const outcomeStyles = css`
  .findings { display: grid; gap: 6px; margin-top: 6px; list-style: none; }
  .own { justify-self: start; border-collapse: collapse; font-variant-numeric: tabular-nums; }
  .own :is(th, td) { padding: 2px 16px 2px 0; text-align: right; }
  .own :is(th, td):last-child { padding-right: 0; }
  .own th:first-child { text-align: left; overflow-wrap: anywhere; }
  .open, .note, .change { overflow-wrap: anywhere; }
  .own tbody th { font-weight: normal; }
  summary { cursor: pointer; }
`;
