/** Who sits where in a live match, with which setups and on what seed. */

import { alike, playersFor, SEAT_LETTERS } from "../data/seats";
import { isBarred, type Study } from "../data/study";
import type { MatchRecord } from "../generated/record";
import { whole } from "../ui/words";

/** A player of the study by name, the visitor's own model, or the visitor. */
export type Seated = string | File | null;

export interface Lineup {
  /** A robot may have one more than its game has: a second policy, to run beside the first. */
  seats: Seated[];
  /** By seat. The seed deals any that is empty. */
  setups: string[];
  seed: number;
}

/** Gives a parameter of the page's address, or an attribute. */
type Asked = (name: string) => string | undefined;

export const nameOf = (seated: Seated): string =>
  seated instanceof File ? seated.name : (seated ?? "You");

export const isBrisk = ({ provision }: Study, seated: Seated): boolean =>
  !isBarred(provision, seated) && !provision.slow.includes(seated as string);

export const runsInPairs = ({ protocol, provision }: Study): boolean =>
  Boolean(provision.mujoco) && protocol.game.seats.length === 1;

/** As asked, or else as in the recorded match. `ignored` says what could not be as asked. */
export function suggest(study: Study, asked: Asked, record?: MatchRecord, rival?: string) {
  const { protocol, provision } = study;
  const ignored: string[] = [];
  const accept = (name: string, isValid: (value: string) => boolean, what: string) => {
    const value = asked(name);
    if (!value || isValid(value)) return value || undefined;
    ignored.push(`The address asks for “${value.slice(0, 60)}”, which is no ${what}.`);
    return undefined;
  };
  const letters = SEAT_LETTERS.slice(0, protocol.game.seats.length);
  const you = accept("you", (value) => [...letters, "any"].includes(value), "seat of this game");
  const seed = whole(accept("seed", (value) => whole(value) !== undefined, "seed"));
  const seats = letters.map((letter, seat) => {
    const fit = playersFor(protocol, seat);
    // One that was asked for keeps its seat, and starting says why it cannot play.
    const named = accept(letter, (name) => fit.includes(name), "player for that seat");
    const others = [record?.seats[seat], fit[seat], ...fit];
    const other = others.find((name) => name && !isBarred(provision, name));
    return letter === you ? null : (named ?? other ?? fit[0] ?? null);
  });
  const isPlayer = (name: string) => playersFor(protocol, 0).includes(name);
  const beside = runsInPairs(study) && accept("b", isPlayer, "player of this study");
  if (beside) seats.push(beside);
  const isSetup = (name: string) => protocol.setups.some((setup) => setup.name === name);
  const recorded = seed === undefined ? record?.setups : undefined;
  const setups = letters.map(
    (letter, seat) =>
      accept(`setup-${letter}`, isSetup, "setup of this study") ?? recorded?.[seat] ?? "",
  );
  if (asked("file")) {
    ignored.push(
      "This live match had a visitor's own file in it, which no address can hold. Choose it again to play.",
    );
  }
  const lineup: Lineup = { seats, setups, seed: seed ?? record?.seed ?? 1 };
  return { lineup: you === "any" ? joined(study, lineup, record, rival) : lineup, ignored };
}

/** The parameters that `suggest` reads. With no lineup, each is undefined. */
export function queryOf(lineup: Lineup | undefined) {
  const seats = SEAT_LETTERS.flatMap((letter, seat) => {
    const seated = lineup?.seats[seat];
    return [
      [letter, typeof seated === "string" ? seated : undefined],
      [`setup-${letter}`, lineup?.setups[seat] || undefined],
    ];
  });
  const you = SEAT_LETTERS[lineup?.seats.indexOf(null) ?? -1];
  const file = lineup?.seats.some((seated) => seated instanceof File) ? 1 : undefined;
  return { live: lineup && 1, ...Object.fromEntries(seats), you, file, seed: lineup?.seed };
}

/** There is one keyboard, so a person who changes seats leaves a player in the old one. */
export function withSeat(study: Study, lineup: Lineup, seat: number, seated: Seated): Lineup {
  const left = seated === null ? lineup.seats.indexOf(null) : -1;
  const seats = lineup.seats.toSpliced(seat, 1, seated);
  if (left >= 0 && left !== seat) {
    const moved = lineup.seats[seat];
    const canSwap =
      typeof moved === "string"
        ? playersFor(study.protocol, left).includes(moved)
        : alike(study.protocol.game, left, seat);
    seats[left] = (canSwap ? moved : undefined) ?? briskFor(study, left) ?? null;
  }
  return { ...lineup, seats };
}

/**
 * The visitor takes the seat that did worst. A player that would keep them waiting gives way to
 * the `rival`, which is the strongest that does not.
 */
export function joined(study: Study, lineup: Lineup, record?: MatchRecord, rival?: string): Lineup {
  const asRecorded = record?.seats.every((name, seat) => name === lineup.seats[seat]);
  const points = (asRecorded && record?.points) || [0];
  const slow = lineup.seats.findIndex((seated) => !isBrisk(study, seated));
  const own = slow < 0 || asRecorded ? points.indexOf(Math.min(...points)) : slow;
  const seats = lineup.seats.map((seated, seat) => {
    if (seat === own) return null;
    if (isBrisk(study, seated)) return seated;
    const fits = rival && playersFor(study.protocol, seat).includes(rival);
    return fits ? rival : (briskFor(study, seat) ?? seated);
  });
  return { ...lineup, seats };
}

function briskFor(study: Study, seat: number): string | undefined {
  const fit = playersFor(study.protocol, seat);
  return fit.find((name) => isBrisk(study, name)) ?? fit[0];
}
