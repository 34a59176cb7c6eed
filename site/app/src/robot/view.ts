/** One robot in three.js: its lights, its camera, and the arrow of a push. */

import {
  ConeGeometry,
  CylinderGeometry,
  DirectionalLight,
  Group,
  HemisphereLight,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  PerspectiveCamera,
  Raycaster,
  Scene,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { Floor } from "./floor";
import { buildBodies, place } from "./solids";
import type { Framing, Pose, Vector, World } from "./world";

/** A push as it is drawn. The longest `direction` has length 1. */
export interface Arrow {
  body: number;
  direction: Vector;
}

const UP = new Vector3(0, 0, 1);
const SUN = new Vector3(-1.2, -1.6, 4);
const DEGREES_IN_VIEW = 35;
/** In radii of the robot. */
const DISTANCE = 4.4;
const SHADOWED = 2.2;
const NEAR_PIXELS = 24;
const TURN_RADIANS = 0.15;
const KEYS: Record<string, (controls: OrbitControls) => void> = {
  ArrowLeft: (controls) => controls.rotateLeft(TURN_RADIANS),
  ArrowRight: (controls) => controls.rotateLeft(-TURN_RADIANS),
  ArrowUp: (controls) => controls.rotateUp(TURN_RADIANS),
  ArrowDown: (controls) => controls.rotateUp(-TURN_RADIANS),
  "+": (controls) => controls.dollyIn(0.85),
  "=": (controls) => controls.dollyIn(0.85),
  "-": (controls) => controls.dollyOut(0.85),
  "0": (controls) => controls.reset(),
};

/** Where the reader looks from, in radii of the robot. The views of a pair share one. */
class Viewpoint extends PerspectiveCamera {
  readonly start: Vector3;
  readonly views = new Set<RobotView>();

  constructor({ elevation, azimuth }: Framing) {
    super();
    const side = new Vector3(Math.sin(azimuth), -Math.cos(azimuth), Math.tan(elevation));
    this.start = side.setLength(DISTANCE);
    this.position.copy(this.start);
    this.up.copy(UP);
  }
}

const viewpoints = new WeakMap<Node, Viewpoint>();

export class RobotView {
  readonly #renderer: WebGLRenderer;
  readonly #scene = new Scene();
  readonly #camera = new PerspectiveCamera(DEGREES_IN_VIEW);
  readonly #sun = new DirectionalLight(0xffffff, 1.9);
  readonly #lamp = new DirectionalLight(0xffffff, 0.7);
  readonly #arrow = arrowShape();
  readonly #stage = new Group();
  #bodies: Group[] = [];
  /** Those that a force can move. */
  #pushable: Group[] = [];
  #floors: Floor[] = [];
  #framing?: Framing;
  #viewpoint?: Viewpoint;
  #controls?: OrbitControls;
  /** Asks for a call of `draw`. */
  redraw?: () => void;

  /** Throws where there is no WebGL. */
  constructor(readonly canvas: HTMLCanvasElement) {
    this.#renderer = new WebGLRenderer({ canvas, alpha: true, antialias: true });
    this.#renderer.shadowMap.enabled = true;
    this.#sun.castShadow = true;
    this.#sun.shadow.radius = 2;
    const sky = new HemisphereLight(0xffffff, 0x6a6a72, 1.1);
    sky.position.copy(UP);
    this.#camera.up.copy(UP);
    this.#scene.add(sky, this.#sun, this.#sun.target, this.#lamp, this.#stage, this.#arrow);
  }

  async load(world: World, framing: Framing): Promise<void> {
    const [bodies, { radius }] = [await buildBodies(world), framing];
    const earlier = [...this.#stage.children];
    const floors = world.geoms.filter(({ kind }) => kind === "floor");
    const endless = world.follows > 0 && floors.length === 1;
    this.#floors = floors.map((geom) => new Floor(geom, radius, endless));
    [this.#bodies, this.#framing] = [bodies, framing];
    this.#pushable = bodies.filter((_, at) => world.bodies[at]?.mass);
    this.#stage.clear().add(...bodies, ...this.#floors);
    // In this order, the new materials take over the earlier ones' shaders.
    if (earlier.length) this.#renderer.compile(this.#stage, this.#camera, this.#scene);
    for (const object of earlier) object.traverse(free);
    const side = SHADOWED * radius;
    const box = { left: -side, right: side, top: side, bottom: -side, near: 0, far: 12 * radius };
    Object.assign(this.#sun.shadow.camera, box).updateProjectionMatrix();
    this.#sun.shadow.normalBias = radius / 100;
    Object.assign(this.#camera, { near: radius / 20, far: 200 * radius });
    if (!this.#controls) this.#listen(framing);
  }

  #listen(framing: Framing): void {
    const root = this.canvas.getRootNode();
    const viewpoint = viewpoints.get(root) ?? new Viewpoint(framing);
    viewpoints.set(root, viewpoint);
    viewpoint.views.add(this);
    const controls = new OrbitControls(viewpoint, this.canvas);
    const limits = { minDistance: 1.5, maxDistance: 6 * DISTANCE, maxPolarAngle: Math.PI / 2 };
    Object.assign(controls, { ...limits, enablePan: false, position0: viewpoint.start });
    controls.addEventListener("change", () => {
      for (const view of viewpoint.views) view.redraw?.();
    });
    // A finger that moves up or down still scrolls the page.
    this.canvas.style.touchAction = "pan-y";
    [this.#viewpoint, this.#controls] = [viewpoint, controls];
  }

  /** Turns or zooms, and says whether the key is one that does. */
  press(key: string): boolean {
    if (this.#controls) KEYS[key]?.(this.#controls);
    return key in KEYS;
  }

  /** Whether the canvas has kept its size since it was last drawn. */
  get fits(): boolean {
    const { x, y } = this.#renderer.getSize(new Vector2());
    return x === this.canvas.clientWidth && y === this.canvas.clientHeight;
  }

  /** `sharpness` is the canvas's pixels to a CSS pixel. */
  draw(pose: Pose, arrow: Arrow | undefined, sharpness: number): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!this.#framing || !this.#viewpoint || !width || !height) return;
    const { radius } = this.#framing;
    if (!this.fits || this.#renderer.getPixelRatio() !== sharpness)
      this.#renderer.setDrawingBufferSize(width, height, sharpness);
    for (const [at, body] of this.#bodies.entries()) place(body, pose, at);
    const focus = new Vector3(...this.#framing.focus(pose));
    for (const floor of this.#floors) floor.keepUnder(focus);
    this.#camera.position.copy(focus).addScaledVector(this.#viewpoint.position, radius);
    this.#camera.lookAt(focus);
    Object.assign(this.#camera, { aspect: width / height, zoom: Math.min(1, width / height) });
    this.#camera.updateProjectionMatrix();
    this.#lamp.position.copy(this.#viewpoint.position);
    this.#sun.target.position.copy(focus);
    this.#sun.position.copy(focus).addScaledVector(SUN, radius);
    this.#aim(arrow, radius);
    this.#renderer.render(this.#scene, this.#camera);
  }

  #aim(arrow: Arrow | undefined, radius: number): void {
    const body = this.#bodies[arrow?.body ?? -1];
    this.#arrow.visible = Boolean(body);
    if (!arrow || !body) return;
    const direction = new Vector3(...arrow.direction);
    const solids = body.children.map((solid) => solid.getWorldPosition(new Vector3()));
    this.#arrow.position.copy(solids[0] ?? body.position);
    this.#arrow.scale.setScalar(radius * (0.25 + direction.length()));
    this.#arrow.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), direction.normalize());
  }

  /** The body that can be pushed at a point of the canvas, or near enough for a finger. */
  bodyAt(x: number, y: number): number | undefined {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const ray = new Raycaster();
    for (let tried = 0; tried <= 48; tried++) {
      // Outward along a sunflower's spiral, which covers a disc evenly.
      const [reach, angle] = [NEAR_PIXELS * Math.sqrt(tried / 48), 2.4 * tried];
      const [left, top] = [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
      ray.setFromCamera(new Vector2((2 * left) / width - 1, 1 - (2 * top) / height), this.#camera);
      const [hit] = ray.intersectObjects(this.#pushable);
      if (hit) return this.#bodies.indexOf(hit.object.parent as Group);
    }
    return undefined;
  }

  /** A direction on the screen, in the world's axes. */
  toward(right: number, up: number): Vector {
    return new Vector3(right, up, 0).applyQuaternion(this.#camera.quaternion).toArray();
  }

  get isLost(): boolean {
    return this.#renderer.getContext().isContextLost();
  }

  /** Call this when its canvas leaves the page. It can then `load` another robot, elsewhere. */
  leave(): void {
    this.#viewpoint?.views.delete(this);
    this.#controls?.dispose();
    this.#viewpoint = this.#controls = this.redraw = undefined;
  }

  /** A page may hold only a few WebGL contexts. */
  dispose(): void {
    this.#renderer.dispose();
    this.#renderer.forceContextLoss();
  }
}

function free(object: Object3D): void {
  if (!(object instanceof Mesh)) return;
  for (const held of [object.geometry, object.material.map, object.material]) held?.dispose();
}

function arrowShape(): Group {
  const material = new MeshBasicMaterial({ color: 0x12a594, depthTest: false, transparent: true });
  const shaft = new CylinderGeometry(0.03, 0.03, 0.75).translate(0, 0.375, 0);
  const head = new ConeGeometry(0.09, 0.25).translate(0, 0.875, 0);
  return new Group().add(new Mesh(shaft, material), new Mesh(head, material));
}
