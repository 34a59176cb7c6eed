"""Finds the table in a file, and gives its rows as text by field."""

import csv
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from typing import Any

from matchproof.errors import InputError
from matchproof.kinds.imported.reading import pgn
from matchproof.kinds.imported.reading.headings import NEEDED, Columns, Layout, plain

_DELIMITERS = ",;\t|"
_TITLE_LINES = 50
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]\ufeff]*")


class Literal(str):
    """A JSON number as it was written. Its point can only be a decimal one."""


Row = tuple[int, Layout, tuple[str, ...]]
"""A line's number, and its cells in the order of the layout's fields."""


@dataclass(frozen=True)
class Sheet:
    rows: Iterator[Row]
    delimiter: str = ""


def read_sheet(text: str, label: str, renamed: Mapping[str, str]) -> Sheet:
    columns = Columns(label, renamed)
    if not text.strip():
        raise InputError(f"{label} is empty. It needs {NEEDED}.")
    if pgn.is_pgn(text):
        return Sheet(_pgn_rows(text, label, renamed))
    if re.match(r'\s*(\[\s*)?\{|(.*\n){1,3}\{"', text):
        return Sheet(_json_rows(text, label, columns))
    opening = enumerate(islice(_lines(text), _TITLE_LINES))
    tries = [(at, mark, _split(line, mark)) for at, line in opening for mark in _DELIMITERS]
    # The heading is the line, and the delimiter the mark, that give the most known columns.
    skip, delimiter, headings = max(
        tries, key=lambda one: (columns.familiarity(one[2]), len(one[2]) > 2)
    )
    layout = columns.layout(headings, skip + 1)
    return Sheet(_csv_rows(text, label, delimiter, skip + 1, headings, layout), delimiter)


def _lines(text: str) -> Iterator[str]:
    """As a file gives them. StringIO would hold four bytes for each character."""
    return map(itemgetter(0), _LINE.finditer(text))


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])


def _csv_rows(
    text: str,
    label: str,
    delimiter: str,
    skip: int,
    headings: Sequence[str],
    layout: Layout,
) -> Iterator[Row]:
    # A column that is not read may hold whole conversations.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = islice(_lines(text), skip, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    width = max(at for at, heading in enumerate(headings) if heading.strip()) + 1
    start, pick = skip + 1, itemgetter(*layout.places.values())
    first = layout.places["player_a"]
    heading, repeated = headings[first].strip(), [*map(plain, headings)]
    try:
        for cells in reader:
            line, start = start, skip + reader.line_num + 1
            cells = [*map(str.strip, cells)]
            if not any(cells):
                continue
            if len(cells) == len(headings):
                # Files that were joined end to end repeat the heading.
                if cells[first].endswith(heading) and [*map(plain, cells)] == repeated:
                    continue
            elif len(cells) < width or any(cells[len(headings) :]):
                raise InputError(
                    f"{label}, line {line}, has {len(cells)} cell(s), and the heading has "
                    f"{width}: {delimiter.join(cells)[:80]}\nRemove the line if it is no match, "
                    f"and put quotes around any value that holds {delimiter!r}."
                )
            yield line, layout, pick(cells)
    except csv.Error as error:
        raise InputError(f"{label}, line {start}, is not CSV: {error}. Check its quotes.") from None


class _Members(list[tuple[str, Any]]):
    """An object's members, repeated keys included."""


def _json_rows(text: str, label: str, columns: Columns) -> Iterator[Row]:
    """Objects in a row, however they are laid out on lines, and inside a list or not."""
    decoder = json.JSONDecoder(
        object_pairs_hook=_Members, parse_float=Literal, parse_int=Literal, parse_constant=str
    )
    layouts: dict[tuple[object, ...], Layout] = {}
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
        keys = [key for key, _ in members]
        # With the types, since the number 1.250 and the text "1.250" are equal but read apart.
        shape = (*keys, *(type(value) for _, value in members))
        if shape not in layouts:
            layouts[shape] = columns.layout(keys, line, ordered=keys != sorted(keys))
        cells = {field: members[at][1] for field, at in layouts[shape].places.items()}
        for field, value in cells.items():
            if isinstance(value, list):
                raise InputError(f"{label}, line {line}, has a nested {field}. Give one value.")
        yield line, layouts[shape], tuple(map(_text, cells.values()))


def _text(value: object) -> str:
    if isinstance(value, Literal):
        return value
    return "" if value is None else str(value).strip()


def _pgn_rows(text: str, label: str, renamed: Mapping[str, str]) -> Iterator[Row]:
    """Tags are the columns, and the opening is the seed."""
    columns = Columns(label, {"player_a": "White", "player_b": "Black", **renamed})
    layouts: dict[tuple[str, ...], Layout] = {}
    for game in pgn.read_games(text, label):
        tags = {tag: value for tag, value in game.tags.items() if plain(tag) != "seed"}
        tags = game.tags if renamed.get("seed") else tags | {"seed": game.opening}
        keys, cells = tuple(tags), list(tags.values())
        if keys not in layouts:
            layouts[keys] = columns.layout(keys, game.line)
        yield game.line, layouts[keys], tuple(cells[at] for at in layouts[keys].places.values())
