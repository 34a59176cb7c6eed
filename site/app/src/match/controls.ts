/** What a seat's actions are called, and which keys play them. */

import { spacesOf } from "../data/seats";
import type { Study } from "../data/study";
import type { GameEntry } from "../generated/protocol";

export interface Controls {
  space: GameEntry["actions"];
  style: "buttons" | "choice" | "sliders";
  /** Empty where the game only numbers its actions. */
  names: string[];
  /** The button or choice that each key stands for; for a lone slider, its low or high end. */
  keys: Record<string, number>;
  /** The choice that does nothing, or -1. */
  idle: number;
  /** Whether the choices are directions, which a person makes in quick runs. */
  walks: boolean;
}

export const KEY_SIGNS: Record<string, string> = {
  ArrowLeft: "←",
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowRight: "→",
  " ": "space",
};
const DIRECTIONS = {
  ArrowLeft: /\b(left|west)\b/i,
  ArrowUp: /\b(up|north)\b/i,
  ArrowDown: /\b(down|south)\b/i,
  ArrowRight: /\b(right|east)\b/i,
};
const IDLE = /^(wait$|no.?op|no action|do nothing|don.t )/i;
const SIDEWAYS = { ArrowLeft: 0, ArrowRight: 1 };
const MOST_BUTTONS = 64;

/** Arrows for actions that name a direction. A digit is the number that its action shows. */
function defaultKeys(count: number, names: string[], isChoice: boolean): Record<string, number> {
  const keys: Record<string, number> = {};
  for (const [key, word] of Object.entries(DIRECTIONS)) {
    const named = names.filter((name) => word.test(name));
    if (named.length === 1) keys[key] = names.indexOf(named[0] as string);
  }
  if (count === 2 && isChoice && Object.keys(keys).length < 2) return SIDEWAYS;
  const [arrowed, first] = [Object.values(keys), names.length ? 1 : 0];
  for (let at = 0; at < count && at + first < 10; at++) {
    if (!arrowed.includes(at)) keys[at + first] = at;
  }
  return keys;
}

export function controlsOf({ protocol: { game }, provision }: Study, seat: number): Controls {
  const space = spacesOf(game, seat).actions;
  const [{ kind, sizes }, first = 0] = [space, space.sizes[0]];
  const names = space.names ?? provision.guide.actions[seat] ?? [];
  const isChoice = kind === "discrete" && sizes.length === 1 && first <= MOST_BUTTONS;
  if (!isChoice && kind !== "buttons") {
    const steers = kind === "box" && sizes.length === 1 && game.rate;
    return { space, style: "sliders", names, keys: steers ? SIDEWAYS : {}, idle: -1, walks: false };
  }
  const keys = game.keys?.[seat] ?? defaultKeys(isChoice ? first : sizes.length, names, isChoice);
  const idle = isChoice ? names.findIndex((name) => IDLE.test(name)) : -1;
  const named = Object.values(DIRECTIONS).filter((word) => names.some((name) => word.test(name)));
  const walks = isChoice && named.length > 1;
  return { space, style: isChoice ? "choice" : "buttons", names, keys, idle, walks };
}
