"""What a kind of study supplies in order to be shown. The frame adds the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeAlias

from matchproof.pages.markup import Link, Text
from matchproof.pages.study import StudyOf
from matchproof.pages.tables import Table
from matchproof.store.formats import Design, ProtocolOf
from matchproof.studies.kind import Analysis, StudyKind


class Counted(NamedTuple):
    """One result that counts toward a score."""

    line: int
    seat: int
    points: float | None = None
    """What it counts for, where that is not the seat's recorded points."""
    share: float | None = None
    """Of its rivals that it finished ahead of, where that is not the recorded result."""


Groups: TypeAlias = Mapping[str, Sequence[Counted]]
"""By name, each result that counts, as often as it does."""


@dataclass(frozen=True)
class Headline:
    """What a study found, in one computed sentence."""

    sentence: str
    detail: Text = None
    """How sure that is, and how it was picked."""
    actions: Sequence[Link] = ()
    subject: str | None = None
    """The player that it is chiefly about, whom a reader is invited to play."""


@dataclass(frozen=True)
class KindPages(Generic[Design, Analysis]):
    """How a kind of study is shown: its tables, its headline and its pages.

    All must follow from the evidence alone, with no clock, path or chance in it, because a check of
    a built site writes the pages again and compares.
    """

    tables: Callable[[ProtocolOf[Design], Analysis], list[Table]]
    """For `report`, the headline table first."""
    headline: Callable[[StudyOf[Design, Analysis]], Headline]
    template: str = "pages/kind.html"
    """The default shows every table, and lists the macros that a kind's own may have."""
    helpers: Sequence[Callable[..., object]] = ()
    """Functions that the template calls by name."""
    tabs: Mapping[str, str] = field(default_factory=dict)
    """The titles of further pages, by the macro that writes each."""
    stages: Callable[[ProtocolOf[Design]], Mapping[str, str]] = lambda _: {}
    """Where other studies played all its matches, the hash of each one's protocol, by its role.
    Its seeds, cautions and labels are then theirs."""
    groups: Callable[[StudyOf[Design, Analysis]], Groups] = lambda _: {}
    """For scores that no filter of the list of matches would give."""


def pages_of(kind: StudyKind[Any, Design, Analysis]) -> KindPages[Design, Analysis]:
    pages: KindPages[Design, Analysis] = kind.pages.load()
    return pages
