"""From a function's keyword arguments to the settings of a study."""

import functools
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, ParamSpec, TypedDict, TypeVar, get_type_hints

from matchproof.games.contract import WrapperRequest
from matchproof.players.entries import Mode

Given = ParamSpec("Given")
Returned = TypeVar("Returned")


class GameOptions(TypedDict, total=False):
    """The keys of study.toml that set a game up, each with the words that `--help` shows."""

    mode: Annotated[Mode | None, "How models choose actions. [default: sampled]"]
    arguments: Annotated[Mapping[str, Any] | None, "An argument for the game's constructor."]
    wrappers: Annotated[
        list[WrapperRequest] | None, "A wrapper to put around the game, innermost first."
    ]
    cap: Annotated[int | None, "The most steps in a match."]
    opening: Annotated[int | None, "How many first steps are drawn from the seed."]
    outcome: Annotated[str | None, "The source of points: return, info:KEY or FILE.py:name."]
    setups: Annotated[str | os.PathLike[str] | None, "Starting teams or positions to deal from."]
    perfect_information: Annotated[bool | None, "The game hides nothing, so players may search."]


GAME_OPTIONS = get_type_hints(GameOptions, include_extras=True)


def spell_out(
    function: Callable[Given, Returned], options: Mapping[str, Any] = GAME_OPTIONS
) -> Callable[Given, Returned]:
    """Puts these in the place of its `**options`, so that help lists them and no other passes."""
    signature, named = inspect.signature(function), inspect.Parameter.KEYWORD_ONLY
    *own, _ = signature.parameters.values()
    more = [inspect.Parameter(key, named, default=None, annotation=options[key]) for key in options]
    signature = signature.replace(parameters=[*own, *more])

    @functools.wraps(function)
    def checked(*arguments: Given.args, **keywords: Given.kwargs) -> Returned:
        signature.bind(*arguments, **keywords)
        return function(*arguments, **keywords)

    vars(checked)["__signature__"] = signature
    return checked


def given(**options: Any) -> dict[str, Any]:
    """Those that are not None, with paths as text."""
    return {
        key: os.fspath(value) if isinstance(value, os.PathLike) else value
        for key, value in options.items()
        if value is not None
    }


def given_seeds(seeds: int | str | Sequence[int]) -> int | str | list[int]:
    return seeds if isinstance(seeds, int | str) else list(seeds)
