/** A robot on the page: in 3D where that can be had, and else as a sketch. It can be pushed. */

import { html, nothing, type PropertyValues } from "lit";
import { property, state } from "lit/decorators.js";
import { reason } from "../data/files";
import { definePart, Part } from "../ui/part";
import { reader } from "../ui/reader";
import { keepView, loadView, spareView } from "./loading";
import { Pacer } from "./pacing";
import { sketch } from "./sketch";
import type { Arrow, RobotView } from "./view";
import { between, type Framing, framingOf, type Pose, type Vector, type World } from "./world";

export interface Robot {
  world: World;
  /** The match's first pose, which sets the camera. */
  first: Pose;
  /** It lacks what the 3D view needs, and the whole robot will follow. */
  isSketch?: boolean;
}

const NO_WEBGL = "This browser has no WebGL, so the robot is drawn flat.";
const LOST = "The browser took its graphics away, so the robot is drawn flat.";
/** Poses that follow one another within these times are blended, so that 20 a second look smooth. */
const [SHORTEST_GLIDE, LONGEST_GLIDE] = [25, 600];
const MOST_STEPS_GLIDED = 4;
/** A drag of this share of the view's height is the strongest push. */
const LONGEST_DRAG = 0.4;
const LEAST_DRAG_PIXELS = 8;

export class RobotPart extends Part {
  @property({ attribute: false }) robot!: Robot;
  @property({ attribute: false }) pose!: Pose;
  @property({ attribute: false }) step = 0;
  @property({ attribute: false }) label = "";
  @property({ attribute: false }) arrow?: Arrow;
  /** Where this is given, dragging a body pushes it. */
  @property({ attribute: false }) onPush?: (push: Arrow) => void;
  @state() private trouble = "";
  /** The robot that the 3D view has loaded. */
  @state() private loaded?: Robot;
  #framing!: Framing;
  #canvas?: HTMLCanvasElement;
  #view?: RobotView;
  #glide?: { from: Pose; began: number; lasts: number };
  #shown?: Pose;
  #posedAt = 0;
  #aimed?: Arrow;
  readonly #redraw = new Pacer((sharpness) => this.#draw(sharpness)).request;
  #inSight = true;
  // Each reports once at the start, when nothing has changed. A slow device feels that frame.
  readonly #sizes = new ResizeObserver(() => this.#view?.fits || this.#redraw());
  readonly #sights = new IntersectionObserver((entries) => {
    const wasHidden = !this.#inSight;
    this.#inSight = Boolean(entries.at(-1)?.isIntersecting);
    if (wasHidden) this.#redraw();
  });

  /** A direction on the screen, in the world's axes. */
  toward(right: number, up: number): Vector {
    return this.#view?.toward(right, up) ?? [right, 0, up];
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#sizes.observe(this);
    this.#sights.observe(this);
    // Before the camera's own controls hear of them.
    this.addEventListener("pointerdown", this.#grab, true);
    this.addEventListener("wheel", this.#onWheel, true);
    this.addEventListener("touchstart", this.#onTouch, { passive: false });
    this.addEventListener("keydown", this.#onKey);
    for (const type of ["webglcontextlost", "webglcontextrestored"])
      this.addEventListener(type, this.#onGraphics, true);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#sizes.disconnect();
    this.#sights.disconnect();
    if (this.#view) keepView(this.#view);
    this.#canvas?.remove();
    this.#view = this.#canvas = undefined;
  }

  protected override willUpdate(changed: PropertyValues): void {
    if (!this.#canvas && this.isConnected) {
      this.#view = spareView();
      this.#canvas = this.#view?.canvas ?? document.createElement("canvas");
    }
    if (changed.has("robot")) this.#framing = framingOf(this.robot.world, this.robot.first);
    if (!changed.has("pose")) return;
    const now = performance.now();
    const [lasts, steps] = [now - this.#posedAt, this.step - Number(changed.get("step"))];
    const flows = steps > 0 && steps <= MOST_STEPS_GLIDED && !changed.has("robot");
    const glides = flows && lasts > SHORTEST_GLIDE && lasts < LONGEST_GLIDE;
    this.#glide = glides && this.#shown ? { from: this.#shown, began: now, lasts } : undefined;
    this.#posedAt = now;
  }

  protected override updated(changed: PropertyValues): void {
    if (changed.has("robot") && !this.robot.isSketch) {
      this.#load(this.robot).catch((error) => {
        this.trouble = reason(error);
      });
    }
    this.#redraw();
  }

  async #load(robot: Robot): Promise<void> {
    await reader;
    const canvas = this.#canvas;
    if (!canvas?.getContext("webgl2", { antialias: true })) throw new Error(NO_WEBGL);
    const View = await loadView();
    if (!this.isConnected || robot !== this.robot) return;
    this.#view ??= new View(canvas);
    this.#view.redraw = this.#redraw;
    await this.#view.load(robot.world, this.#framing);
    if (robot === this.robot) [this.loaded, this.trouble] = [robot, ""];
  }

  #draw(sharpness: number): void {
    if (!this.#view || this.loaded !== this.robot || !this.#inSight) return;
    const [now, glide] = [performance.now(), this.#glide];
    const share = glide ? (now - glide.began) / glide.lasts : 1;
    this.#shown = glide && share < 1 ? between(glide.from, this.pose, share) : this.pose;
    this.#view.draw(this.#shown, this.#aimed ?? this.arrow, sharpness);
    this.dataset.drawn = String(this.step);
    if (share < 1) this.#redraw();
  }

  #grab = (event: PointerEvent): void => {
    const [view, canvas] = [this.#view, event.target];
    if (!view || !this.onPush || event.button || !event.isPrimary) return;
    const body = view.bodyAt(event.offsetX, event.offsetY);
    if (body === undefined || !(canvas instanceof HTMLCanvasElement)) return;
    event.stopPropagation();
    const dragging = new AbortController();
    const follow = ({ type, clientX, clientY, pointerId }: PointerEvent) => {
      if (pointerId !== event.pointerId) return;
      const [right, up] = [clientX - event.clientX, event.clientY - clientY];
      const pixels = Math.hypot(right, up);
      const full = Math.max(pixels, LONGEST_DRAG * canvas.clientHeight);
      const push = { body, direction: view.toward(right / full, up / full) };
      this.#aimed = pixels < LEAST_DRAG_PIXELS ? undefined : push;
      if (type === "pointerup" && this.#aimed) this.onPush?.(push);
      if (type !== "pointermove") {
        this.#aimed = undefined;
        dragging.abort();
      }
      this.#redraw();
    };
    for (const type of ["pointermove", "pointerup", "pointercancel"] as const)
      addEventListener(type, follow, { signal: dragging.signal });
    this.classList.add("held");
    dragging.signal.onabort = () => this.classList.remove("held");
  };

  /** A finger that holds a body must not scroll the page. */
  #onTouch = (event: TouchEvent): void => {
    if (this.classList.contains("held")) event.preventDefault();
  };

  /** The wheel scrolls the page until the view has been clicked. A pinch always zooms. */
  #onWheel = (event: WheelEvent): void => {
    if (!event.ctrlKey && !this.matches(":focus-within")) event.stopPropagation();
  };

  #onKey = (event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (this.#view?.press(event.key)) event.preventDefault();
  };

  #onGraphics = ({ type }: Event): void => {
    this.trouble = type === "webglcontextlost" ? LOST : "";
  };

  protected override render() {
    const [canvas, isSolid] = [this.#canvas, this.loaded && !this.trouble];
    if (!canvas) return nothing;
    canvas.classList.toggle("waiting", !isSolid);
    const ariaLabel = `${this.label}, in 3D. Arrow keys turn the view, plus and minus zoom, and 0 resets it.`;
    Object.assign(canvas, { tabIndex: 0, role: "img", ariaLabel });
    return html`${canvas}
      ${isSolid ? nothing : sketch(this.robot.world, this.#framing, this.pose, this.label)}
      ${this.trouble ? html`<p class="quiet flat" role="status">${this.trouble}</p>` : nothing}`;
  }
}

definePart("mp-robot", RobotPart);
