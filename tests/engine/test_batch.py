"""The batch driver is an optimisation: whatever it does, the referee must do too."""

import functools
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchproof.engine import following
from matchproof.engine.compiled import engine as compiled
from matchproof.engine.following import ReplayError
from matchproof.engine.match import Slot, deal
from matchproof.engine.play import Engine, complete
from matchproof.games.builtin import builtin_names, load_builtin
from matchproof.kinds import find_kind
from matchproof.studies.freeze import freeze, worker_spec
from tests.support.networks import fragile_model, random_model, recurrent_model

# A script, and an observed number whose fall below a limit breaks the fragile models.
GAMES = {
    "volleyball": ("jumper", 5, 0.6),
    "connect_four": ("tactician", 76, 0.5),
    "battler": ("planner", 0, 0.5),
    "drop7": ("d1", 49, 2.5),
    "orchard": ("direct", 6, -0.6),
}
MODELS = ("shares", "memory", "nan", "error")
NAMES = ("sampled", "greedy", "warm", "restless", "committed", *MODELS, "script", "random")


@functools.cache
def spec(game):
    (script, column, limit), entry = GAMES[game], load_builtin(game).entry
    actions = entry["actions"]
    sizes = {"inputs": entry["observation"][0]["shape"][0], "outputs": len(actions["names"])}
    last = "Sigmoid" if actions["kind"] == "buttons" else "Softmax"
    folder = tempfile.TemporaryDirectory()
    for name, model in {
        "plain": random_model(1, **sizes),
        "shares": random_model(2, **sizes, last=last),
        "memory": recurrent_model(3, **sizes),
        "nan": fragile_model("nan", column, limit, **sizes),
        "error": fragile_model("error", column, limit, **sizes),
    }.items():
        Path(folder.name, f"{name}.onnx").write_bytes(model)
    players = [
        "plain.onnx:name=sampled",
        "plain.onnx:name=greedy,mode=greedy",
        "plain.onnx:name=warm,temperature=2.5",
        "plain.onnx:name=restless,mode=greedy,epsilon=0.2",
        "plain.onnx:name=committed,commit=true",
        *(f"{name}.onnx" for name in MODELS),
        f"{script}:name=script",
        "random",
    ]
    root = Path(folder.name).resolve()
    seating = {"kind": "tables"} if entry["seats"][2:] else {}
    protocol = freeze(find_kind, {"game": game, "players": players, **seating}, root, "test")
    return worker_spec(protocol, root), folder


def engines(game, cap, opening):
    found = spec(game)[0]
    found = replace(found, game={**found.game, "cap": cap, "opening": opening})
    fast = found.engine
    uncompiled = replace(fast.resources, compile=None)
    return fast, Engine(fast.game, found.players, found.setups, uncompiled)


def seen(engine, slot, logs):
    *stretches, outcome = engine.follow(slot, logs, watch=True)
    rows = [(s.seat, bytes(s.observations), bytes(s.legal), list(s.decisions)) for s in stretches]
    return rows, replace(outcome, faults=[])


def assert_equal_play(game, matches, cap, opening):
    """Each match is a seed and two players, who take the game's seats in turn."""
    fast, plain = engines(game, cap, opening)
    seats, corpus = len(fast.game.entry["seats"]), fast.game.corpus()
    slots = [Slot(seed, (names * 2)[:seats], deal(seed, corpus, seats)) for seed, names in matches]
    slots = list(dict.fromkeys(slots))
    expected = complete(plain.play(slots))
    played = []
    with pytest.MonkeyPatch.context() as patch:
        # Falling back on the referee would make this test compare it with itself.
        patch.setattr(compiled, "_RULES_ERRORS", ())
        patch.setattr(Engine, "referee", None)
        patch.setattr(Engine, "follow", None)
        play = compiled.Batch.play
        patch.setattr(compiled.Batch, "play", lambda batch: played.extend(play(batch)) or played)
        assert complete(fast.play(slots)) == played == expected
        followed = [
            seen(fast, slot, outcome.logs) for slot, outcome in zip(slots, expected, strict=True)
        ]
    assert fast.kernels.advance.lean.signatures, "Numba compiled the driver"
    for slot, outcome, found in zip(slots, expected, followed, strict=True):
        assert found == seen(plain, slot, outcome.logs)
        assert (found[1].points, found[1].steps) == (outcome.points, outcome.steps)
    return dict(zip(slots, expected, strict=True))


@pytest.mark.parametrize(
    "game",
    [
        name if name == "battler" else pytest.param(name, marks=pytest.mark.slow)
        for name in builtin_names()
    ],
)
def test_every_way_of_playing_is_the_same_compiled(game):
    matches = [(seed, (name, NAMES[seed - 3])) for seed, name in enumerate(NAMES)]
    played = assert_equal_play(game, matches, cap=150 if game == "volleyball" else 60, opening=1)
    assert {"forfeit"} < {outcome.ending for outcome in played.values()}
    assert all(slot.setups for slot in played) == (game == "battler")


@pytest.mark.slow
@pytest.mark.parametrize("game", builtin_names())
@settings(max_examples=20)
@given(
    matches=st.lists(
        st.tuples(st.sampled_from([0, 1, 2, 2**32 - 1]), st.tuples(*[st.sampled_from(NAMES)] * 2)),
        min_size=1,
        max_size=8,
    ),
    cap=st.sampled_from([1, 9, 42, 400]),
    opening=st.integers(0, 5),
)
def test_the_batch_driver_equals_the_referee(game, matches, cap, opening):
    # Uncompiled, Drop7's search is slow.
    assert_equal_play(game, matches, min(cap, 20) if game == "drop7" else cap, opening)


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("game", ["volleyball", "connect_four", "orchard"])
def test_a_script_is_reviewed_to_its_own_moves_in_stretches_of_any_length(game, monkeypatch):
    _, plain = engines(game, 40, 2)
    slot = Slot(3, ("script",) * len(plain.game.entry["seats"]))
    (outcome,), player = complete(plain.play([slot])), complete(plain.player("script"))
    monkeypatch.setattr(following, "_STRETCH_NUMBERS", 3 * plain.game.widths[0])
    *stretches, _ = plain.follow(slot, outcome.logs, watch=True)
    own = [one for one in stretches if one.seat == 0]
    state, key = player.new_state(), plain.referee(slot).keys[0]
    moves = [move for one in own for move in complete(player.review(state, one, key))]
    first = own[0].decisions[0]
    assert len(own) > 1 and first in (1, 2)
    assert moves == [*outcome.logs[0][first:]]


@pytest.mark.slow
def test_a_failing_model_loses_only_the_matches_in_which_it_fails():
    fast, _ = engines("volleyball", 70, 0)
    for name in ("nan", "error"):
        outcomes = complete(fast.play([Slot(seed, (name, "script")) for seed in range(40)]))
        assert {(outcome.ending, *outcome.faults) for outcome in outcomes} == {
            ("cap",),
            ("forfeit", "error", None),
        }
