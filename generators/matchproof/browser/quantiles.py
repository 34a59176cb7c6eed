"""The table of quantiles that `build` wrote."""

import math
from collections.abc import Mapping

from matchproof.browser.bridge import ask
from matchproof.errors import InputError
from matchproof.stats.quantiles import TableQuantiles
from matchproof.store.parsing import parse_json


class SiteQuantiles(TableQuantiles):
    """The table holds every value that a shown number needs. Weighing near ties analyses other
    records, whose degrees of freedom may differ; there the nearest entry does."""

    def __init__(self, table: Mapping[str, float]) -> None:
        super().__init__(table)
        self._keys = list(table)

    def _look_up(self, key: str) -> float:
        try:
            return super()._look_up(key)
        except InputError:
            family = key.rpartition(",")[0]
            alike = [other for other in self._keys if other.rpartition(",")[0] == family]
            nearest = min(alike, key=lambda other: abs(_log_df(other) - _log_df(key)), default=key)
            return super()._look_up(nearest)


def _log_df(key: str) -> float:
    return math.log(float(key.rpartition(",")[2].removesuffix(")")))


async def site_quantiles() -> SiteQuantiles:
    return SiteQuantiles(parse_json(await ask("quantiles")))
