"""From a file's rows to matches. Whatever could be read in two ways is refused, by its line."""

import logging
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, TypeVar

from matchproof.bounds import MAX_PLAYERS, MAX_SLOTS
from matchproof.errors import InputError
from matchproof.kinds.imported.reading import values
from matchproof.kinds.imported.reading.rows import Literal, Row, read_sheet
from matchproof.store.records import result_of

_log = logging.getLogger(__name__)
Value = TypeVar("Value")
_SCORES = ("score_a", "score_b")


class Match(NamedTuple):
    seats: tuple[str, str]
    points: tuple[float, float]
    seed: str | None
    scored: bool
    """False where the points only stand for the result."""


@dataclass(frozen=True)
class Dialect:
    """What the user says of a file."""

    columns: Mapping[str, str] = field(default_factory=dict)
    results: Mapping[str, str] = field(default_factory=dict)
    decimal: str | None = None


def read_matches(text: str, label: str, dialect: Dialect) -> list[Match]:
    if dialect.decimal not in (None, ".", ","):
        raise InputError(f'"{dialect.decimal}" is no decimal mark. Give "." or ",".')
    sheet = read_sheet(text, label, dialect.columns)
    rows = list(islice(sheet.rows, MAX_SLOTS + 1))
    if len(rows) > MAX_SLOTS:
        raise InputError(f"{label} is over the limit of {MAX_SLOTS:,} matches. Split it.")
    cells = (row.cells.get(name, "") for row in rows for name in (*_SCORES, "result"))
    texts = {cell for cell in cells if not isinstance(cell, Literal)}
    point = dialect.decimal or values.decimal_mark(texts, sheet.delimiter)
    reader = _Reader(label, point, values.parse_meanings(dialect.results))
    matches = [reader.match(row) for row in rows]
    _require_one_form(label, rows, matches)
    _require_distinct_names(label, rows, matches)
    rivals = [match for match in matches if match.seats[0] != match.seats[1]]
    if not rivals:
        raise InputError(f"{label} has no match between two different players. Add some.")
    if mirrored := len(matches) - len(rivals):
        _log.warning(f"Left out {mirrored:,} match(es) of a player against itself.")
    return rivals


@dataclass(frozen=True)
class _Reader:
    label: str
    point: str | None
    meanings: Mapping[str, float]

    def match(self, row: Row) -> Match:
        first, second = (self._cell(row, f"player_{side}", values.read_name) for side in "ab")
        seats, points, results = (first, second), None, {}
        told = [name for name in ("result", "winner") if row.cells.get(name)]
        if any(map(row.cells.get, _SCORES)) or (not told and "score_a" in row.cells):
            left, right = (self._cell(row, at, values.read_number, self.point) for at in _SCORES)
            points = (left, right)
            results["the scores"] = result_of(points, ())
        for name, read in (("result", values.read_result), ("winner", values.read_winner)):
            if name in told or (name in row.cells and not points and not told):
                results[f"the {name}"] = self._cell(row, name, read, seats, self.meanings)
        if len(set(results.values())) > 1:
            raise InputError(
                f"{self.label}, line {row.line}: {' and '.join(results)} disagree on who won. "
                f"Correct the line, or ignore one: --column {told[0]}= (or both score columns)."
            )
        result = next(iter(results.values()))
        seed = (
            self._cell(row, "seed", values.read_seed, self.point) if "seed" in row.cells else None
        )
        return Match(seats, points or (result, 1 - result), seed, points is not None)

    def _cell(self, row: Row, name: str, read: Callable[..., Value], *context: object) -> Value:
        text = row.cells[name]
        try:
            return read(text, *context)
        except values.UnreadableError as error:
            cause = f'the {name} "{text[:60]}" {error}'
            if not text:
                cause = f"{name} is empty. Fill it in, or remove the line if it is no played match."
            raise InputError(f"{self.label}, line {row.line}: {cause}") from None


def _require_one_form(label: str, rows: Sequence[Row], matches: Sequence[Match]) -> None:
    lines = {match.scored: row.line for row, match in zip(rows[::-1], matches[::-1], strict=True)}
    if len(lines) > 1:
        raise InputError(
            f"{label} has scores on line {lines[True]} and none on line {lines[False]}. Fill them "
            "in, or ignore them all with --column score_a= --column score_b="
        )


def _require_distinct_names(label: str, rows: Sequence[Row], matches: Sequence[Match]) -> None:
    spellings: dict[str, tuple[str, int]] = {}
    for row, match in zip(rows, matches, strict=True):
        for name in match.seats:
            earlier, line = spellings.setdefault(_likeness(name), (name, row.line))
            if earlier != name:
                raise InputError(
                    f'{label} has "{earlier}" on line {line} and "{name}" on line {row.line}. '
                    "Spell one player one way, or name two players further apart."
                )
        if len(spellings) > MAX_PLAYERS:
            raise InputError(f"{label} is over the limit of {MAX_PLAYERS:,} players. Split it.")


@lru_cache(maxsize=4096)
def _likeness(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")
