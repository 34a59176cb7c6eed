"""Quantiles are passed in, because the browser has no SciPy.

An analysis runs natively through `RecordedQuantiles`; the table it leaves lets
`TableQuantiles` repeat that analysis anywhere.
"""

from collections.abc import Mapping
from typing import Protocol

from matchproof.errors import InputError


class Quantiles(Protocol):
    def t(self, probability: float, df: float) -> float:
        """The quantile of Student's t."""

    def studentized_range(self, probability: float, groups: int, df: float) -> float:
        """The quantile of the studentised range of `groups` means."""


def _key(name: str, *arguments: float) -> str:
    # Rounded twice, so that last-bit noise cannot tip a value lying on a rounding boundary.
    rounded = (f"{float(f'{argument:.12g}'):.8g}" for argument in arguments)
    return f"{name}({','.join(rounded)})"


class RecordedQuantiles:
    """Serves from `source`, and notes every value in the JSON-able `table`."""

    def __init__(self, source: Quantiles) -> None:
        self._source = source
        self.table: dict[str, float] = {}

    def t(self, probability: float, df: float) -> float:
        value = self._source.t(probability, df)
        self.table[_key("t", probability, df)] = value
        return value

    def studentized_range(self, probability: float, groups: int, df: float) -> float:
        value = self._source.studentized_range(probability, groups, df)
        self.table[_key("studentized_range", probability, groups, df)] = value
        return value


class TableQuantiles:
    """Serves from the table of a `RecordedQuantiles`."""

    def __init__(self, table: Mapping[str, float]) -> None:
        self._table = table

    def t(self, probability: float, df: float) -> float:
        return self._look_up(_key("t", probability, df))

    def studentized_range(self, probability: float, groups: int, df: float) -> float:
        return self._look_up(_key("studentized_range", probability, groups, df))

    def _look_up(self, key: str) -> float:
        if key not in self._table:
            raise InputError(
                f"The table of quantiles lacks {key}, so it was written for other records. "
                "Build the site again, or check the study with `matchproof verify`."
            )
        return float(self._table[key])
