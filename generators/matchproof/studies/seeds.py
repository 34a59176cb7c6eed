"""The ledger's rules: opened seeds are never fresh again, and final ones are used once."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import cast

from matchproof.bounds import MAX_SEED
from matchproof.errors import InputError
from matchproof.players.entries import PlayerEntry, player_files
from matchproof.store.files import canonical_json
from matchproof.store.formats import NO_GAME, SUMS, Protocol, played_elsewhere
from matchproof.store.ledger import (
    Entry,
    Ledger,
    Role,
    Span,
    count,
    merge,
    overlap,
    spans_of,
    spell,
    without,
)
from matchproof.store.sums import sha256
from matchproof.studies.labels import declared_role
from matchproof.studies.stored import StoredStudy

MUST_BE_FRESH = ("fresh", "protected", "final")


def open_study(
    root: Path,
    name: str,
    protocol: Protocol,
    resuming: bool,
    formerly: str | None = None,
    takes_over: bool = True,
) -> None:
    """Enter a study's seeds in the ledger as opened. Call it before the first match.

    A crash does not give the seeds back. `formerly` is the hash of the same study as it is stored,
    perhaps in an earlier format. With `takes_over`, it inherits the seeds of those that it uses.
    """
    if protocol["game"] == NO_GAME:
        return
    ledger, entry = Ledger(root), _opening(name, protocol, sha256(canonical_json(protocol)))
    with ledger.locked():
        entries = standing(ledger)
        opened = {other["protocol"] for other in entries if "protocol" in other}
        if opened & {entry["protocol"], formerly} and (resuming or entry["role"] != "final"):
            if entry["protocol"] not in opened:
                ledger.add(entry)
            return
        carried = _carried_over(protocol if takes_over else {**protocol, "uses": {}})
        own = [other for other in entries if other.get("protocol") in carried]
        entry["seeds"] = without(entry["seeds"], _seeds(own))
        _require_allowed(entry, entries)
        if entry["role"] == "protected":
            _require_frozen(protocol, ledger)
        ledger.add(entry)


def open_for_a_look(
    root: Path, command: str, protocol: Protocol, seeds: Sequence[Span] = ()
) -> None:
    """Enter the seeds of a command that stores no evidence, such as `compare`, in the ledger.

    They are the protocol's, unless `seeds` gives others. Outside a project there is no ledger.
    """
    ledger, entry = Ledger(root), _opening(command, protocol, sha256(canonical_json(protocol)))
    entry["seeds"] = merge(seeds or entry["seeds"])
    if ledger.folder == root and not ledger.path.exists():
        return
    entries = standing(ledger, studies=False)
    _require_allowed(entry, entries)
    opened = [one for one in entries if (one["game"], one["event"]) == (entry["game"], "opened")]
    if without(entry["seeds"], _seeds(opened)):
        with contextlib.suppress(OSError), ledger.locked():
            ledger.add(entry, tracked=False)


def record(root: Path, entry: Entry) -> None:
    """Reserve or release seeds, or own up to having opened them elsewhere."""
    ledger = Ledger(root)
    with ledger.locked():
        entries = [other for other in standing(ledger) if other["game"] == entry["game"]]
        held = [other for other in entries if other["event"] == "reserved"]
        if entry["event"] == "released":
            if loose := without(entry["seeds"], _seeds(held)):
                raise InputError(
                    f"The seeds {spell(loose)} of {entry['game']} are not reserved, or have been "
                    "opened. Only reserved seeds that nothing has played can be released."
                )
        elif entry["event"] == "reserved":
            _require_allowed(entry, entries)
        ledger.add(entry)


def standing(ledger: Ledger, studies: bool = True) -> list[Entry]:
    """The ledger as it stands: reservations shrink to what is still held, and evidence that the
    ledger never saw, such as a copied study, counts as opened."""
    entries = ledger.entries()
    known = {entry.get("protocol") for entry in entries}
    for study in _studies(ledger) if studies else ():
        played = not played_elsewhere(study.protocol) and study.protocol["game"] != NO_GAME
        if played and study.digest not in known:
            name = study.folder.relative_to(study.root).as_posix()
            entries.append(_opening(name, study.protocol, study.digest))
    for at, entry in enumerate(entries):
        if entry["event"] == "reserved":
            later = [other for other in entries[at:] if other["game"] == entry["game"]]
            gone = _seeds([other for other in later if other["event"] in ("released", "opened")])
            entry["seeds"] = without(entry["seeds"], gone)
    return [entry for entry in entries if entry["event"] != "reserved" or entry["seeds"]]


def next_fresh(entries: Sequence[Entry], game: str, wanted: int) -> list[Span]:
    """The lowest unbroken range that nothing has opened or reserved."""
    taken = [other for other in entries if other["game"] == game and other["event"] != "released"]
    for first, last in without([[1, MAX_SEED]], _seeds(taken)):
        if 0 < wanted <= last - first + 1:
            return [[first, first + wanted - 1]]
    raise InputError(f"{game} has no {wanted:,} fresh seeds in a row. Ask for another number.")


def _opening(name: str, protocol: Protocol, digest: str) -> Entry:
    return {
        "event": "opened",
        "game": protocol["game"]["id"],
        "seeds": spans_of(protocol["seeds"]),
        "role": cast(Role, declared_role(protocol.get("declared", {}))),
        "by": name,
        "protocol": digest,
    }


def _carried_over(protocol: Protocol) -> set[str]:
    """Protocols whose seeds this one takes over without playing anyone new on them."""
    carried, field = {*protocol.get("uses", {}).values()}, len(protocol["players"])
    for earlier in reversed(protocol.get("extends", [])):
        if earlier["players"] < field or "added" in earlier or "replaced" in earlier:
            break
        carried.add(earlier["protocol"])
        field = earlier["players"]
    return carried


def _require_allowed(entry: Entry, entries: Sequence[Entry]) -> None:
    role, game = entry["role"], entry["game"]
    for other in entries:
        if other["game"] != game or not (shared := overlap(entry["seeds"], other["seeds"])):
            continue
        seeds, held = f"The seeds {spell(shared)} of {game}", other["role"]
        way_out = (
            f"`matchproof seeds fresh {count(entry['seeds'])} --game {game}` names unused ones."
        )
        if other["event"] == "opened" and held == "final":
            raise InputError(
                f"{seeds} are final, and {other['by']} has used them. Final seeds are used once. "
                f"{way_out}"
            )
        if other["event"] == "opened" and role in MUST_BE_FRESH:
            raise InputError(
                f"{seeds} cannot be {role}: {other['by']} has opened them, and opened seeds are "
                f"never fresh again. {way_out}"
            )
        guarded = held in MUST_BE_FRESH or role in MUST_BE_FRESH
        if other["event"] == "reserved" and held != role and guarded:
            raise InputError(
                f'{seeds} are reserved as {held}, for a study with declared.role = "{held}". '
                f"`matchproof seeds release` frees them, and {way_out}"
            )


def _require_frozen(protocol: Protocol, ledger: Ledger) -> None:
    game = protocol["game"]["id"]
    earlier = [study.protocol for study in _studies(ledger) if study.protocol["game"]["id"] == game]
    tried = [_identity(player) for other in earlier for player in other["players"]]
    for player in protocol["players"]:
        if player_files(player) and _identity(player) not in tried:
            raise InputError(
                f"Protected seeds are for frozen candidates, and {player['name']} is in no earlier "
                "study as it is now. Run it on development seeds first."
            )


def _identity(player: PlayerEntry) -> object:
    options = [player.get(key) for key in ("mode", "temperature", "epsilon", "preprocessing")]
    return sorted(player_files(player).values()), options


def _studies(ledger: Ledger) -> Iterator[StoredStudy]:
    for sums in sorted(ledger.folder.glob(f"[!.]*/{SUMS}")):
        study = StoredStudy(sums.parent)
        # Damage to one study is for `verify` to report, and must not stop another from running.
        with contextlib.suppress(InputError):
            if study.protocol:
                yield study


def _seeds(entries: Sequence[Entry]) -> list[Span]:
    return [span for entry in entries for span in entry["seeds"]]
