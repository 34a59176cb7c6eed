/** The reader's pushes in a live match: how hard they are, the buttons for them, and what they did. */

import { html, nothing } from "lit";
import { number } from "../ui/words";
import type { Frame } from "../worker/clock";
import type { WantedPush } from "../worker/robots";
import type { Posed } from "./opening";
import type { Robot } from "./robot";
import "./robot";
import type { Arrow } from "./view";
import { framingOf, type Pose, type Vector } from "./world";

const GRAVITY = 9.81;
/** As long as games/adapters/physics.py has a push last. */
const PUSH_SECONDS = 0.1;
/** The strongest push would lift a free robot by this many of its own radii. */
const HIGHEST_LEAP = 1.25;
const BUTTON_STRENGTH = 0.5;
/** An arrow stays for longer than its push, which is too brief to see. */
const SHOWN_SECONDS = 0.6;
const WAITING = "The push is waiting. It acts when you resume.";
const BUTTONS: [name: string, sign: string, right: number, up: number][] = [
  ["Push left", "←", -1, 0],
  ["Push up", "↑", 0, 1],
  ["Push right", "→", 1, 0],
];

export class Pusher {
  /** Called for each push, whose arrow shows at once, even in a pause. */
  onChange = () => {};
  readonly #robot: Robot;
  /** In metres a second: what the strongest push adds to a free robot's speed. */
  readonly #kick: number;
  /** The latest push, and the step that was on show when it was given. */
  #given?: { arrow: Arrow; step: number };
  /** How many pushes were given. A frame lists only those that have reached a step. */
  #sent = 0;

  constructor(
    { scene }: Frame,
    private readonly rate: number,
    private readonly send: (push: WantedPush) => void,
  ) {
    this.#robot = { world: scene.world, first: scene.pose } as Robot;
    const { radius } = framingOf(this.#robot.world, this.#robot.first);
    this.#kick = Math.sqrt(2 * GRAVITY * HIGHEST_LEAP * radius);
  }

  #push(arrow: Arrow, step: number): void {
    const { body, direction } = arrow;
    const newtons = (Number(this.#robot.world.bodies[body]?.mass) * this.#kick) / PUSH_SECONDS;
    this.#given = { arrow, step };
    this.#sent++;
    this.send({ body, force: direction.map((part) => Number((part * newtons).toPrecision(3))) });
    this.onChange();
  }

  /** One episode of the match. `step` is the match's own, which goes on while either does. */
  posed(episode: Frame, step: number): Posed {
    const given = this.#given;
    const isFresh = given && !episode.ending && step < given.step + SHOWN_SECONDS * this.rate;
    return {
      robot: this.#robot,
      pose: episode.scene.pose as Pose,
      step: episode.step,
      arrow: isFresh ? given.arrow : undefined,
      onPush: episode.ending ? undefined : (arrow) => this.#push(arrow, step),
    };
  }

  /** The latest push that the game has taken, in words. */
  #told(frame: Frame): string {
    const push = frame.pushes?.at(-1);
    if (!push) return "";
    const part = this.#robot.world.bodies[push.body]?.name || `body ${push.body}`;
    const force = `${number(Math.hypot(...push.force), 0)} N`;
    const reached = [frame, frame.beside].every(
      (one) => one && (!one.ending || one.step > push.step),
    );
    return `Pushed ${reached ? "each" : "the"} ${part} with ${force} at step ${number(push.step)}.`;
  }

  /** The buttons push the body that the camera follows, or else the end of an arm. */
  view(frame: Frame, step: number, paused: boolean, toward: (right: number, up: number) => Vector) {
    const { follows, bodies, geoms } = this.#robot.world;
    const heaviest = Math.max(...bodies.map(({ mass }) => mass));
    if (!heaviest) return nothing;
    const last = geoms.findLast(({ body }) => bodies[body]?.mass === heaviest);
    const body = follows || (last?.body ?? bodies.findLastIndex(({ mass }) => mass === heaviest));
    const buttons = BUTTONS.map(([name, sign, right, up]) => {
      const press = () => {
        const direction = toward(right * BUTTON_STRENGTH, up * BUTTON_STRENGTH);
        this.#push({ body, direction }, step);
      };
      return html`<button type="button" class="push" aria-label=${name} @click=${press}>Push ${sign}</button>`;
    });
    const isPair = frame.beside && !frame.ending && !frame.beside.ending;
    const both = isPair ? " Both robots get the same push at the same step." : "";
    const isOver = Boolean(frame.ending && (frame.beside ?? frame).ending);
    const hint = isOver
      ? ""
      : html`<span class="dragging">Drag a body and let go to push it.</span>${both}`;
    const waits = paused && !isOver && this.#sent > (frame.pushes?.length ?? 0);
    const words = waits ? WAITING : this.#told(frame) || hint;
    return html`<div class="pad" role="group" aria-label="Push the robot" ?hidden=${isOver}>
        ${buttons}</div>
      <p class="quiet pushed" role="status">${words}</p>`;
  }
}
