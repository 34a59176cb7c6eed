"""Why bulk files go to jsonschema-rs first: jsonschema's time beside its own, on the showcase."""

import json
from functools import partial

from matchproof.store.schema import bulk_validator, validator
from tests.benchmarks.measuring import in_turn, row
from tests.support.projects import REPOSITORY

FILES = {
    "record": "volleyball/matches.jsonl",
    "trace": "volleyball/traces/*.json",
    "league.analysis": "volleyball-league/analysis.json",
    "protocol": "volleyball-league/protocol.json",
}


def values_in(pattern):
    for file in sorted(REPOSITORY.glob(f"evidence/{pattern}")):
        text = file.read_text()
        yield from map(json.loads, text.splitlines() if file.suffix == ".jsonl" else [text])


def check(checker, values):
    assert all(map(checker.is_valid, values))


if __name__ == "__main__":
    for name, pattern in FILES.items():
        values = [*values_in(pattern)]
        slow, quick = in_turn(
            *(partial(check, one(name), values) for one in (validator, bulk_validator))
        )
        detail = f"{slow:.2f} s and {quick:.4f} s"
        row(
            f"{len(values):,} × {name}: jsonschema beside jsonschema-rs",
            slow / quick,
            "×",
            detail=detail,
        )
