/** A person's controls, for any action space: keys, buttons to touch, and sliders. */

import { html, nothing } from "lit";
import type { GameEntry } from "../generated/protocol";
import { valueIn } from "../ui/fields";
import type { Clicks } from "../ui/scene";
import type { Frame } from "../worker/clock";

const KEY_SIGNS: Record<string, string> = {
  ArrowLeft: "←",
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowRight: "→",
  " ": "space",
};
const MOST_BUTTONS = 64;
const UNBOUNDED = 1e30;

function defaultKeys(count: number, isChoice: boolean): Record<string, number> {
  if (count === 2 && isChoice) return { ArrowLeft: 0, ArrowRight: 1 };
  return Object.fromEntries(Array.from({ length: Math.min(count, 9) }, (_, at) => [at + 1, at]));
}

export class Pad {
  /** Each component of the action that the person holds. */
  #held: number[];
  readonly #keys: Record<string, number>;
  readonly #style: "buttons" | "choice" | "sliders";

  constructor(
    private readonly game: GameEntry,
    private readonly seat: number,
    private readonly send: (components: number[]) => void,
  ) {
    const { kind, sizes, low, high } = game.actions;
    const [first = 0] = sizes;
    const isChoice = kind === "discrete" && sizes.length === 1 && first <= MOST_BUTTONS;
    this.#style = kind === "buttons" ? "buttons" : isChoice ? "choice" : "sliders";
    this.#held = sizes.map((_, at) => Math.min(Math.max(0, low?.[at] ?? 0), high?.[at] ?? 0));
    const keyed = this.#style === "sliders" ? 0 : isChoice ? first : sizes.length;
    this.#keys = game.keys?.[seat] ?? defaultKeys(keyed, isChoice);
  }

  key(event: KeyboardEvent, frame: Frame): void {
    const [at, down] = [this.#keys[event.key], event.type === "keydown"];
    const inField = (event.target as Element).matches("input, select");
    if (at === undefined || inField || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (this.#style === "buttons") this.#hold(at, Number(down));
    else if (down && !event.repeat) this.#choose(at, frame);
  }

  /** Keys that are let go elsewhere would otherwise stay down. */
  release(): void {
    if (this.#style !== "buttons" || !this.game.rate || !this.#held.some(Boolean)) return;
    this.#held = this.#held.map(() => 0);
    this.send(this.#held);
  }

  clicks(frame: Frame): Clicks {
    return ({ action, seat }) => {
      const mine = action != null && (seat ?? this.seat) === this.seat;
      return mine && frame.choices[action]?.legal ? () => this.#choose(action, frame) : undefined;
    };
  }

  #choose(action: number, frame: Frame): void {
    if (!frame.choices[action]?.legal) return;
    this.#held = [action];
    this.send(this.#held);
  }

  #hold(at: number, value: number): void {
    if (this.#held[at] === value) return;
    this.#held = this.#held.with(at, value);
    if (this.game.rate) this.send(this.#held);
  }

  #label(at: number, name: string | undefined) {
    const key = Object.keys(this.#keys).find((key) => this.#keys[key] === at);
    const hint = key ? html`<kbd>${KEY_SIGNS[key] ?? key}</kbd>` : nothing;
    return html`${hint}${name || this.game.actions.names?.[at] || `action ${at}`}`;
  }

  #button(at: number) {
    const hold = (value: number) => (event: Event) => {
      if (event instanceof KeyboardEvent && ![" ", "Enter"].includes(event.key)) return;
      if (this.game.rate) this.#hold(at, value);
    };
    const toggle = (event: Event) => {
      if (this.game.rate) return;
      this.#hold(at, Number(!this.#held[at]));
      (event.currentTarget as Element).ariaPressed = String(Boolean(this.#held[at]));
    };
    return html`<button type="button" data-button=${at} aria-pressed=${Boolean(this.#held[at])}
      @pointerdown=${hold(1)} @pointerup=${hold(0)} @pointerleave=${hold(0)}
      @pointercancel=${hold(0)} @keydown=${hold(1)} @keyup=${hold(0)} @click=${toggle}
      @contextmenu=${(event: Event) => event.preventDefault()}>${this.#label(at, "")}</button>`;
  }

  #slider(size: number, at: number) {
    const { kind, low, high } = this.game.actions;
    const [least, most] = [low?.[at] ?? 0, high?.[at] ?? size - 1];
    return html`<label class="quiet">Action ${at + 1}
      <input type="range" min=${least < -UNBOUNDED ? -1 : least} max=${most > UNBOUNDED ? 1 : most}
        step=${kind === "box" ? "any" : 1} .value=${String(this.#held[at])}
        @input=${(event: Event) => this.#hold(at, Number(valueIn(event)))} /></label>`;
  }

  view(frame: Frame) {
    const { sizes } = this.game.actions;
    const myTurn = frame.asked.includes(this.seat);
    let controls: unknown[];
    if (this.#style === "choice") {
      // Buttons stay focusable out of turn, so that a keyboard keeps its place.
      controls = Array.from({ length: sizes[0] ?? 0 }, (_, at) => {
        const { name, legal } = frame.choices[at] ?? {};
        return html`<button type="button" data-choice=${at} aria-disabled=${!legal}
          @click=${() => this.#choose(at, frame)}>${this.#label(at, name)}</button>`;
      });
    } else if (this.#style === "buttons") {
      // Arrows are laid out as on a keyboard, whichever way the seat faces.
      const signs = Object.keys(KEY_SIGNS);
      const place = (at: number) => signs.findIndex((key) => this.#keys[key] === at);
      const order = [...sizes.keys()].sort((one, other) => place(one) - place(other));
      controls = order.map((at) => this.#button(at));
    } else {
      controls = sizes.map((size, at) => this.#slider(size, at));
    }
    const confirm = html`<button type="button" class="primary" aria-disabled=${!myTurn}
      @click=${() => myTurn && this.send(this.#held)}>Play this move</button>`;
    return html`<div class="pad" role="group" aria-label="Your controls">
      ${controls}${this.game.rate || this.#style === "choice" ? nothing : confirm}
    </div>`;
  }
}
