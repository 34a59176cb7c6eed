"""Seeded fuzzing of the parsers that we wrote: each gives a value or its own error."""

import contextlib
import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchproof.errors import InputError
from matchproof.players.model.graph import read_graph
from matchproof.store.action_logs import (
    compress_logs,
    hash_logs,
    inflate_logs,
    join_streams,
    split_streams,
)
from matchproof.store.parsing import MAX_JSON_DEPTH, FormatError, LimitError, dump_json, parse_json
from matchproof.store.signature import parse_signature
from matchproof.store.signing import holds, sign
from matchproof.store.sums import format_sums, is_safe_path, parse_sums
from matchproof.studies.patterns import parse_player
from matchproof.studies.settings import parse_seeds
from tests.support.networks import random_model

GAME = {"seats": ["a", "b"], "actions": {"kind": "discrete", "sizes": [256]}}
LOGS = st.lists(st.binary(max_size=60), min_size=1, max_size=2)
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), st.binary(max_size=3)), max_size=4)
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**48), 2**48)
    | st.floats(-1e300, 1e300)
    | st.text('[]{}"\\é a'),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('[{"\\k'), inner),
)


def mutated(data, edits):
    for place, cut, inserted in edits:
        at = int(place * len(data))
        data = data[:at] + inserted + data[at + cut :]
    return data


def record_of(logs):
    return {"decisions": [len(log) for log in logs], "actions": hash_logs(logs)}


@given(st.lists(LOGS, min_size=1, max_size=4), EDITS)
def test_an_action_file_gives_its_own_logs_or_is_refused(matches, edits):
    def read(data):
        streams = split_streams(data, len(matches))
        return [
            inflate_logs(GAME, record_of(logs), s) for logs, s in zip(matches, streams, strict=True)
        ]

    data = join_streams([compress_logs(logs) for logs in matches])
    assert read(data) == matches
    with contextlib.suppress(FormatError):
        assert read(mutated(data, edits)) == matches


@given(JSON, EDITS)
def test_json_reads_as_the_standard_library_reads_it_or_is_refused(value, edits):
    assert parse_json(dump_json(value)) == value
    data = mutated(dump_json(value), edits)
    with contextlib.suppress(FormatError):
        assert parse_json(data) == json.loads(
            data, parse_int=lambda text: int(text) if len(text) < 17 else float(text)
        )


@pytest.mark.parametrize("text", ["NaN", "1e999", "9" * 5000, '{"a":1,"a":2}', '"\\ud800"', "\xff"])
def test_json_that_readers_take_in_different_ways_is_refused(text):
    with pytest.raises(FormatError):
        parse_json(text.encode("latin-1"))


def test_nesting_is_counted_outside_strings_only():
    assert parse_json(b"[" * MAX_JSON_DEPTH + b'"[[\\"[["' + b"]" * MAX_JSON_DEPTH)
    with pytest.raises(LimitError):
        parse_json(b'["]]]]",' + b"[" * MAX_JSON_DEPTH + b"]" * (MAX_JSON_DEPTH + 1))


@given(st.sets(st.text("ab/. é", min_size=1), min_size=1), EDITS)
def test_sums_read_back_or_are_refused(paths, edits):
    hashes = dict.fromkeys(paths, "a" * 64)
    assert parse_sums(format_sums(hashes)) == hashes
    with contextlib.suppress(FormatError):
        assert all(
            len(digest) == 64 for digest in parse_sums(mutated(format_sums(hashes), edits)).values()
        )


@given(st.text("a./\\:"))
def test_a_safe_path_stays_below_the_root_on_every_system(path):
    import ntpath
    import posixpath

    for system, root in ((posixpath, "/root/"), (ntpath, "C:\\root\\")):
        assert not is_safe_path(path) or system.normpath(system.join(root, path)).startswith(root)


@pytest.fixture(scope="module")
def signature(tmp_path_factory):
    key = tmp_path_factory.mktemp("key") / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    return sign(b"message", key)


@given(edits=EDITS)
def test_a_damaged_signature_holds_only_if_it_is_the_same_signature(signature, edits):
    with contextlib.suppress(FormatError):
        found = parse_signature(mutated(signature.text, edits))
        assert (found.key, found.value) == (signature.key, signature.value) or not holds(
            found, b"message"
        )


@given(EDITS)
def test_a_damaged_model_is_read_or_refused(edits):
    with contextlib.suppress(InputError):
        assert read_graph("m.onnx", mutated(random_model(1), edits)).graph.output


@given(st.text("0129-–.,; ²٣e", max_size=7))
def test_seeds_are_distinct_whole_numbers_or_refused(text):
    with contextlib.suppress(InputError):
        seeds = parse_seeds(text)
        assert 0 < len(seeds) == len(set(seeds))


@given(
    st.lists(
        st.sampled_from([*":=,. 1-e", "a.onnx", "mode", "parameters", "name", "frames", "true"])
    )
)
def test_a_player_with_options_is_read_or_refused(pieces):
    with contextlib.suppress(InputError):
        assert isinstance(parse_player("".join(pieces))["player"], str)


@pytest.mark.parametrize(
    ("text", "kind"),
    [(b"9" * 16, int), (b"-" + b"9" * 15, int), (b"1" * 17, float), (b"-" + b"1" * 16, float)],
)
def test_a_whole_number_past_sixteen_characters_is_read_as_a_float(text, kind):
    assert [type(value) for value in parse_json(b"[1,%b]" % text)] == [int, kind]
