"""From a function's keyword arguments to the settings of a study."""

import os
from collections.abc import Sequence
from typing import Any


def given(**options: Any) -> dict[str, Any]:
    """Those that are not None, with paths as text."""
    return {
        key: os.fspath(value) if isinstance(value, os.PathLike) else value
        for key, value in options.items()
        if value is not None
    }


def given_seeds(seeds: int | str | Sequence[int]) -> int | str | list[int]:
    return seeds if isinstance(seeds, int | str) else list(seeds)
