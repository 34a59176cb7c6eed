"""What a kind of study supplies in order to be shown. The frame adds the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic

from matchproof.pages.blocks import Blocks, Headline, Page
from matchproof.pages.study import Study
from matchproof.pages.tables import Table
from matchproof.store.formats import Design, ProtocolOf
from matchproof.studies.kind import Analysis


def _nothing(*_arguments: object) -> list[Any]:
    return []


@dataclass(frozen=True)
class KindPages(Generic[Design, Analysis]):
    """All must follow from the evidence alone, with no clock, path or chance in it, because a
    check of a built site writes the pages again and compares."""

    tables: Callable[[ProtocolOf[Design], Analysis], list[Table]]
    """For `report`, the headline table first."""
    headline: Callable[[Study], Headline] | None = None
    """The finding, in a computed sentence."""
    overview: Callable[[Study], Blocks] | None = None
    """What follows it; without this, every table."""
    method: Callable[[Study], Blocks] = _nothing
    """The schedule, what intervals cover, and what is not claimed."""
    pages: Callable[[Study], list[Page]] = _nothing
    player: Callable[[Study, str], Blocks] = _nothing
    """The top of a player's page."""
