"""The batch driver is an optimisation: whatever it does, the referee must do too."""

import functools
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchproof.engine import compiled
from matchproof.engine.match import Slot
from matchproof.engine.play import Engine, ReplayError, complete
from matchproof.kinds import find_kind
from matchproof.studies.freeze import freeze, worker_spec
from tests.support.networks import fragile_model, random_model, recurrent_model

pytestmark = pytest.mark.slow
GAMES = {"volleyball": (12, 3, "jumper"), "connect_four": (84, 7, "tactician")}
NAMES = (
    "sampled",
    "greedy",
    "warm",
    "restless",
    "shares",
    "memory",
    "nan",
    "error",
    "script",
    "random",
)


@functools.cache
def spec(game):
    inputs, outputs, script = GAMES[game]
    sizes = {"inputs": inputs, "outputs": outputs}
    weakness = {"column": 5, "limit": 0.6} if game == "volleyball" else {"column": 76, "limit": 0.5}
    folder = tempfile.TemporaryDirectory()
    for name, model in {
        "plain": random_model(1, **sizes),
        "shares": random_model(2, **sizes, last="Sigmoid" if outputs == 3 else "Softmax"),
        "memory": recurrent_model(3, **sizes),
        "nan": fragile_model("nan", **weakness, **sizes),
        "error": fragile_model("error", **weakness, **sizes),
    }.items():
        Path(folder.name, f"{name}.onnx").write_bytes(model)
    players = [
        "plain.onnx:name=sampled",
        "plain.onnx:name=greedy,mode=greedy",
        "plain.onnx:name=warm,temperature=2.5",
        "plain.onnx:name=restless,mode=greedy,epsilon=0.2",
        *(f"{name}.onnx" for name in ("shares", "memory", "nan", "error")),
        f"{script}:name=script",
        "random",
    ]
    root = Path(folder.name).resolve()
    return worker_spec(
        freeze(find_kind, {"game": game, "players": players}, root, "test"), root
    ), folder


def engines(game, cap, opening):
    found = spec(game)[0]
    found = replace(found, game={**found.game, "cap": cap, "opening": opening})
    fast = found.engine
    return fast, Engine(fast.game, found.players, [], replace(fast.resources, compile=None))


def seen(engine, slot, logs):
    *stretches, outcome = engine.follow(slot, logs, watch=True)
    rows = [(s.seat, bytes(s.observations), bytes(s.legal), list(s.decisions)) for s in stretches]
    return rows, replace(outcome, faults=[])


SLOTS = st.lists(
    st.builds(
        Slot,
        st.sampled_from([0, 1, 2, 2**32 - 1]),
        st.tuples(*[st.sampled_from(NAMES)] * 2),
        st.just(()),
    ),
    min_size=1,
    max_size=8,
    unique=True,
)


@pytest.mark.parametrize("game", GAMES)
@settings(max_examples=30)
@given(slots=SLOTS, cap=st.sampled_from([1, 9, 42, 400]), opening=st.integers(0, 5))
def test_the_batch_driver_equals_the_referee(game, slots, cap, opening):
    fast, plain = engines(game, cap, opening)
    expected = complete(plain.play(slots))
    with pytest.MonkeyPatch.context() as patch:
        # Falling back on the referee would make this test compare it with itself.
        patch.setattr(compiled, "_RULES_ERRORS", ())
        patch.setattr(Engine, "referee", None)
        assert complete(fast.play(slots)) == expected
        followed = [
            seen(fast, slot, outcome.logs) for slot, outcome in zip(slots, expected, strict=True)
        ]
    for slot, outcome, found in zip(slots, expected, followed, strict=True):
        assert found == seen(plain, slot, outcome.logs)
        assert (found[1].points, found[1].steps) == (outcome.points, outcome.steps)


@settings(max_examples=150)
@given(
    logs=st.tuples(*[st.lists(st.integers(0, 7), max_size=14).map(bytes)] * 2),
    opening=st.integers(0, 1),
)
def test_both_refuse_the_same_logs(logs, opening):
    def verdict(engine):
        try:
            return seen(engine, Slot(1, ("random", "script")), logs)
        except ReplayError as error:
            return str(error)

    fast, plain = engines("connect_four", 20, opening)
    assert verdict(fast) == verdict(plain)


def test_a_failing_model_loses_only_the_matches_in_which_it_fails():
    fast, _ = engines("volleyball", 70, 0)
    for name in ("nan", "error"):
        outcomes = complete(fast.play([Slot(seed, (name, "script")) for seed in range(40)]))
        assert {(outcome.ending, *outcome.faults) for outcome in outcomes} == {
            ("cap",),
            ("forfeit", "error", None),
        }
