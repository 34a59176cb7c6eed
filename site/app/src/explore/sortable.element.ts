import { asked, remember } from "./query";

const words = new Intl.Collator("en", { numeric: true });

/** Sorts the table inside it. A third click on a heading restores the published order. */
export default class Sortable extends HTMLElement {
  #headings: HTMLTableCellElement[] = [];
  #rows: HTMLTableRowElement[] = [];

  connectedCallback(): void {
    if (this.#rows.length) return;
    this.#rows = [...this.querySelectorAll<HTMLTableRowElement>("tbody tr")];
    if (this.#rows.length < 3) return;
    this.#headings = [...this.querySelectorAll<HTMLTableCellElement>("thead th")];
    const parameter = `sort-${this.getAttribute("name")}`;
    for (const heading of this.#headings) {
      const name = heading.textContent;
      const turns = heading.matches(".number") ? [`-${name}`, name] : [name, `-${name}`];
      const button = document.createElement("button");
      button.append(...heading.childNodes);
      heading.append(button);
      button.addEventListener("click", () => {
        const order = turns[turns.indexOf(asked(parameter)) + 1] ?? "";
        remember({ [parameter]: order });
        this.#sort(order);
      });
    }
    if (asked(parameter)) this.#sort(asked(parameter));
  }

  /** `order` is a heading, after a minus for falling order. */
  #sort(order: string): void {
    const sign = order.startsWith("-") ? -1 : 1;
    const chosen = this.#headings.find((one) => one.textContent === order.replace(/^-/, ""));
    for (const heading of this.#headings) heading.removeAttribute("aria-sort");
    chosen?.setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
    const key = (row: HTMLTableRowElement) => sortKey(row.cells[chosen?.cellIndex ?? -1]);
    const rows = [...this.#rows].sort((first, second) => {
      const [one, other] = [key(first), key(second)];
      // Empty cells go last, whichever way the rest run.
      if (one === null || other === null) return Number(one === null) - Number(other === null);
      if (typeof one === "number" && typeof other === "number") return sign * (one - other);
      return sign * words.compare(String(one), String(other));
    });
    this.querySelector("tbody")?.append(...rows);
  }
}

function sortKey(cell: HTMLTableCellElement | undefined): number | string | null {
  if (cell?.dataset.order) return Number(cell.dataset.order);
  if (!cell || cell.textContent.startsWith("–")) return null;
  // Words that only give numbers, such as the points "1,200 : 87", go by the first.
  const first = /^([−+]?\d[\d,.]*)%?( : |$)/.exec(cell.textContent)?.[1];
  const value = Number(first?.replace("−", "-").replaceAll(",", ""));
  return Number.isNaN(value) ? cell.textContent : value;
}
