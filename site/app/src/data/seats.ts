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

/** The names of those that can take a seat. */
export const playersFor = ({ game, players }: Protocol, seat: number): string[] =>
  players.filter((player) => alike(game, player.seat ?? 0, seat)).map(({ name }) => name);
