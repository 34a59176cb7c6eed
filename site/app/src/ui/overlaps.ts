/** Pieces that share a cell would hide each other, so they are drawn smaller and side by side. */

import type { Shape } from "./scene";

const SHRINK = 0.62;
const GROUND = ["paper", "panel"];

const isPiece = ({ kind, radius, color, opacity }: Shape) =>
  kind === "circle" && Boolean(radius) && (opacity ?? 1) === 1 && !GROUND.includes(color ?? "");
const together = (one: Shape, other: Shape) => one.x === other.x && one.y === other.y;

/** Only a disc in a seat's colour counts as hiding another. Text that follows a disc is its label. */
export function sideBySide(shapes: Shape[]): Shape[] {
  const placed = [...shapes];
  for (let top = shapes.length - 1; top > 0; top--) {
    const cover = shapes[top] as Shape;
    if (!cover.color?.startsWith("seat") || !isPiece(cover) || placed[top] !== cover) continue;
    const radius = cover.radius as number;
    const pile = [...shapes.keys()].filter((at) => {
      const one = shapes[at] as Shape;
      return at <= top && together(one, cover) && isPiece(one) && (one.radius as number) <= radius;
    });
    if (pile.length < 2) continue;
    for (const [place, at] of pile.entries()) {
      const angle = Math.PI * (1.25 + (2 * place) / pile.length);
      const x = cover.x + SHRINK * radius * Math.cos(angle);
      const y = cover.y + SHRINK * radius * Math.sin(angle);
      const [piece, label] = [shapes[at] as Shape, shapes[at + 1]];
      placed[at] = { ...piece, x, y, radius: Math.min(piece.radius as number, SHRINK * radius) };
      if (label?.kind === "text" && together(label, piece)) {
        placed[at + 1] = { ...label, x, y, size: SHRINK * (label.size ?? 1) };
      }
    }
  }
  return placed;
}
