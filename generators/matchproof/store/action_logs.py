"""actions/*.bin: for each match in turn, a 4-byte little-endian length, then a zlib stream.

A stream inflates to the first seat's actions, then the second's, and so on.
"""

import hashlib
import zlib
from collections.abc import Sequence
from itertools import accumulate, pairwise

from matchproof.engine.match import action_bytes
from matchproof.games.contract import GameEntry
from matchproof.games.seats import action_spaces
from matchproof.store.formats import Protocol, Record
from matchproof.store.parsing import FormatError, LimitError, inflate

MAX_LOG_BYTES = 256 * 2**20
_FILE_BYTES = 2**19


def logs_per_file(game: GameEntry) -> int:
    """Few enough that fetching a file for one replay is cheap."""
    most = game["cap"] * sum(map(action_bytes, action_spaces(game)))
    return max(1, min(4096, _FILE_BYTES // max(most, 1)))


def log_file(protocol: Protocol, match: int) -> str:
    return f"actions/{match // protocol['logs_per_file']:05}.bin"


def hash_logs(logs: Sequence[bytes]) -> str:
    return hashlib.sha256(b"".join(logs)).hexdigest()


def compress_logs(logs: Sequence[bytes]) -> bytes:
    # Sampled play is runs and noise. Looking for longer repeats takes ten times as long.
    packer = zlib.compressobj(strategy=zlib.Z_RLE, memLevel=7)
    return packer.compress(b"".join(logs)) + packer.flush()


def inflate_logs(game: GameEntry, record: Record, stream: bytes) -> list[bytes]:
    """Never inflates more than the record accounts for."""
    seats = zip(record["decisions"], action_spaces(game), strict=False)
    lengths = [count * action_bytes(space) for count, space in seats]
    if sum(lengths) > MAX_LOG_BYTES:
        raise LimitError(f"inflates past the limit of {MAX_LOG_BYTES >> 20} MB for one match")
    misfit = "holds a log whose length is not the one recorded"
    data = inflate(stream, sum(lengths), "holds a log that is not a zlib stream", misfit)
    if hash_logs([data]) != record["actions"]:
        raise FormatError("holds a log whose hash is not the one recorded")
    return [data[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]


def join_streams(streams: Sequence[bytes]) -> bytes:
    return b"".join(len(stream).to_bytes(4, "little") + stream for stream in streams)


def split_streams(data: bytes, count: int) -> list[bytes]:
    streams, end = [], 0
    for _ in range(count):
        start = end + 4
        end = start + int.from_bytes(data[end:start], "little")
        streams.append(data[start:end])
    if end != len(data):
        raise FormatError(f"does not hold exactly {count} logs")
    return streams
