import { html, nothing, render } from "lit";
import { reason } from "../data/files";
import { openStudy } from "../data/study";
import type { Protocol } from "../generated/protocol";
import type { MatchRecord } from "../generated/record";
import { endingOf, FIELDS, type Filter, type Found, findMatches, resultOf } from "./match-filter";
import { asked, remember } from "./query";

const PER_PAGE = 50;
const ENDINGS = {
  rules: "the rules",
  truncated: "the game's own limit",
  cap: "the cap",
  forfeit: "a forfeit",
  failed: "a failure",
  unrun: "never played",
};

const amount = (value: number) => value.toLocaleString("en-US", { maximumFractionDigits: 3 });

/** The list of a study's matches, narrowed by the page's query. */
export default class Matches extends HTMLElement {
  #protocol!: Protocol;
  #records: MatchRecord[] = [];
  #view = document.createElement("div");

  async connectedCallback(): Promise<void> {
    this.replaceChildren(this.#view);
    render(html`<p role="status">Loading the records, and checking their hash…</p>`, this.#view);
    try {
      const study = await openStudy(this.getAttribute("study") ?? "");
      this.#protocol = study.protocol;
      this.#records = await study.records();
      this.#show();
    } catch (error) {
      const problem = html`<strong>This cannot be shown.</strong> ${reason(error)}`;
      render(html`<p class="notice bad" role="alert">${problem}</p>`, this.#view);
    }
  }

  get #paired(): boolean {
    return this.#protocol.game.seats.length === 2;
  }

  get #crowded(): boolean {
    return this.#protocol.game.seats.length > 2;
  }

  #change(values: Record<string, string>): void {
    remember({ page: "", ...values });
    this.#show();
  }

  #show(): void {
    const filter = Object.fromEntries(FIELDS.map((name) => [name, asked(name)])) as Filter;
    const found = findMatches(this.#protocol, this.#records, filter);
    const pages = Math.max(1, Math.ceil(found.length / PER_PAGE));
    const page = Math.min(Math.max(Math.trunc(Number(asked("page"))) || 1, 1), pages);
    const turn = (text: string, to: number) =>
      html`<button ?disabled=${to < 1 || to > pages}
        @click=${() => this.#change({ page: String(to) })}>${text}</button>`;
    render(
      html`${this.#controls(filter)}
      <figure>
        <figcaption role="status">${this.#summary(found, filter)}</figcaption>
        ${this.#table(found.slice((page - 1) * PER_PAGE, page * PER_PAGE))}
        <p class="controls" ?hidden=${pages < 2}>
          ${turn("Previous", page - 1)} ${turn("Next", page + 1)}
          <span>Page ${amount(page)} of ${amount(pages)}</span>
        </p>
      </figure>`,
      this.#view,
    );
  }

  #controls(filter: Filter): unknown {
    const update = (event: Event) => {
      const field = event.target as HTMLInputElement;
      this.#change({ [field.name]: field.value.trim() && field.value });
    };
    const pick = (name: keyof Filter, label: string, options: string[]) => html`<label>${label}
      <select name=${name} @change=${update}>
        <option value="">any</option>
        ${[...new Set([...options, filter[name]])]
          .filter(Boolean)
          .map(
            (one) => html`<option value=${one} ?selected=${one === filter[name]}>${one}</option>`,
          )}
      </select></label>`;
    const { players, setups } = this.#protocol;
    const names = players.map(({ name }) => name);
    const dealt = [...setups.flatMap(({ tags }) => tags), ...setups.map(({ name }) => name)];
    return html`<div class="controls">
      ${pick("player", "Player", names)}
      ${this.#paired ? pick("opponent", "Opponent", names) : nothing}
      ${this.#crowded ? pick("opponent", "In another seat", names) : nothing}
      ${this.#paired ? pick("result", "The player", ["won", "drew", "lost"]) : nothing}
      ${setups.length ? pick("setup", "Its setup or tag", dealt) : nothing}
      ${pick("ending", "Ending", Object.keys(ENDINGS))}
      <label>${this.#seedWord}
        <input name="seed" inputmode="numeric" value=${filter.seed} @input=${update}></label>
    </div>`;
  }

  get #seedWord(): string {
    return this.#protocol.origin === "imported" ? "Block" : "Seed";
  }

  #summary(found: Found[], filter: Filter): string {
    const count = `${amount(found.length)} ${found.length === 1 ? "match" : "matches"}`;
    if (!filter.player || !this.#paired) return count;
    const results = found.map(resultOf);
    const told = ["won", "drew", "lost"].map(
      (word) => `${word} ${amount(results.filter((result) => result === word).length)}`,
    );
    return `${count}: ${filter.player} ${told.join(", ")}`;
  }

  #table(rows: Found[]): unknown {
    const headings = this.#paired
      ? ["Player", "Opponent", "Result", "Points"]
      : this.#crowded
        ? ["Lineup", "Points by seat"]
        : ["Player", "Score"];
    const watchable = this.hasAttribute("watch");
    const played = watchable ? [...(this.#paired ? ["Seat"] : []), "Steps", "Ended by"] : [];
    return html`<div class="scroll" tabindex="0" role="group" aria-label="Matches"><table>
      <thead><tr>${["Match", ...headings, this.#seedWord, ...played].map(
        (heading) => html`<th scope="col">${heading}</th>`,
      )}</tr></thead>
      <tbody>${rows.map((found) => this.#row(found, watchable))}</tbody>
    </table></div>`;
  }

  #row(found: Found, watchable: boolean): unknown {
    const { line, record, seat } = found;
    const order = this.#paired ? [seat, 1 - seat] : [...record.seats.keys()];
    const names = order.map(
      (at) => record.seats[at] + (record.setups ? ` (${record.setups[at]})` : ""),
    );
    const cells = [
      ...(this.#paired ? names : [names.join(", ")]),
      ...(this.#paired ? [resultOf(found) || "–"] : []),
      order.map((at) => amount(record.points[at] ?? 0)).join(" : "),
      record.seed,
    ];
    if (watchable && this.#paired) cells.push(this.#protocol.game.seats[seat] ?? "");
    if (watchable) cells.push(amount(record.steps), ENDINGS[endingOf(record)]);
    const replays = watchable && record.ending !== "failed" && record.ending !== "unrun";
    const name = replays
      ? html`<a class="onward" href="../watch/?match=${line}">Watch ${line}</a>`
      : line;
    return html`<tr><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`;
  }
}
