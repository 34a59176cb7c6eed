"""The tables of a study."""

from typing import Any

from matchproof.publish import kinds
from matchproof.publish.tables import Table
from matchproof.store.formats import Protocol
from matchproof.studies.kind import kind_module


def study_tables(protocol: Protocol, analysis: Any) -> list[Table]:
    module = kind_module(kinds, protocol["kind"])
    assert module is not None, "every kind of study has its tables"
    tables: list[Table] = module.tables(protocol, analysis)
    return tables
