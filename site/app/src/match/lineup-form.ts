/** The fields in which a visitor chooses a lineup. */

import { html, nothing } from "lit";
import { property } from "lit/decorators.js";
import { isDuel, playersFor } from "../data/seats";
import type { Study } from "../data/study";
import { numberField, type Option, playerOptions, selectField } from "../ui/fields";
import { iconButton } from "../ui/icons";
import { definePart, Part } from "../ui/part";
import { MAX_SEED } from "../ui/words";
import { type Lineup, runsInPairs, type Seated, withSeat } from "./lineup";

// No player's name holds a control character.
const [PERSON, NOBODY, OWN, BROWSE] = ["\tperson", "\tnobody", "\town", "\tbrowse"];

class LineupForm extends Part {
  @property({ attribute: false }) study!: Study;
  @property({ attribute: false }) lineup!: Lineup;
  @property({ attribute: false }) onChange!: (lineup: Lineup) => void;
  @property({ attribute: false }) onFile!: (seat: number, file: File | undefined) => void;
  #browsingFor = 0;

  #pick(seat: number, value: string): void {
    if (value === BROWSE) {
      this.#browsingFor = seat;
      this.querySelector<HTMLElement>("input[type=file]")?.click();
      this.requestUpdate();
    } else if (value === NOBODY) {
      this.onChange({ ...this.lineup, seats: this.lineup.seats.slice(0, seat) });
    } else if (value !== OWN) {
      this.onChange(withSeat(this.study, this.lineup, seat, value === PERSON ? null : value));
    }
  }

  #seatField(title: string, seat: number) {
    const seated = this.lineup.seats[seat] as Seated;
    const own: Option[] = seated instanceof File ? [[OWN, seated.name]] : [];
    const isBeside = seat === this.study.protocol.game.seats.length;
    const empty: Option = isBeside ? [NOBODY, "Nobody"] : [PERSON, "You"];
    const visitors: Option[] = [empty, ...own, [BROWSE, "Your own .onnx file…"]];
    const value = seated instanceof File ? OWN : (seated ?? empty[0]);
    const players = playersFor(this.study.protocol, isBeside ? 0 : seat);
    const all = [...visitors, ...playerOptions(this.study, players)];
    return selectField(title, `seat${seat}`, all, value, (value) => this.#pick(seat, value));
  }

  #setupField(title: string, seat: number) {
    const { lineup } = this;
    const named = this.study.protocol.setups.map(({ name }): Option => [name, name]);
    const all: Option[] = [["", "Dealt by the seed"], ...named];
    return selectField(
      `${title} plays with`,
      `setup${seat}`,
      all,
      lineup.setups[seat] ?? "",
      (name) => this.onChange({ ...lineup, setups: lineup.setups.with(seat, name) }),
    );
  }

  protected override render() {
    const { lineup, onChange } = this;
    const { game, setups } = this.study.protocol;
    const titles = game.seats.map((label) => label.charAt(0).toUpperCase() + label.slice(1));
    const swap = iconButton("swap", "Swap seats", () =>
      onChange({ ...lineup, seats: lineup.seats.toReversed(), setups: lineup.setups.toReversed() }),
    );
    return html`<div class="fields">
        ${titles.map((title, seat) => this.#seatField(title, seat))}
        ${runsInPairs(this.study) ? this.#seatField("Beside it", 1) : nothing}
        ${setups.length ? titles.map((title, seat) => this.#setupField(title, seat)) : nothing}
        ${numberField("Seed", "seed", [0, MAX_SEED], lineup.seed, (seed) => onChange({ ...lineup, seed }))}
        ${isDuel(game) ? swap : nothing}
      </div>
      <input type="file" accept=".onnx" hidden @change=${(event: Event) => {
        const input = event.target as HTMLInputElement;
        this.onFile(this.#browsingFor, input.files?.[0]);
        input.value = "";
      }} />
      <p class="quiet">Or drop an .onnx file on a seat. It never leaves your machine.</p>`;
  }
}

definePart("mp-lineup", LineupForm);
