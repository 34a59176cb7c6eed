"""study.toml: the keys that every kind of study shares."""

import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, NotRequired, TypeAlias, TypedDict

from matchproof.bounds import MAX_SEED, MAX_SLOTS, MAX_STEPS, Fits, Name, Steps
from matchproof.errors import InputError
from matchproof.games.contract import Setup, WrapperRequest
from matchproof.players.entries import Megabytes, Mode, Positive
from matchproof.store.formats import Published

MAX_SETTINGS_BYTES = 2**20
Seeds: TypeAlias = int | str | list[int]
_RANGE = re.compile(r"(\d{1,10})(?:(?:-|–|—|\.\.)(\d{1,10}))?")


class Settings(TypedDict):
    title: NotRequired[Name]
    description: NotRequired[str]
    kind: NotRequired[str]
    game: str
    arguments: NotRequired[dict[str, Any]]
    wrappers: NotRequired[list[WrapperRequest]]
    """Around an outside game, innermost first."""
    outcome: NotRequired[str]
    cap: NotRequired[Annotated[int, Fits(minimum=1, maximum=MAX_STEPS)]]
    opening: NotRequired[Steps]
    perfect_information: NotRequired[bool]
    """Declares that nothing in the game is hidden from a seat, so that players may search."""
    setups: NotRequired[str | list[Setup]]
    """A corpus in place of the game's own, or the path of a JSON file that holds one."""
    seeds: NotRequired[Seeds]
    mode: NotRequired[Mode]
    move_seconds: NotRequired[Positive]
    """A Python player that takes longer over one decision forfeits the match."""
    memory_mb: NotRequired[Megabytes]
    """How much memory each confined player may use."""
    private_entries: NotRequired[bool]
    """Keeps entrants' code and models off the site. No reader can then audit their decisions."""
    files: NotRequired[list[str]]
    """What the game or players read without Python's `open`: paths, patterns or folders."""
    published: NotRequired[Published]
    declared: NotRequired[dict[str, str]]


def parse_settings(data: bytes, label: str) -> dict[str, Any]:
    try:
        return tomllib.loads(data.decode("utf-8-sig"), parse_float=_finite)
    except UnicodeDecodeError:
        raise InputError(f"{label} is not UTF-8 text. Save it again as UTF-8.") from None
    except RecursionError:
        raise InputError(f"{label} nests too deeply. Flatten it.") from None
    except ValueError as error:
        hint = "Text goes in straight quotes, and paths use /."
        raise InputError(f"{label} is not valid TOML: {error}. {hint}") from None


def _finite(text: str) -> float:
    if abs(value := float(text)) < float("inf"):
        return value
    raise ValueError(f"{text} is not a finite number")


def is_seed_count(request: Seeds | Sequence[int]) -> bool:
    """Whether it says only how many seeds, and not which."""
    if isinstance(request, str):
        return request.strip().isdecimal() and len(request) < 20
    return isinstance(request, int)


def parse_seeds(request: Seeds | Sequence[int]) -> list[int]:
    """A count (seeds 1 to N), a list, or text such as "101-200" or "1, 5, 9-12"."""
    if isinstance(request, str) and is_seed_count(request):
        request = int(request)
    if isinstance(request, int):
        spans: list[Sequence[int]] = [range(1, request + 1)]
    elif isinstance(request, str):
        spans = seed_spans(request)
    else:
        spans = [request]
    if any(span[MAX_SLOTS:] for span in spans) or sum(map(len, spans)) > MAX_SLOTS:
        raise InputError(f"seeds names more than the limit of {MAX_SLOTS:,}. Use fewer.")
    seeds = [seed for span in spans for seed in span]
    if not seeds:
        raise InputError('seeds names no seed. Give a count, a list, or a range such as "101-200".')
    if wrong := [seed for seed in seeds if type(seed) is not int or not 0 <= seed <= MAX_SEED]:
        raise InputError(f"The seed {wrong[0]} is not a whole number from 0 to {MAX_SEED}.")
    seed, count = Counter(seeds).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"The seed {seed} is a duplicate, and would count as fresh evidence twice. Remove one."
        )
    return seeds


def parse_seed_range(text: str, key: str) -> list[int]:
    """The first and last of one range, which may be far longer than any list of seeds."""
    spans = seed_spans(text)
    if len(spans) != 1 or is_seed_count(text) or spans[0][-1] > MAX_SEED:
        raise InputError(
            f'{key} is "{text[:40]}". Give one range of seeds up to {MAX_SEED}, such as "101-200".'
        )
    return [spans[0][0], spans[0][-1]]


def seed_spans(text: str) -> list[Sequence[int]]:
    if re.fullmatch(r"\s*[1-9]\d{0,2}(,\d{3})+\s*", text):
        raise InputError(
            f'seeds = "{text}" could be a count or a list. Write a count without separators, '
            "or put a space after each comma."
        )
    spans: list[Sequence[int]] = []
    for piece in re.findall(r"[^,;\s]+", re.sub(r"\s*(-|–|—|\.\.)\s*", r"\1", text)):
        match = _RANGE.fullmatch(piece)
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise InputError(
                f'Cannot read "{piece[:40]}" as seeds. Give a count, a list, or a rising range '
                'such as "101-200".'
            )
        spans.append(range(int(match[1]), int(match[2] or match[1]) + 1))
    return spans
