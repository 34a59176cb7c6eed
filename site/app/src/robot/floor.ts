/** A chequered floor that takes shadows. It only tints the page behind it, so it suits any theme. */

import { Group, Mesh, PlaneGeometry, ShadowMaterial } from "three";
import type { Geom } from "../generated/world";
import { place } from "./solids";

/** How far it reaches from the robot, in radii of the robot. */
const REACH = 12;

const SQUARES = `
  vec2 cell = spot / tile, blur = fwidth(cell) + 1e-4;
  vec2 wave = clamp((abs(fract(cell / 2.0 - 0.25) * 2.0 - 1.0) - 0.5) * 2.0 / blur, -1.0, 1.0);
  float tint = (0.27 + 0.07 * wave.x * wave.y) * (1.0 - smoothstep(0.15, 1.0, length(within)));
  float shade = 0.42 * (1.0 - getShadowMask());
  float both = shade + tint * (1.0 - shade);
  gl_FragColor = vec4(vec3(0.5, 0.54, 0.6) * tint * (1.0 - shade) / max(both, 1e-4), both);
}`;

export class Floor extends Group {
  readonly #sheet: Mesh;

  /** An `endless` floor goes along with the robot, since MuJoCo's planes bear it past their edges. */
  constructor(
    geom: Geom,
    radius: number,
    private readonly endless: boolean,
  ) {
    super();
    const reach = REACH * radius;
    const [x, y] = geom.size.map((half) => (endless || !half ? reach : half));
    const material = new ShadowMaterial({ depthWrite: false });
    material.onBeforeCompile = (shader) => {
      const tile = 2 ** Math.round(Math.log2(radius / 1.5));
      Object.assign(shader.uniforms, { tile: { value: tile }, reach: { value: reach } });
      const shared = "uniform float tile, reach; varying vec2 spot, within;\n";
      shader.vertexShader =
        shared +
        shader.vertexShader.replace(
          /}\s*$/,
          "spot = (modelMatrix * vec4(position, 1.0)).xy; within = position.xy / reach; }",
        );
      shader.fragmentShader = shared + shader.fragmentShader.replace(/}\s*$/, SQUARES);
    };
    this.#sheet = new Mesh(new PlaneGeometry(2 * Number(x), 2 * Number(y)), material);
    this.#sheet.receiveShadow = true;
    this.#sheet.renderOrder = -1;
    place(this.add(this.#sheet), geom.place);
    this.updateMatrixWorld();
  }

  keepUnder(point: Floor["position"]): void {
    if (this.endless) this.#sheet.position.copy(this.worldToLocal(point.clone()).setZ(0));
  }
}
