import { html, nothing, render } from "lit";
import { decode, reason, requireFile } from "../data/files";
import { parseJson } from "../data/schemas";
import { openStudy, playedElsewhere, type Study } from "../data/study";
import type { Protocol } from "../generated/protocol";
import type { MatchRecord } from "../generated/record";
import { canBeWatched } from "../match/drawings";
import {
  baselinesOf,
  endingOf,
  FIELDS,
  type Filter,
  type Found,
  findMatches,
  type Groups,
  resultOf,
} from "./match-filter";
import { amount, Totals } from "./match-totals";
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

/** The list of a study's matches, narrowed by the page's query. */
export default class Matches extends HTMLElement {
  #study!: Study;
  #protocol!: Protocol;
  #records: MatchRecord[] = [];
  #groups: Groups = new Map();
  #totals!: Totals;
  #view = document.createElement("div");

  async connectedCallback(): Promise<void> {
    this.replaceChildren(this.#view);
    render(html`<p role="status">Loading the records, and checking their hash…</p>`, this.#view);
    try {
      const study = await openStudy(this.getAttribute("study") ?? "");
      [this.#study, this.#protocol] = [study, study.protocol];
      this.#records = await study.records();
      this.#totals = new Totals(study.protocol, this.#records);
      const groups = this.getAttribute("groups");
      if (groups)
        this.#groups = new Map(parseJson(decode(await requireFile(groups)), groups) as []);
      addEventListener("popstate", () => this.#show());
      this.#show();
    } catch (error) {
      const problem = html`<strong>This cannot be shown.</strong> ${reason(error)}`;
      render(html`<p class="notice bad" role="alert">${problem}</p>`, this.#view);
    }
  }

  get #paired(): boolean {
    return this.#protocol.game.seats.length === 2;
  }

  get #company(): boolean {
    return this.#protocol.game.seats.length > 1;
  }

  #change(values: Record<string, string>): void {
    remember({ page: "", ...values });
    this.#show();
  }

  /** The reader goes on from the top of the new page, with the keyboard too. */
  #turnTo(page: number): void {
    this.#change({ page: String(page) });
    this.querySelector<HTMLElement>(".scroll")?.focus({ preventScroll: true });
    this.querySelector("figure")?.scrollIntoView({ block: "start" });
  }

  #show(): void {
    const filter = Object.fromEntries(FIELDS.map((name) => [name, asked(name)])) as Filter;
    const find = (narrowed: Filter) =>
      findMatches(this.#protocol, this.#records, this.#groups, narrowed);
    const [found, less] = [find(filter), asked("less")];
    const other = less ? find({ ...filter, [filter.group ? "group" : "player"]: less }) : [];
    const totals = filter.group || filter.player ? this.#totals.of(found, [less, other]) : [];
    const caveats = totals.length ? this.#totals.caveats(found, asked("note")) : [];
    const pages = Math.max(1, Math.ceil(found.length / PER_PAGE));
    const page = Math.min(Math.max(Math.trunc(Number(asked("page"))) || 1, 1), pages);
    const turn = (text: string, to: number) =>
      html`<button ?disabled=${to < 1 || to > pages}
        @click=${() => this.#turnTo(to)}>${text}</button>`;
    render(
      html`${this.#controls(filter)}
      <figure>
        <figcaption><span role="status">${this.#summary(found, filter)}</span></figcaption>
        ${totals.length ? html`<p class="totals">${totals.join(" ")}</p>` : nothing}
        ${caveats.length ? html`<p class="notes caveat">${caveats.join(" ")}</p>` : nothing}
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
      this.#change({ less: "", note: "", [field.name]: field.value.trim() && field.value });
    };
    const pick = (
      name: keyof Filter,
      label: string,
      options: string[],
      words = (one: string) => one.replaceAll("\n", ", "),
    ) => html`<label>${label}
      <select name=${name} @change=${update}>
        <option value="">any</option>
        ${[...new Set([...options, filter[name]])]
          .filter(Boolean)
          .map(
            (one) =>
              html`<option value=${one} ?selected=${one === filter[name]}>${words(one)}</option>`,
          )}
      </select></label>`;
    const { players, setups, game } = this.#protocol;
    const names = players.map(({ name }) => name);
    const dealt = [...setups.flatMap(({ tags }) => tags), ...setups.map(({ name }) => name)];
    return html`<div class="controls">
      ${this.#groups.size ? pick("group", "Counted for", [...this.#groups.keys()]) : nothing}
      ${pick("player", "Player", names)}
      ${this.#company ? pick("opponent", this.#paired ? "Opponent" : "With", names) : nothing}
      ${filter.field || (this.#paired && baselinesOf(this.#protocol).length) ? pick("field", "Against", ["ranked", "baselines"]) : nothing}
      ${this.#company ? pick("seat", "Its seat", [...game.seats.keys()].map(String), (at) => game.seats[Number(at)] ?? at) : nothing}
      ${this.#paired ? pick("result", "The player", ["won", "drew", "lost"]) : nothing}
      ${setups.length ? pick("setup", "Its setup or tag", dealt) : nothing}
      ${pick("ending", "Ending", Object.keys(ENDINGS))}
      <label>${this.#seedWord}
        <input name="seed" inputmode="numeric" value=${filter.seed} @input=${update}></label>
    </div>`;
  }

  get #seedWord(): string {
    return playedElsewhere(this.#protocol) ? "Block" : "Seed";
  }

  #summary(found: Found[], filter: Filter): string {
    if (filter.seed && !/^\s*\d+\s*$/.test(filter.seed)) {
      return `“${filter.seed.slice(0, 60)}” is no ${this.#seedWord.toLowerCase()}: give a whole number.`;
    }
    const count = `${amount(found.length)} ${found.length === 1 ? "match" : "matches"}`;
    const subject = filter.group || filter.player;
    if (!subject || !this.#paired) return count;
    const results = this.#totals.counted(found).map(resultOf);
    const told = ["won", "drew", "lost"].map(
      (word) => `${word} ${amount(results.filter((result) => result === word).length)}`,
    );
    const repeats = found.length - new Set(found.map(({ line }) => line)).size;
    const twice = repeats ? `. Listed again, because they count again: ${amount(repeats)}` : "";
    return `${count}: ${subject} ${told.join(", ")}${twice}`;
  }

  #table(rows: Found[]): unknown {
    const headings = this.#paired
      ? ["Player", "Opponent", "Result", "Points"]
      : this.#company
        ? ["Player", "With", "Points"]
        : ["Player", "Score"];
    const watchable = this.hasAttribute("watch");
    const played = watchable ? [...(this.#company ? ["Seat"] : []), "Steps", "Ended by"] : [];
    return html`<div class="scroll" tabindex="0" role="group" aria-label="Matches"><table>
      <thead><tr>${["Match", ...headings, this.#seedWord, ...played].map(
        (heading) => html`<th scope="col">${heading}</th>`,
      )}</tr></thead>
      <tbody>${rows.map((found) => this.#row(found, watchable))}</tbody>
    </table></div>`;
  }

  #row(found: Found, watchable: boolean): unknown {
    const { line, record, seat } = found;
    const order = [seat, ...[...record.seats.keys()].filter((at) => at !== seat)];
    const [own, ...others] = order.map(
      (at) => record.seats[at] + (record.setups ? ` (${record.setups[at]})` : ""),
    );
    const cells = [
      own,
      ...(this.#company ? [others.join(", ")] : []),
      ...(this.#paired ? [resultOf(found) || "–"] : []),
      order.map((at) => amount(record.points[at] ?? 0)).join(" : "),
      record.seed,
    ];
    if (watchable && this.#company) cells.push(this.#protocol.game.seats[seat] ?? "");
    if (watchable) cells.push(amount(record.steps), ENDINGS[endingOf(record)]);
    const replays = watchable && record.ending !== "failed" && record.ending !== "unrun";
    // The page of a match that was not drawn gives the command that draws it.
    const verb = canBeWatched(this.#study, line) ? "Watch" : "Draw";
    const name = replays
      ? html`<a class="onward" href="../watch/?match=${line}">${verb} ${line}</a>`
      : line;
    return html`<tr><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`;
  }
}
