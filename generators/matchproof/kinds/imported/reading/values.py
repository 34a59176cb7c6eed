"""Names, numbers, seeds and results, as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from matchproof.errors import InputError, suggest
from matchproof.kinds.imported.reading.rows import Literal

_OUTCOMES = {"win": 1.0, "draw": 0.5, "loss": 0.0}
_DRAWS = ("draw", "drawn", "tie", "tied")
_SIDES = {
    **dict.fromkeys(("a", "player_a", "player a", "model_a"), 1.0),
    **dict.fromkeys(("b", "player_b", "player b", "model_b"), 0.0),
    **dict.fromkeys(_DRAWS, 0.5),
}
_WORDS = {
    **_SIDES,
    **dict.fromkeys(("win", "won", "w", "1-0"), 1.0),
    **dict.fromkeys(("loss", "lose", "lost", "l", "0-1"), 0.0),
    **dict.fromkeys(("d", "1/2", "½", "1/2-1/2", "½-½", "0.5-0.5"), 0.5),
}
_DASHES = str.maketrans("−–—", "---")
_GAPS = " \u00a0\u202f\u2009'’"
_NUMBERS = {
    point: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}{_GAPS}]\d{{3}})+)(?:[{point}]\d*)?|[{point}]\d+)"
        r"(?:[eE][-+]?\d{1,3})?",
        re.ASCII,
    )
    for point, other in (".,", ",.")
}
_UNKNOWN = ("", "-", "?", "na", "n/a", "#n/a", "nan", "none", "null", "unknown")


class UnreadableError(Exception):
    """The message reads on from a cell's value, and ends with the way out."""


@lru_cache(maxsize=4096)
def read_name(text: str) -> str:
    visible = "".join(char for char in text if char not in "\ufeff\u200b")
    name = " ".join(unicodedata.normalize("NFC", visible).split())
    if not 0 < len(name) <= 200 or any(unicodedata.category(char) in ("Cc", "Cs") for char in name):
        raise UnreadableError("is no name. Give 1 to 200 characters of plain text.")
    return name


def readings(text: str) -> dict[str, float]:
    """The number that it would be, by which mark is the decimal one."""
    text = text.translate(_DASHES)
    return {
        point: float(re.sub(rf"[^-+\deE{point}]", "", text).replace(",", "."))
        for point, pattern in _NUMBERS.items()
        if pattern.fullmatch(text)
    }


def decimal_mark(texts: Iterable[str], delimiter: str) -> str | None:
    """The one mark that the file's own numbers show, or that its delimiter leaves possible."""
    found = [readings(text) for text in texts]
    shown = {next(iter(one)) for one in found if len(one) == 1}
    if shown:
        return shown.pop() if len(shown) == 1 else None
    # A comma in a number says nothing by itself, and neither does a point among semicolons.
    doubtful = delimiter == ";" or any("," in text for text in texts)
    return None if doubtful else "."


def read_number(text: str, point: str | None) -> float:
    found = {".": float(text)} if isinstance(text, Literal) else readings(text)
    point = "." if isinstance(text, Literal) else point
    values = {value for mark, value in found.items() if point in (None, mark)}
    if len(values) > 1:
        raise UnreadableError(
            f"could be {found['.']:g} or {found[',']:g}. Say which mark is the decimal one: "
            "--decimal . or --decimal ,"
        )
    if not values:
        raise UnreadableError("is not a number. Correct it, or remove the line.")
    if abs(value := values.pop()) > 1e100:
        raise UnreadableError("is past the limit of 1e100. Scale the scores down.")
    return value


def read_seed(text: str, point: str | None) -> str | None:
    """Any text will do, since it only says which matches shared their luck."""
    if text.casefold().translate(_DASHES) in _UNKNOWN:
        return None
    if re.fullmatch(r"\+?\d{1,100}", text, re.ASCII):
        return str(int(text))
    if re.fullmatch(r"\d[.,]\d+[eE]\+\d+", text) and not isinstance(text, Literal):
        raise UnreadableError("was rounded, as spreadsheets do. Save the seeds as text.")
    whole = {value for value in readings(text).values() if value.is_integer() and value < 2**53}
    if len(whole) > 1:
        whole = {read_number(text, point)}
    return str(int(whole.pop())) if whole else read_name(text)


def parse_meanings(given: Mapping[str, str]) -> dict[str, float]:
    for outcome in given.values():
        if outcome not in _OUTCOMES:
            raise InputError(f'A result cannot mean "{outcome}". {suggest(outcome, _OUTCOMES)}')
    return {_word(text): _OUTCOMES[outcome] for text, outcome in given.items()}


def read_result(text: str, seats: tuple[str, str], meanings: Mapping[str, float]) -> float:
    """The first player's score."""
    word = _word(text)
    if word in meanings:
        return meanings[word]
    scores = {_WORDS[word]} if word in _WORDS else _as_score(word) or set()
    if not readings(word):
        scores |= _as_winner(text, seats)
    return _only(scores, "1, 0.5 or 0 (or win, draw or loss) for player_a", text)


def read_winner(text: str, seats: tuple[str, str], meanings: Mapping[str, float]) -> float:
    word = _word(text)
    if word in meanings:
        return meanings[word]
    scores = _as_winner(text, seats) or {_SIDES[side] for side in {word} & _SIDES.keys()}
    return _only(scores, "the winner's name, or draw", text)


@lru_cache(maxsize=4096)
def _word(text: str) -> str:
    """One spelling for each number, so that a meaning given for 0 also holds for 0.0."""
    word = re.sub(r"\s*-\s*", "-", text.strip().casefold().translate(_DASHES))
    small = [value for value in readings(word).values() if abs(value) < 100]
    return f"{small[0]:.15g}" if small else word


def _as_score(word: str) -> set[float]:
    return {float(word)} if word in ("0", "0.5", "1") else set()


def _as_winner(text: str, seats: tuple[str, str]) -> set[float]:
    name = read_name(text).casefold() if text else ""
    return {1.0 - seat for seat in (0, 1) if seats[seat].casefold() == name}


def _only(scores: set[float], usual: str, text: str) -> float:
    if len(scores) > 1:
        raise UnreadableError(
            "could name the winner or the result. If the column names winners, map it with "
            "--column winner=NAME; otherwise write 1, 0.5 or 0."
        )
    if not scores:
        example = "--result=-1=loss --result 0=draw" if "-1" in text else "--result VALUE=draw"
        raise UnreadableError(
            f"is not {usual}. Correct it, or say what each other value means, as in {example}."
        )
    return scores.pop()
