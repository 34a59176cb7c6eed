import { html, render } from "lit";
import { asked, remember } from "./query";

const LARGE = 30;
const MOVES: Record<string, [number, number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

/** Makes a heat map one tab stop with arrow keys, and opens a cell's matches below it. */
export default class HeatMap extends HTMLElement {
  #table!: HTMLTableElement;
  #detail = document.createElement("div");
  #stop?: HTMLAnchorElement;
  #opened?: HTMLAnchorElement;

  connectedCallback(): void {
    const table = this.querySelector("table");
    if (!table || this.#table) return;
    this.#table = table;
    for (const link of table.querySelectorAll("a")) link.tabIndex = -1;
    this.#rest(table.querySelector("td a") ?? table.querySelector("a"));
    table.addEventListener("keydown", (event) => this.#move(event));
    table.addEventListener("focusin", (event) =>
      this.#rest((event.target as Element).closest("a")),
    );
    table.addEventListener("click", (event) => this.#click(event));
    this.#detail.setAttribute("aria-live", "polite");
    this.append(this.#detail);
    if (Math.max(table.rows.length, table.rows[0]?.cells.length ?? 0) > LARGE) this.#addControls();
    const row = [...table.rows].find((one) => label(one) === asked("row"));
    const cell = row?.cells[this.#columns.indexOf(asked("column"))];
    const link = cell?.querySelector<HTMLAnchorElement>("td a");
    if (link && opensHere(link)) void this.#open(link);
  }

  get #columns(): string[] {
    return [...(this.#table.rows[0]?.cells ?? [])].map((cell) => cell.textContent);
  }

  #rest(link: HTMLAnchorElement | null | undefined): void {
    if (!link) return;
    if (this.#stop) this.#stop.tabIndex = -1;
    this.#stop = link;
    link.tabIndex = 0;
  }

  #move(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    const start = (event.target as Element).closest<HTMLTableCellElement>("td, th");
    if (!move || !start || event.altKey || event.metaKey) return;
    event.preventDefault();
    let [row, column] = [rowOf(start).rowIndex, start.cellIndex];
    for (;;) {
      [row, column] = [row + move[0], column + move[1]];
      const cell = this.#table.rows[row]?.cells[column];
      if (!cell) return;
      const link = cell.querySelector("a");
      if (link && !cell.closest("[hidden]")) {
        link.focus();
        return;
      }
    }
  }

  #click(event: MouseEvent): void {
    const link = (event.target as Element).closest<HTMLAnchorElement>("td a");
    if (!link || !opensHere(link) || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const cell = link.parentElement as HTMLTableCellElement;
    remember({ row: label(rowOf(cell)), column: this.#columns[cell.cellIndex] ?? "" });
    void this.#open(link);
  }

  /** The cell links to a section of a player's page, which is brought here. */
  async #open(link: HTMLAnchorElement): Promise<void> {
    this.#opened?.removeAttribute("aria-current");
    this.#opened = link;
    link.setAttribute("aria-current", "true");
    this.#rest(link);
    const section = await fetchSection(link).catch(() => null);
    if (this.#opened !== link) return;
    this.#detail.replaceChildren(section ?? `${link.pathname} could not be loaded. Try again.`);
    this.#detail.scrollIntoView({ block: "nearest" });
  }

  #addControls(): void {
    const controls = document.createElement("div");
    controls.className = "controls";
    const change = (name: string, value: string) => {
      remember({ [name]: value });
      this.#narrow();
    };
    const filter = (name: string, text: string) => html`<label>${text}
      <input type="search" name=${name} .value=${asked(name)}
        @input=${(event: Event) => change(name, (event.target as HTMLInputElement).value)}>
    </label>`;
    render(
      html`${filter("rows", "Rows that contain")} ${filter("columns", "Columns that contain")}
      <label><input type="checkbox" name="whole" .checked=${Boolean(asked("whole"))}
        @change=${() => change("whole", asked("whole") ? "" : "1")}> Zoom out to see it all</label>`,
      controls,
    );
    this.prepend(controls);
    this.#narrow();
  }

  #narrow(): void {
    const [rows, columns] = [asked("rows").toLowerCase(), asked("columns").toLowerCase()];
    const gone = this.#columns.map((name, at) => at > 0 && !name.toLowerCase().includes(columns));
    for (const row of this.#table.rows) {
      row.hidden = row.rowIndex > 0 && !label(row).toLowerCase().includes(rows);
      for (const [at, cell] of [...row.cells].entries()) cell.hidden = gone[at] ?? false;
    }
    this.#table.parentElement?.classList.toggle("whole", Boolean(asked("whole")));
    if (this.#stop?.closest("[hidden]")) {
      this.#rest(this.#table.querySelector<HTMLAnchorElement>("tr:not([hidden]) th a"));
    }
  }
}

function rowOf(cell: HTMLTableCellElement): HTMLTableRowElement {
  return cell.parentElement as HTMLTableRowElement;
}

function label(row: HTMLTableRowElement): string {
  return row.cells[0]?.textContent ?? "";
}

function opensHere(link: HTMLAnchorElement): boolean {
  return link.hash.startsWith("#against-") && link.protocol !== "file:";
}

async function fetchSection(link: HTMLAnchorElement): Promise<HTMLElement | null> {
  const text = await (await fetch(link.href)).text();
  const page = new DOMParser().parseFromString(text, "text/html");
  const section = page.getElementById(link.hash.slice(1));
  for (const inner of section?.querySelectorAll("a") ?? []) {
    inner.href = new URL(inner.getAttribute("href") ?? "", link.href).href;
  }
  return section;
}
