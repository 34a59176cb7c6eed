"""The tables of a study."""

from typing import Any

from matchproof.kinds import find_kind
from matchproof.pages.tables import Table
from matchproof.store.formats import Protocol


def study_tables(protocol: Protocol, analysis: Any) -> list[Table]:
    return find_kind(protocol["kind"]).pages.load().tables(protocol, analysis)
