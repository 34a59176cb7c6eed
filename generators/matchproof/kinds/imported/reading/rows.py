"""Finds the table in a file, and gives its rows as text by field."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from matchproof.errors import InputError, suggest

FIELDS = ("player_a", "player_b", "result", "winner", "score_a", "score_b", "seed")
_NEEDED = "player_a, player_b, and then result, winner, or score_a and score_b"
_DELIMITERS = ",;\t|"
_TITLE_LINES = 50
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]\ufeff]*")


class Literal(str):
    """A JSON number as it was written. Its point can only be a decimal one."""


class Row(NamedTuple):
    line: int
    cells: Mapping[str, str]


@dataclass(frozen=True)
class Sheet:
    rows: Iterator[Row]
    delimiter: str = ""


class Columns:
    """Which heading stands for which field, whatever its case, spaces and punctuation."""

    def __init__(self, label: str, renamed: Mapping[str, str]) -> None:
        self._label = label
        for field in renamed.keys() - FIELDS:
            raise InputError(f'There is no field "{field}" to map. {suggest(field, FIELDS)}')
        self._renamed = {field: heading for field, heading in renamed.items() if heading}
        self._fields = {_plain(field): field for field in FIELDS if field not in renamed}
        self._fields |= {_plain(heading): field for field, heading in self._renamed.items()}
        if len({_plain(heading) for heading in self._renamed.values()}) < len(self._renamed):
            raise InputError("Two fields are mapped to one column. Give each its own.")

    def known(self, headings: Sequence[str]) -> list[str | None]:
        return [self._fields.get(_plain(heading)) for heading in headings]

    def places(self, headings: Sequence[str], line: int) -> dict[str, int]:
        fields, where = self.known(headings), f"{self._label}, line {line},"
        places = {field: at for at, field in enumerate(fields) if field}
        for field in places:
            if fields.count(field) > 1:
                raise InputError(f"{where} has {field} twice. Remove or rename one.")
        wanted = ["player_a", "player_b", *self._renamed]
        if places.keys() & {"score_a", "score_b"}:
            wanted += ["score_a", "score_b"]
        elif "winner" not in places:
            wanted.append("result")
        for field in wanted:
            if field not in places:
                found = ", ".join(filter(None, map(str.strip, headings)))[:200] or "nothing"
                raise InputError(
                    f"{where} has no {self._renamed.get(field, field)}, only {found}. It needs "
                    f"{_NEEDED}. Map another name with --column {field}=NAME."
                )
        return places


def read_sheet(text: str, label: str, renamed: Mapping[str, str]) -> Sheet:
    columns = Columns(label, renamed)
    if not text.strip():
        raise InputError(f"{label} is empty. It needs {_NEEDED}.")
    if re.match(r'\s*(\[\s*)?\{|(.*\n){1,3}\{"', text):
        return Sheet(_json_rows(text, label, columns))
    opening = enumerate(islice(io.StringIO(text, newline=""), _TITLE_LINES))
    tries = [(at, mark, _split(line, mark)) for at, line in opening for mark in _DELIMITERS]
    # The heading is the line, and the delimiter the mark, that give the most known columns.
    skip, delimiter, headings = max(
        tries, key=lambda one: (len({*columns.known(one[2])} - {None}), len(one[2]) > 2)
    )
    places = columns.places(headings, skip + 1)
    return Sheet(_csv_rows(text, label, delimiter, skip + 1, headings, places), delimiter)


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold()) or heading.strip()


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])


def _csv_rows(
    text: str,
    label: str,
    delimiter: str,
    skip: int,
    headings: Sequence[str],
    places: Mapping[str, int],
) -> Iterator[Row]:
    lines = islice(io.StringIO(text, newline=""), skip, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    width = max(at for at, heading in enumerate(headings) if heading.strip()) + 1
    start = skip + 1
    try:
        for cells in reader:
            line, start = start, skip + reader.line_num + 1
            cells = [cell.strip() for cell in cells]
            if not any(cells) or _is_heading(cells, headings, places["player_a"]):
                continue
            if len(cells) < width or any(cells[len(headings) :]):
                raise InputError(
                    f"{label}, line {line}, has {len(cells)} cell(s), and the heading has "
                    f"{width}: {delimiter.join(cells)[:80]}\nRemove the line if it is no match, "
                    f"and put quotes around any value that holds {delimiter!r}."
                )
            yield Row(line, {field: cells[at] for field, at in places.items()})
    except csv.Error as error:
        raise InputError(f"{label}, line {start}, is not CSV: {error}. Check its quotes.") from None


def _is_heading(cells: Sequence[str], headings: Sequence[str], first: int) -> bool:
    """Files that were joined end to end repeat it."""
    if len(cells) != len(headings) or not cells[first].endswith(headings[first].strip()):
        return False
    return [*map(_plain, cells)] == [*map(_plain, headings)]


class _Members(list[tuple[str, Any]]):
    """An object's members, repeated keys included."""


def _json_rows(text: str, label: str, columns: Columns) -> Iterator[Row]:
    """Objects in a row, however they are laid out on lines, and inside a list or not."""
    decoder = json.JSONDecoder(
        object_pairs_hook=_Members, parse_float=Literal, parse_int=Literal, parse_constant=str
    )
    layouts: dict[tuple[str, ...], dict[str, int]] = {}
    line, counted, end = 1, 0, 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and gap.end() < len(text):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        try:
            members, end = decoder.raw_decode(text, counted)
        except (json.JSONDecodeError, RecursionError) as error:
            cause = getattr(error, "msg", "it nests too deeply")
            raise InputError(
                f"{label}, line {line}, is not valid JSON: {cause}. Mend it."
            ) from None
        if not isinstance(members, _Members):
            raise InputError(f"{label}, line {line}, is no JSON object. Give one for each match.")
        keys = tuple(key for key, _ in members)
        if keys not in layouts:
            layouts[keys] = columns.places(keys, line)
        cells = {field: members[at][1] for field, at in layouts[keys].items()}
        for field, value in cells.items():
            if isinstance(value, list):
                raise InputError(f"{label}, line {line}, has a nested {field}. Give one value.")
        yield Row(line, {field: _text(value) for field, value in cells.items()})


def _text(value: object) -> str:
    if isinstance(value, Literal):
        return value
    return "" if value is None else str(value).strip()
