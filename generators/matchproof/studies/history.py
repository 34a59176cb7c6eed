"""The hashes that a study had before it grew or was brought up to date, for `verify --expect`.

states.jsonl has a line for each earlier state. A hash is worked out from that line and from what
the study holds today, so only a state that is still there, whole and unchanged, can give one.
"""

import contextlib
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, cast

from matchproof.errors import InputError
from matchproof.players.kind import is_repeatable
from matchproof.store.action_logs import join_streams, log_file, split_streams
from matchproof.store.files import canonical_json
from matchproof.store.formats import (
    ANALYSIS,
    CATALOG,
    MATCHES,
    PROTOCOL,
    SETTINGS,
    STATES,
    SUMS,
    EarlierState,
    Protocol,
    outside_files,
    played_elsewhere,
    published_files,
)
from matchproof.store.parsing import FormatError, dump_json, parse_json
from matchproof.store.schema import schema_problem
from matchproof.store.sums import format_sums, is_safe_path, parse_sums, sha256, study_prefix
from matchproof.studies.identity import has_same_sources, is_same_entry, without
from matchproof.studies.kind import FindKind, next_rounds
from matchproof.studies.stored import StoredStudy

# These say how a study is written down, or what its trial found, and not which study it is.
_INCIDENTAL = {"format", "analysis_version", "logs_per_file", "extends", "unhashed"}


def differences(find_kind: FindKind, root: Path, stored: Protocol, protocol: Protocol) -> list[str]:
    """The keys that make `protocol` another study than `stored`, and not that one up to date."""
    changed = {*_changed_keys(stored, protocol)} - _INCIDENTAL
    before, now = stored["players"], protocol["players"]
    if len(before) == len(now) and all(map(is_same_entry, before, now)):
        changed.discard("players")
    # Before format 3, imported scores had their scale only in their analysis.
    unscaled = stored["format"] < 3 and played_elsewhere(stored)
    if unscaled and stored["design"] == without(protocol["design"], ["scale"]):
        changed.discard("design")
    if changed & {"uses", "sources"} and _rests_on_the_same(find_kind, root, stored, protocol):
        changed -= {"uses", "sources"}
    return sorted(changed)


def state_line(study: StoredStudy, successor: Protocol) -> bytes:
    """The line of states.jsonl for a study that is about to be written with this protocol."""
    stored, hashes = cast(Mapping[str, Any], study.protocol), study.hashes
    players = len(stored["players"])
    state: EarlierState = {
        "players": players,
        "files": {name: hashes[name] for name in hashes if _is_rewritten(name)},
    }
    if changed := _changed_keys(stored, with_first_players(successor, players)):
        state["protocol"] = {key: stored.get(key) for key in changed}
    return dump_json(state)


def states_for(study: StoredStudy, successor: Protocol) -> dict[str, bytes]:
    """states.jsonl, if there is to be one, for the same study written with this protocol."""
    try:
        states = study.read(STATES) if STATES in study.hashes else b""
    except InputError:
        raise InputError(
            f"{study.folder / STATES} is damaged, and the study's history cannot be made again. "
            "Restore it, or start anew with --overwrite."
        ) from None
    if successor != study.protocol:
        states += state_line(study, successor)
    return {STATES: states} if states else {}


def with_first_players(protocol: Protocol, count: int) -> Protocol:
    return {**protocol, "players": protocol["players"][:count]}


def players_at(find_kind: FindKind, study: StoredStudy, wanted: str) -> int | None:
    """How many players the study had when its protocol or SHA256SUMS had a hash that begins so."""
    found = _History(find_kind, study).hashes()
    return next((players for digest, players in found if digest.startswith(wanted)), None)


def _changed_keys(first: Mapping[str, Any], second: Mapping[str, Any]) -> list[str]:
    return sorted(key for key in {*first, *second} if first.get(key) != second.get(key))


def _is_rewritten(name: str) -> bool:
    """Whether a later state may have other bytes in this file, and yet the same results."""
    return name in (SETTINGS, ANALYSIS, CATALOG) or name.startswith("traces/")


def _rests_on_the_same(
    find_kind: FindKind, root: Path, stored: Protocol, protocol: Protocol
) -> bool:
    """Whether they use the same files and studies, which may have been brought up to date."""
    before, now = stored.get("uses", {}), protocol.get("uses", {})
    if before.keys() != now.keys() or not all(map(is_safe_path, now)):
        return False
    sources, present = dict(stored.get("sources", {})), protocol.get("sources", {})
    for folder in now:
        part = StoredStudy(root / folder)
        pins = [before[folder]]
        try:
            if part.digest != now[folder]:
                return False
            if (sums := f"{folder}/{SUMS}") in sources.keys() & present.keys():
                pins.append(sources[sums])
                sources[sums] = present[sums]
            # Where every player repeats, the protocol decides the analysis.
            analysis = f"{folder}/{ANALYSIS}"
            if analysis in sources.keys() & present.keys() and repeats(part.protocol):
                sources[analysis] = present[analysis]
            if any(
                players_at(find_kind, part, pin) != len(part.protocol["players"]) for pin in pins
            ):
                return False
        except InputError:
            return False
    return has_same_sources({**stored, "sources": sources}, protocol)


def repeats(protocol: Protocol) -> bool:
    """Whether anyone who plays the study again gets the same matches."""
    return all(map(is_repeatable, protocol["players"])) and not protocol.get("unhashed")


class _History:
    def __init__(self, find_kind: FindKind, study: StoredStudy) -> None:
        self._find_kind, self._study = find_kind, study
        self._kind = find_kind(study.protocol["kind"])

    def hashes(self) -> Iterator[tuple[str, int]]:
        """Each hash that the study has had, the latest first, with its number of players then."""
        study, protocol = self._study, self._study.protocol
        sums = (study.folder / SUMS).read_bytes()
        digests = self._protocol_hashes(protocol)
        yield sha256(sums), len(protocol["players"])
        yield from ((digest, players) for players, digest in digests.items())
        lines = study.read(STATES).splitlines(keepends=True) if STATES in study.hashes else []
        if not (states := _parse_states(lines)):
            return
        prefix, chain = study_prefix(parse_sums(sums)), _running_hashes(lines)
        inputs = outside_files(protocol)
        lasting = {
            name: digest
            for name, digest in study.hashes.items()
            if not (_is_rewritten(name) or name == STATES or name.startswith("actions/"))
            if prefix + name not in inputs
        }
        matches = _Matches(
            study, next_rounds(self._kind, protocol, []) if self._kind.design.grows else None
        )
        for at, state in reversed([*enumerate(states)]):
            players = state["players"]
            if players not in digests or players > len(protocol["players"]):
                return
            protocol = with_first_players(protocol, players)
            if "protocol" in state:
                earlier: Any = {**protocol, **state["protocol"]}
                earlier = {key: value for key, value in earlier.items() if value is not None}
                if not self._was_the_same(earlier, protocol):
                    return
                protocol, digests = earlier, self._protocol_hashes(earlier)
                yield from ((digest, count) for count, digest in digests.items())
            own = {name: one for name, one in state["files"].items() if _is_rewritten(name)}
            own |= {**lasting, PROTOCOL: digests[players], **matches.hashes(protocol)}
            if at:
                own[STATES] = chain[at]
            listed = published_files(protocol) | {prefix + name: own[name] for name in own}
            yield sha256(format_sums(listed)), players

    def _was_the_same(self, earlier: Protocol, later: Protocol) -> bool:
        """The later one must also be checked as strictly. Otherwise an author could keep a hash,
        call a rival unrepeatable, and throw its matches."""
        if schema_problem("protocol", earlier) or not isinstance(earlier["design"], dict):
            return False
        if differences(self._find_kind, self._study.root, earlier, later):
            return False
        return (
            earlier["format"] <= later["format"]
            and earlier["analysis_version"] <= later["analysis_version"]
            and earlier.get("extends") == later.get("extends")
            and earlier.get("unhashed", False) >= later.get("unhashed", False)
            and all(
                is_repeatable(now) or not is_repeatable(before)
                for before, now in zip(earlier["players"], later["players"], strict=True)
            )
        )

    def _protocol_hashes(self, protocol: Protocol) -> dict[int, str]:
        """The hash that the protocol had at each number of players.

        A study that grows had its first player alone, then two, and so on.
        """
        if not self._kind.design.grows:
            return {len(protocol["players"]): sha256(canonical_json(protocol))}
        # The canonical form sorts keys, so these hashes share all that comes before the players.
        before = canonical_json({key: one for key, one in protocol.items() if key < "players"})
        after = canonical_json({key: one for key, one in protocol.items() if key > "players"})
        start, digests = hashlib.sha256(before[:-1] + b',"players":'), {}
        for at, entry in enumerate(protocol["players"]):
            start.update((b"," if at else b"[") + canonical_json(entry))
            closed = start.copy()
            closed.update(b"]," + after[1:])
            digests[at + 1] = closed.hexdigest()
        return digests


class _Matches:
    """Hashes a study's records and logs as an earlier state had them."""

    def __init__(self, study: StoredStudy, arrivals: Sequence[Sequence[object]] | None) -> None:
        """`arrivals` are the slots that its last players brought, one by one, if it grows."""
        self._study = study
        self._lines = study.read(MATCHES).splitlines(True) if MATCHES in study.hashes else []
        sizes = [len(self._lines)] if arrivals is None else [*map(len, arrivals)]
        self._ends = [*accumulate(sizes, initial=0)]
        self._hashes = _running_hashes(
            b"".join(self._lines[end - size : end])
            for size, end in zip(sizes, self._ends[1:], strict=True)
        )

    def hashes(self, earlier: Protocol) -> dict[str, str]:
        study, size = self._study, self._study.protocol["logs_per_file"]
        if not self._lines:
            return {}
        later = len(study.protocol["players"]) - len(earlier["players"])
        arrived = max(0, len(self._ends) - 1 - later)
        count, hashes = self._ends[arrived], {MATCHES: self._hashes[arrived]}
        if earlier["format"] < 2 and earlier["origin"] == "run":
            hashes[MATCHES] = sha256(b"".join(map(_in_format_1, self._lines[:count])))
        names = [log_file(study.protocol, first) for first in range(0, count, size)]
        hashes |= {name: study.hashes[name] for name in names if name in study.hashes}
        if (rest := count % size) and count < len(self._lines):
            held = min(size, len(self._lines) - count + rest)
            streams = split_streams(study.read(names[-1]), held)
            hashes[names[-1]] = sha256(join_streams(streams[:rest]))
        return hashes


def _in_format_1(line: bytes) -> bytes:
    record = parse_json(line)
    return dump_json({key: record[key] for key in record if key not in ("truncated", "marks")})


def _parse_states(lines: Sequence[bytes]) -> list[EarlierState]:
    with contextlib.suppress(FormatError):
        states = [*map(parse_json, lines)]
        if not any(schema_problem("state", state) for state in states):
            return states
    return []


def _running_hashes(pieces: Iterable[bytes]) -> list[str]:
    """The hash of each prefix: of no piece, of the first, of the first two, and so on."""
    running = hashlib.sha256()
    hashes = [running.hexdigest()]
    for piece in pieces:
        running.update(piece)
        hashes.append(running.hexdigest())
    return hashes
