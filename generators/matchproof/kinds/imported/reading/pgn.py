"""Games in Portable Game Notation: their tags, and which of them share an opening.

Moves are compared as text and never played, so any variant of chess will do.
"""

import logging
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from matchproof.errors import InputError
from matchproof.store.sums import sha256

_log = logging.getLogger(__name__)
_TAG = re.compile(r'\[[ \t]*(\w+)[ \t]*"((?:\\.|[^\n])*?)"[ \t]*\]')
# A comment that runs into a tag was cut short, and must not swallow the next game.
_COMMENT = r'\{(?:[^}\[]++|\[(?!Event "|White "))*+\}|;[^\n]*+|(?<![^\n])%[^\n]*+'
_MOVETEXT = re.compile(rf"(?:{_COMMENT}|[^\[{{;%]++|%)*+")
_COMMENTS = re.compile(_COMMENT)
_SPACE = re.compile(r"\s*")
_MOVE = re.compile(r"[A-Za-z][\w=@-]*|0-0(?:-0)?")
_BOOK_MOVE = re.compile(rf"[\s\d.]*?({_MOVE.pattern})[+#!?]*\s*\{{\s*[Bb]ook\b[^}}]*\}}")
_PREAMBLE = re.compile(rf"(?:\s|{_COMMENT})*+")
_ENDING = re.compile(r"(?<![^\s)])(1-0|0-1|1/2-1/2|\*)$")
_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -"
_LONGEST_SEED = 200


@dataclass
class PgnGame:
    line: int
    tags: dict[str, str]
    opening: str
    """Empty where the file does not show it."""
    moves: int
    """Their hash, or 0 if the file leaves them out."""


def is_pgn(text: str) -> bool:
    return bool(_TAG.match(text, _end(_PREAMBLE, text, 0)))


def read_games(text: str, label: str) -> list[PgnGame]:
    """The games that were finished."""
    games = list(_games(re.sub(r"\r\n?", "\n", text), label))
    finished = [game for game in games if game.tags["Result"] != "*"]
    if unfinished := len(games) - len(finished):
        _log.warning(f"Left out {unfinished:,} unfinished game(s), whose result is *.")
    if not finished:
        raise InputError(f"{label} has no finished game. Is it a book of openings?")
    unmarked = [game for game in finished if not game.opening]
    _pair_by_round(unmarked)
    played = [
        (game.tags.get("White"), game.tags.get("Black"), game.moves)
        for game in unmarked
        if game.moves
    ]
    if repeats := len(played) - len(set(played)):
        _log.warning(
            f"{repeats:,} game(s) repeat another move for move, with no opening marked. They "
            "count as new games, so intervals are too narrow. Play from a book of openings."
        )
    return finished


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _games(text: str, label: str) -> Iterator[PgnGame]:
    line, counted, at = 1, 0, _end(_PREAMBLE, text, 0)
    while at < len(text):
        line, counted = line + text.count("\n", counted, at), at
        where, tags = f"{label}, line {line},", dict[str, str]()
        while tag := _TAG.match(text, at):
            value = re.sub(r'\\(["\\])', r"\1", tag[2]).strip()
            if tag[1] in tags and tag[1] in ("White", "Black", "Result"):
                raise InputError(f"{where} has a game with two {tag[1]} tags. Remove one.")
            tags[tag[1]], at = "" if value == "?" else value, _end(_SPACE, text, tag.end())
        if not tags:
            raise InputError(
                f"{where} is not PGN: a tag or a comment is left open. Mend or remove that game."
            )
        start, at = at, _end(_MOVETEXT, text, at)
        movetext = text[start:at]
        bare = _COMMENTS.sub(" ", movetext).replace("\ufeff", " ").rstrip()
        ending = _ENDING.search(bare[-9:])
        result = tags["Result"] = tags.get("Result") or (ending[1] if ending else "")
        if ending and ending[1] != result:
            raise InputError(
                f"{where} has a game whose Result is {result[:20]} and whose moves end in "
                f"{ending[1]}. Correct one."
            )
        moves = _MOVE.findall(bare)
        yield PgnGame(line, tags, _opening(tags, movetext), hash(tuple(moves)) if moves else 0)


def _opening(tags: dict[str, str], movetext: str) -> str:
    """The position that was set up, and the moves that cutechess and fastchess mark as book."""
    position = " ".join(tags.get("FEN", _START).split()[:4])
    parts = [] if position == _START else [position]
    at = _end(_PREAMBLE, movetext, 0)
    while move := _BOOK_MOVE.match(movetext, at):
        parts.append(move[1])
        at = move.end()
    opening = " ".join(parts)
    return opening if len(opening) <= _LONGEST_SEED else sha256(ascii(opening).encode())


def _pair_by_round(games: list[PgnGame]) -> None:
    """Without comments no book shows, but the two games of an opening still share a round."""
    waiting: dict[tuple[str, ...], deque[PgnGame]] = {}
    pairs = 0
    for game in games:
        event, stage, white, black = (
            game.tags.get(tag, "") for tag in ("Event", "Round", "White", "Black")
        )
        if stage in ("", "-"):
            continue
        if partners := waiting.get((event, stage, black, white)):
            pairs += 1
            game.opening = partners.popleft().opening = f"pair {pairs}"
        else:
            waiting.setdefault((event, stage, white, black), deque()).append(game)
