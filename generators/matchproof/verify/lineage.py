"""`--expect`, for a study that grows: the hashes that it had in each earlier state.

They are computed from the start of what it holds now, so only a state that is still there, whole
and unchanged, can give one.
"""

import hashlib
from collections.abc import Iterator
from itertools import islice

from matchproof.store.action_logs import join_streams, log_file, split_streams
from matchproof.store.files import canonical_json
from matchproof.store.formats import MATCHES, PROTOCOL, STATES, SUMS, Protocol, outside_files
from matchproof.store.parsing import FormatError, parse_json
from matchproof.store.schema import schema_problem
from matchproof.store.sums import format_sums, parse_sums, sha256, study_prefix
from matchproof.studies.growing import only_grows
from matchproof.studies.kind import Kind
from matchproof.studies.stored import StoredStudy


def grew_from(kind: Kind, study: StoredStudy, wanted: str) -> int | None:
    """How many players the study had when its protocol or SHA256SUMS had a hash that begins so."""
    if not kind.arrivals:
        return None
    digests = dict(enumerate(_protocol_hashes(study.protocol), 1))
    for players, digest in digests.items():
        if digest.startswith(wanted):
            return players
    sizes = [*map(len, kind.arrivals(study.protocol, 0))]
    sums = _sums_hashes(study, digests, sizes) if STATES in study.hashes else ()
    return next((players for players, digest in sums if digest.startswith(wanted)), None)


def _protocol_hashes(protocol: Protocol) -> Iterator[str]:
    """With its first player alone, its first two, and so on. The canonical form sorts keys."""
    before = canonical_json({key: one for key, one in protocol.items() if key < "players"})
    after = canonical_json({key: one for key, one in protocol.items() if key > "players"})
    start = hashlib.sha256(before[:-1] + b',"players":')
    for at, entry in enumerate(protocol["players"]):
        start.update((b"," if at else b"[") + canonical_json(entry))
        whole = start.copy()
        whole.update(b"]," + after[1:])
        yield whole.hexdigest()


def _sums_hashes(
    study: StoredStudy, digests: dict[int, str], sizes: list[int]
) -> Iterator[tuple[int, str]]:
    """`sizes` are the numbers of matches that the arrivals brought."""
    protocol, prefix = study.protocol, study_prefix(parse_sums((study.folder / SUMS).read_bytes()))
    lines = iter(study.read(MATCHES).splitlines(keepends=True))
    records, states, taken, least = hashlib.sha256(), hashlib.sha256(), 0, 1
    for at, line in enumerate(study.read(STATES).splitlines(keepends=True)):
        try:
            state = parse_json(line)
        except FormatError:
            return
        if schema_problem("state", state) or not least <= state["players"] <= len(digests):
            return
        players = int(state["players"])
        matches = sum(sizes[: max(0, len(sizes) - len(digests) + players)])
        records.update(b"".join(islice(lines, matches - taken)))
        taken, least = matches, players
        own = {name: one for name, one in state["files"].items() if not only_grows(name)}
        own |= {PROTOCOL: digests[players], MATCHES: records.hexdigest()}
        own |= _log_hashes(study, matches, sum(sizes))
        if at:
            own[STATES] = states.hexdigest()
        states.update(line)
        outside = outside_files({**protocol, "players": protocol["players"][:players]})
        yield players, sha256(format_sums(outside | {prefix + name: own[name] for name in own}))


def _log_hashes(study: StoredStudy, matches: int, total: int) -> dict[str, str]:
    size = study.protocol["logs_per_file"]
    names = [log_file(study.protocol, first) for first in range(0, matches, size)]
    hashes = {name: study.hashes[name] for name in names}
    if rest := matches % size:
        streams = split_streams(study.read(names[-1]), min(size, total - matches + rest))
        hashes[names[-1]] = sha256(join_streams(streams[:rest]))
    return hashes
