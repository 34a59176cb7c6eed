"""Holds the numbers on pages of any version to the stored analysis, with no help from today's.

It can show that a page is false, never that it is true: a number passes if the evidence holds one
that reads the same, about the players that its row names. Whole numbers in running text are passed
over, since many are constants or counts.
"""

import csv
import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from matchproof.pages.links import slug
from matchproof.pages.study import Study
from matchproof.publish.checking.page_text import PageText

_NUMBER = r"(?<![\w.])[-−+]?\d{1,30}(?:,\d{3}){0,9}(?:\.\d{1,30})?(?:e[-+]\d\d)?(?!\w|\.\d)%?"
_INTERVAL = re.compile(
    rf"({_NUMBER})(?: Elo| points)? \(?(?:95% interval )?({_NUMBER}) to ({_NUMBER})"
)
# The tables whose numbers a page works out, or takes from the records.
_DERIVED = "band-of-|differences-of-|games-of-|catalog|published"
# An element left open runs to the end, which keeps each search to one pass.
_NO_STORED_NUMBER = re.compile(
    rf'<figure id="figure-(?:{_DERIVED}).*?(?:</figure>|$)|<ul class="blocks">.*?(?:</ul>|$)'
    r'|<section class="prose">(?:.*</section>|.*)|<(svg|code|footer|head)\b.*?(?:</\1>|$)'
    r"|\d\.\d (?:kB|MB|times)\b",
    re.DOTALL,
)
_ROW = re.compile(r"<tr\b.*?(?:</tr>|$)", re.DOTALL)
_PROMINENT = re.compile(r"<(h1|h2|b)\b.*?(?:</\1>|$)", re.DOTALL)
_OWN = ("/players/{}/", "-of-{}.")
_NOBODY = ""


class StoredNumbers:
    def __init__(self, studies: Sequence[Study], quoted: Iterable[str] = ()) -> None:
        """`quoted` is text of the author's, whose digits are no results."""
        self._numbers: dict[str, list[float]] = defaultdict(list)
        self._intervals: dict[str, list[tuple[float, ...]]] = defaultdict(list)
        self._texts = set(quoted)
        stored = [part for one in studies for part in (one.protocol, one.summary, one.catalog)]
        self._names = {name for part in stored for name in _names_in(part)}
        for part in stored:
            self._gather(part, frozenset())
        for numbers in self._numbers.values():
            numbers.sort()
        texts = {" ".join(text.split()) for text in self._texts if re.search(r"\d", text)}
        ordered = sorted((texts | self._names) - {""}, key=len, reverse=True)
        self._words = re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, ordered))})(?!\w|[.,]\d)")

    def unsupported(self, path: str, text: str) -> str | None:
        """The first statement of a page or a download that the evidence contradicts."""
        rows, prominent, prose = _statements(path, text)
        names = max(len(self._names), 10)
        subjects = {
            name for name in self._names if any(one.format(slug(name)) in path for one in _OWN)
        }
        false = chain(
            (row for row in rows if not self._holds(row, self._named_in(row, subjects), names)),
            (one for one in prominent if not self._holds(one, (), names**2)),
            (one for one in prose if not self._holds(one, (), math.inf)),
        )
        return next(false, None)

    def _named_in(self, row: str, subjects: set[str]) -> set[str]:
        """On a player's own page, a row may be about that player without naming it."""
        named = self._names.intersection(self._words.findall(row))
        return named and named | subjects

    def _holds(self, statement: str, named: Collection[str], largest_count: float) -> bool:
        about = [_NOBODY, *named] if named else list(self._numbers)
        rest = self._words.sub("|", statement)
        for found in _INTERVAL.findall(rest):
            ranges = list(map(_reads_as, found))
            if not any(
                all(low <= end <= high for end, (low, high) in zip(one, ranges, strict=True))
                for name in about
                for one in self._intervals[name]
            ):
                return False
        stored = [self._numbers[name] for name in about]
        for number in re.findall(_NUMBER, rest):
            low, high = _reads_as(number)
            if "." not in number and abs(high) <= largest_count + 1:
                continue
            if all(bisect_left(one, low) == bisect_right(one, high) for one in stored):
                return False
        return True

    def _gather(self, value: Any, about: frozenset[str]) -> None:
        if isinstance(value, str):
            self._texts.add(value)
        elif isinstance(value, list):
            for item in value:
                self._gather(item, about)
        elif isinstance(value, dict):
            about |= self._names.intersection(one for one in value.values() if isinstance(one, str))
            ends: list[Any] = [value.get(key) for key in ("value", "low", "high")]
            if all(isinstance(end, int | float) for end in ends):
                for name in about or [_NOBODY]:
                    self._intervals[name] += _interval_forms(ends)
                for end in (0, 1):
                    if ends[1] < end < ends[2] or ends[1] < -end < ends[2]:
                        self._gather(end, about)
            if value.get("applied") and "held" in value:
                self._gather(value["held"] / value["applied"], about)
            for key, item in value.items():
                self._texts.add(key)
                self._gather(item, about | self._names.intersection([key]))
        elif isinstance(value, int | float):
            for name in about or [_NOBODY]:
                self._numbers[name] += _forms(value) if abs(value) < 4 else [value, -value]


def _statements(path: str, text: str) -> tuple[list[str], list[str], list[str]]:
    """Rows of tables; headings and large figures; and everything."""
    if path.endswith(".html"):
        text = _NO_STORED_NUMBER.sub("", text)
        rows = (PageText(row).statements for row in _ROW.findall(text))
        prominent = "<br>".join(found[0] for found in _PROMINENT.finditer(text))
        return [*chain(*rows)], PageText(prominent).statements, PageText(text).statements
    if "/downloads/" not in path or re.search(f"/downloads/(?:{_DERIVED})", path):
        return [], [], []
    if path.endswith(".svg"):
        return [], [], list(filter(_INTERVAL.search, PageText(text).statements))
    if path.endswith(".csv"):
        lines = (line[:100_000] for line in text.splitlines())
        return [" | ".join(row) for line in lines for row in csv.reader([line])], [], []
    plain = re.sub(r"\\allowbreak|\\|\{\}", "", text.replace("$-$", "−").replace("--", "–"))
    return [line for line in plain.splitlines() if " & " in line and "caption{" not in line], [], []


def _names_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and isinstance(value.get("name"), str):
        yield value["name"]
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _names_in(item)


def _forms(value: Any) -> list[float]:
    """As stored and in percentage points; then each from the other player's side."""
    return [value, 100 * value, -value, -100 * value, 1 - value, 100 - 100 * value]


def _interval_forms(ends: Sequence[Any]) -> Iterator[tuple[float, ...]]:
    """As stored, and cut off where a share or a difference of shares must end."""
    cut = ((ends[0], *(min(max(end, least), 1) for end in ends[1:])) for least in (0, -1))
    for one in {tuple(ends), *cut}:
        for at, (value, low, high) in enumerate(zip(*map(_forms, one), strict=True)):
            yield (value, low, high) if at < 2 else (value, high, low)


def _reads_as(number: str) -> tuple[float, float]:
    """The least and the most that would be printed so."""
    digits = number.removesuffix("%").replace(",", "").replace("−", "-")
    slack = 0.5 * 10 ** -len(digits.partition(".")[2]) + 1e-9
    scale = 0.01 if number.endswith("%") else 1
    return scale * (float(digits) - slack), scale * (float(digits) + slack)
