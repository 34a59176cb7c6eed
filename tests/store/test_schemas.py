"""The schemas that ship are whole for any validator, and no definition is written out twice."""

import json
import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchproof.store.schema import bulk_validator, load_schema, schema_problem, validator
from tests.support.projects import REPOSITORY

PACKAGE = REPOSITORY / "generators" / "matchproof"
REFERENCE = re.compile(r'"\$ref": "([^"#]*)#/\$defs/(\w+)"')


@pytest.mark.parametrize("folder", ["store", "kinds", "kinds/*"])
def test_every_reference_leads_to_a_definition(folder):
    references = [
        (path, *found)
        for path in PACKAGE.glob(f"{folder}/schemas/*.json")
        for found in REFERENCE.findall(path.read_text())
    ]
    assert references
    for path, file, name in references:
        assert name in json.loads((path.parent / (file or path.name)).read_bytes())["$defs"]
        assert not (file and folder == "store"), f"{path.name} must stand alone"


def test_the_kinds_define_a_player_once_and_each_is_checked_against_it():
    files = PACKAGE.glob("kinds/**/schemas/*.json")
    defined = Counter(
        name for path in files for name in json.loads(path.read_bytes()).get("$defs", ())
    )
    assert defined["PlayerSettings"] == 1
    assert "mode" in load_schema("solo.settings")["$defs"]["PlayerSettings"]["properties"]
    study = {"game": "drop7", "players": [{"player": "random", "mod": "greedy"}]}
    assert 'unknown key "mod" in players[0]' in schema_problem("solo.settings", study)


with (REPOSITORY / "evidence/volleyball/matches.jsonl").open() as lines:
    RECORD = json.loads(next(lines))
SCALARS = (
    st.none() | st.booleans() | st.integers(-2, 2**33) | st.sampled_from([0.5, 1.0, "a", "a\n"])
)


def test_a_hash_with_a_line_break_after_it_is_refused():
    assert schema_problem("record", RECORD) is None
    assert "in actions" in schema_problem("record", RECORD | {"actions": RECORD["actions"] + "\n"})


@settings(derandomize=True, deadline=None)
@given(st.sampled_from([*RECORD, "other"]), SCALARS | st.lists(SCALARS, max_size=3))
def test_both_validators_accept_the_same_records(key, value):
    record = RECORD | {key: value}
    assert validator("record").is_valid(record) == bulk_validator("record").is_valid(record)
