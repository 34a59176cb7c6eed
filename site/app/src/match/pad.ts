/** A person's controls, for any action space: keys, buttons to touch, and sliders. */

import { html, nothing } from "lit";
import { valueIn } from "../ui/fields";
import type { Clicks, Scene } from "../ui/scene";
import type { Frame } from "../worker/clock";
import { type Controls, KEY_SIGNS } from "./controls";

const UNBOUNDED = 1e30;
const MOST_AHEAD = 8;

/** Where the choices are the board's columns, from left to right: the style that puts a button under each. */
function underColumns({ shapes, width, height }: Scene, count: number): string | undefined {
  const columns = Array.from({ length: count }, (_, at) =>
    shapes.find(({ action, kind }) => action === at && kind === "rect"),
  );
  const [first, last] = [columns[0], columns.at(-1)];
  const inRow = columns.every(
    (one, at) => one && one.y === first?.y && one.x > (columns[at - 1]?.x ?? -Infinity),
  );
  if (count < 3 || !inRow || !first || !last) return undefined;
  const share = (last.x + (last.width ?? 0) - first.x) / width;
  return `width: calc(${share} * min(100%, var(--tallest) * ${width / height}))`;
}

export class Pad {
  /** Whether the match takes no move just now, as in a pause. */
  still = false;
  /** Each component of the action that the person holds. */
  #held: number[];
  readonly #rest: number[];
  /** Moves that were made before the match had caught up with the one before. */
  #ahead: number[] = [];
  /** The step at which the person last chose. */
  #chosenAt = -1;
  #columns?: string;

  constructor(
    private readonly controls: Controls,
    private readonly seat: number,
    /** Whether the game runs against a clock. */
    private readonly timed: boolean,
    private readonly send: (components: number[]) => void,
  ) {
    const { sizes, low, high } = controls.space;
    const nearestZero = (at: number) => Math.min(Math.max(0, low?.[at] ?? 0), high?.[at] ?? 0);
    this.#rest = controls.idle < 0 ? sizes.map((_, at) => nearestZero(at)) : [controls.idle];
    this.#held = this.#rest;
  }

  has(key: string): boolean {
    return Object.hasOwn(this.controls.keys, key);
  }

  /** For each new frame: plays the next of a quick run of moves that is legal now. */
  catchUp(frame: Frame): void {
    while (this.#ahead.length && frame.asked.includes(this.seat) && !this.#isBehind(frame)) {
      this.#choose(this.#ahead.shift() as number, frame);
    }
  }

  #isBehind(frame: Frame): boolean {
    return this.controls.walks && !this.timed && this.#chosenAt === frame.step;
  }

  /** Gives whether the key is one of the game's. */
  key({ key, type, repeat }: KeyboardEvent, frame: Frame): boolean {
    const { keys, style } = this.controls;
    const [at, down] = [keys[key], type === "keydown"];
    if (at === undefined) return false;
    if (style === "buttons") {
      if (this.timed) this.#hold(at, Number(down));
      else if (down && !repeat) this.#hold(at, Number(!this.#held[at]));
      return true;
    }
    const value = style === "choice" ? at : this.#range(0)[at];
    if (!down) {
      if (this.#held[0] === value) this.release();
    } else if (style === "sliders") {
      this.#hold(0, value as number);
    } else if (!repeat) {
      this.#choose(at, frame);
    }
    return true;
  }

  /** Keys that are let go elsewhere would otherwise stay down. */
  release(): void {
    const { style, idle, keys } = this.controls;
    const springs =
      style === "choice" ? idle >= 0 : Object.keys(keys).length || style === "buttons";
    if (!this.timed || !springs || `${this.#held}` === `${this.#rest}`) return;
    this.#held = this.#rest;
    this.send(this.#held);
  }

  clicks(frame: Frame): Clicks {
    return ({ action, seat }) => {
      const mine = action != null && (seat ?? this.seat) === this.seat;
      return mine && this.#may(action, frame)
        ? this.#click(() => this.#choose(action, frame))
        : undefined;
    };
  }

  /** A double click places one piece, though the next turn may begin between its halves. */
  #click(move: () => void) {
    return ({ detail }: MouseEvent) => {
      if (this.timed || this.controls.walks || detail === 0 || detail % 2 === 1) move();
    };
  }

  #may(action: number, frame: Frame): boolean {
    return !this.still && Boolean(frame.choices[action]?.legal);
  }

  #choose(action: number, frame: Frame): void {
    if (this.#isBehind(frame) && !this.still) {
      if (this.#ahead.length < MOST_AHEAD) this.#ahead.push(action);
      return;
    }
    if (!this.#may(action, frame)) return;
    [this.#held, this.#chosenAt] = [[action], frame.step];
    this.send(this.#held);
  }

  #hold(at: number, value: number): void {
    if (this.#held[at] === value) return;
    this.#held = this.#held.with(at, value);
    if (this.timed) this.send(this.#held);
  }

  #label(at: number, name = "") {
    const { keys, names } = this.controls;
    const key = Object.keys(keys).find((key) => keys[key] === at);
    const hint = key ? html`<kbd>${KEY_SIGNS[key] ?? key}</kbd>` : nothing;
    const own = name === `action ${at}` ? "" : name;
    const words = own || names[at] || `action ${at}`;
    if (!this.#columns) return html`${hint}${words}`;
    return html`<span aria-hidden="true">${key ?? at + 1}</span><span class="unseen">${words}</span>`;
  }

  #button(at: number) {
    const hold = (value: number) => (event: Event) => {
      if (event instanceof KeyboardEvent && ![" ", "Enter"].includes(event.key)) return;
      if (this.timed) this.#hold(at, value);
    };
    const toggle = (event: Event) => {
      if (this.timed) return;
      this.#hold(at, Number(!this.#held[at]));
      (event.currentTarget as Element).ariaPressed = String(Boolean(this.#held[at]));
    };
    return html`<button type="button" data-button=${at} aria-pressed=${Boolean(this.#held[at])}
      @pointerdown=${hold(1)} @pointerup=${hold(0)} @pointerleave=${hold(0)}
      @pointercancel=${hold(0)} @keydown=${hold(1)} @keyup=${hold(0)} @click=${toggle}
      @contextmenu=${(event: Event) => event.preventDefault()}>${this.#label(at)}</button>`;
  }

  #range(at: number): [number, number] {
    const { sizes, low, high } = this.controls.space;
    const [least, most] = [low?.[at] ?? 0, high?.[at] ?? (sizes[at] ?? 1) - 1];
    return [least < -UNBOUNDED ? -1 : least, most > UNBOUNDED ? 1 : most];
  }

  #slider(at: number) {
    const [least, most] = this.#range(at);
    return html`<label class="quiet">Action ${at + 1}
      <input type="range" min=${least} max=${most}
        step=${this.controls.space.kind === "box" ? "any" : 1} .value=${String(this.#held[at])}
        @input=${(event: Event) => this.#hold(at, Number(valueIn(event)))} /></label>`;
  }

  view(frame: Frame) {
    const { space, style, keys } = this.controls;
    const myTurn = frame.asked.includes(this.seat) && !this.still;
    let controls: unknown[];
    if (style === "choice") {
      this.#columns ??= underColumns(frame.scene, space.sizes[0] ?? 0);
      // Buttons stay focusable out of turn, so that a keyboard keeps its place.
      controls = Array.from(
        { length: space.sizes[0] ?? 0 },
        (
          _,
          at,
        ) => html`<button type="button" data-choice=${at} aria-disabled=${!this.#may(at, frame)}
          @click=${this.#click(() => this.#choose(at, frame))}>
          ${this.#label(at, frame.choices[at]?.name)}</button>`,
      );
    } else if (style === "buttons") {
      // Arrows are laid out as on a keyboard, whichever way the seat faces.
      const signs = Object.keys(KEY_SIGNS);
      const place = (at: number) => signs.findIndex((key) => keys[key] === at);
      const order = [...space.sizes.keys()].sort((one, other) => place(one) - place(other));
      controls = order.map((at) => this.#button(at));
    } else {
      controls = space.sizes.map((_, at) => this.#slider(at));
    }
    const confirm = html`<button type="button" class="primary" aria-disabled=${!myTurn}
      @click=${this.#click(() => myTurn && this.send(this.#held))}>Play this move</button>`;
    // A click leaves the focus with the game, so that Space does not press that button again.
    const keepFocus = (event: MouseEvent) => {
      if (!(event.target as Element).closest("button")) return;
      event.preventDefault();
      (event.currentTarget as Element)
        .closest<HTMLElement>(".arena")
        ?.focus({ preventScroll: true });
    };
    return html`<div class="pad ${this.#columns ? "columns" : ""}" style=${this.#columns ?? nothing}
      role="group" aria-label="Your controls" @mousedown=${keepFocus}>
      ${controls}${this.timed || style === "choice" ? nothing : confirm}
    </div>`;
  }
}
