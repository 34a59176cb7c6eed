/** Seats that differ in what they see and do, as in games/seats.py. */

import type { GameEntry, Protocol } from "../generated/protocol";

/** What an address calls each seat. */
export const SEAT_LETTERS = [..."abcdefghijklmnop"];

export const spacesOf = (game: GameEntry, seat: number) =>
  game.spaces?.[seat] ?? { observation: game.observation, actions: game.actions };

export const alike = (game: GameEntry, one: number, other: number): boolean =>
  JSON.stringify(spacesOf(game, one)) === JSON.stringify(spacesOf(game, other));

/** Whether it has two seats, and every player can take both. */
export const isDuel = (game: GameEntry): boolean => game.seats.length === 2 && !game.spaces;

interface Side {
  seats: number[];
  entrants: { players: string[] }[];
}

/** Of a study of sides, partners or tables, as in kinds/seating/design.py. */
export const sidesOf = ({ design }: Protocol) => (design as { sides?: Side[] }).sides;

export const byPoints = ({ design }: Protocol): boolean =>
  (design as { rank_by?: string }).rank_by === "points";

/** The names of those that can take a seat. */
export function playersFor(protocol: Protocol, seat: number): string[] {
  const side = sidesOf(protocol)?.find(({ seats }) => seats.includes(seat));
  if (side) return side.entrants.map(({ players }) => players[side.seats.indexOf(seat)] as string);
  const { game, players } = protocol;
  return players.filter((player) => alike(game, player.seat ?? 0, seat)).map(({ name }) => name);
}
