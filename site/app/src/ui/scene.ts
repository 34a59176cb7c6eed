/** The one renderer for every game: games/scene.py's shapes, as SVG. */

import { html, nothing, svg } from "lit";
import { guard } from "lit/directives/guard.js";
import type { World } from "../generated/world";
import { sideBySide } from "./overlaps";

export interface Shape {
  kind?: string | null;
  x: number;
  y: number;
  width?: number;
  height?: number;
  radius?: number;
  color?: string;
  opacity?: number;
  text?: string;
  size?: number;
  align?: string;
  mono?: boolean;
  action?: number;
  seat?: number;
  /** Of what games/pygame_stand_in records: a path, a sprite or lettering. */
  matrix?: string;
}

export interface Scene {
  width: number;
  height: number;
  shapes: Shape[];
  caption?: string;
  /** Of a robot, as games/world.py has them. They take the place of the shapes. */
  pose?: number[];
  world?: World;
  /** Each PNG that a recorded picture uses, in base64. */
  [sprite: `sprite-${string}`]: string | undefined;
  /** The sprite of each seat's pieces. */
  [piece: `piece${number}`]: `sprite-${string}` | undefined;
}

/** What a click on a shape does, if anything. */
export type Clicks = (shape: Shape) => ((event: MouseEvent) => void) | undefined;

const ROLES = new Set(["seat0", "seat1", "ink", "muted", "paper", "panel", "accent"]);
const ANCHORS: Record<string, string> = { center: "middle", right: "end" };
// Browsers round or refuse very small font sizes, so text is set at this size and scaled.
const FONT = 32;

function paint(color: string): string {
  if (ROLES.has(color)) return `var(--${color === "panel" ? "board" : color})`;
  return /^(#[0-9a-f]{3,8}|[a-z]+)$/i.test(color) ? color : "var(--ink)";
}

function outline(shape: Shape) {
  const { x, y } = shape;
  const matrix = shape.matrix ? `matrix(${shape.matrix})` : nothing;
  const [width, height, radius] = [shape.width ?? 0, shape.height ?? 0, shape.radius ?? 0];
  switch (shape.kind) {
    case "rect":
      return svg`<rect x=${x} y=${y} width=${Math.max(width, 0)} height=${Math.max(height, 0)}
        rx=${radius} />`;
    case "circle":
      return svg`<circle cx=${x} cy=${y} r=${radius} />`;
    case "dome":
      return svg`<path d="M${x - radius} ${y}a${radius} ${radius} 0 0 1 ${2 * radius} 0z" />`;
    case "line":
      return svg`<line x1=${x} y1=${y} x2=${x + width} y2=${y + height}
        stroke-width=${shape.size ?? 0.1} />`;
    case "text":
      return svg`<text transform="translate(${x} ${y}) scale(${(shape.size ?? 1) / FONT})"
        font-size=${FONT} dy="0.35em" text-anchor=${ANCHORS[shape.align ?? ""] ?? "start"}
        class=${shape.mono ? "mono" : ""}>${shape.text}</text>`;
    case "image":
      return svg`<image x=${x} y=${y} width=${width} height=${height}
        href="data:image/png;base64,${shape.text}" />`;
    case "path":
      return svg`<path d=${shape.text} transform=${matrix}
        class=${shape.size ? "stroked" : ""} stroke-width=${shape.size} />`;
    case "sprite":
      return svg`<use href="#${shape.text}" transform=${matrix}
        class=${shape.size ? "" : "blocky"} />`;
    case "lettering":
      return svg`<text transform=${matrix} font-size=${shape.size}
        dy="0.35em">${shape.text}</text>`;
    default:
      return nothing;
  }
}

export const isPicture = ({ shapes }: Scene): boolean =>
  ["image", "path", "sprite", "lettering"].includes(shapes[0]?.kind ?? "");

const png = (data: string | undefined) => `data:image/png;base64,${data}`;

export function drawPiece(scene: Scene, seat: number) {
  const sprite = scene[`piece${seat}`];
  return sprite ? html`<img class="piece" alt="" src=${png(scene[sprite])} />` : nothing;
}

export function drawScene(scene: Scene, label: string, clicks?: Clicks) {
  const shapes = sideBySide(scene.shapes).map((shape) => {
    const click = clicks?.(shape);
    const style = `color:${paint(shape.color ?? "ink")};opacity:${Number(shape.opacity ?? 1)}`;
    return svg`<g style=${style} data-action=${click ? shape.action : nothing}
      @click=${click}>${outline(shape)}</g>`;
  });
  const sprites = Object.entries(scene).map(([name, data]) =>
    name.startsWith("sprite-") && data
      ? svg`<image id=${name} width="1" height="1" preserveAspectRatio="none"
          href=${guard([data], () => png(data))} />`
      : nothing,
  );
  // The inner frame cuts off what a game draws beyond its picture.
  return html`<svg class="scene" viewBox="0 0 ${scene.width} ${scene.height}" role="img"
    aria-label=${scene.caption ? `${label}. ${scene.caption}` : label}><defs>${sprites}</defs>
    <svg width=${scene.width} height=${scene.height}
      overflow=${isPicture(scene) ? "hidden" : "visible"}>${shapes}</svg></svg>`;
}
