import tomllib
from pathlib import Path

import pytest

from matchproof import run_study, verify_study
from matchproof.engine.futures import imagine
from matchproof.engine.match import Slot
from matchproof.engine.play import Engine, complete
from matchproof.games.drop7 import panel, rules
from matchproof.games.strata import future
from matchproof.kinds import find_kind
from matchproof.players.kind import Resources
from matchproof.studies.freeze import freeze, worker_spec
from tests.games.drop7 import plain

pytestmark = pytest.mark.slow

PLAYERS = [
    "d1",
    "d2",
    "legacy:work=3000",
    "combined:work=3000",
    "survival:depth=2,work=4000,cache=9",
]
MIDGAME = plain.parse("..6..../.75..1./#+#6.##/#######")


def engines(players, **settings):
    protocol = freeze(
        find_kind, {"game": "drop7", "players": players, **settings}, Path(), "test", False
    )
    compiled = worker_spec(protocol, Path()).engine
    return compiled, Engine(compiled.game, protocol["players"], [], Resources(Path(), None))


def test_compiled_and_plain_players_play_the_same_games():
    compiled, uncompiled = engines(PLAYERS, cap=7)
    slots = [Slot(11, (name,)) for name in compiled.entries]
    assert complete(compiled.play(slots)) == complete(uncompiled.play(slots))


def by_hand(column, chance, horizon):
    state, script = [0] * rules.STATE_SIZE, engines(["d1"])[0].game.scripts[5]
    seen, memory = plain.observation(MIDGAME, 4, 2), script.fresh_memory(script.parameters)
    rules.restore(seen, state)
    for _ in range(horizon):
        rules.step(state, [column], chance)
        if not rules.decides(state, 0):
            return rules.points(state, 0)
        rules.observe(state, 0, seen)
        column = script.choose(seen, b"", 0.5, memory)
    return rules.points(state, 0) + panel.leaf(state)


@pytest.mark.parametrize("horizon", [1, 4, 200])
def test_a_future_is_the_forced_column_then_d1_then_the_leaf(horizon):
    futures = [(0, future(9, 3, 255)), (5, future(9, 254, 255))]
    expected = [by_hand(*pair, horizon) for pair in futures]
    for engine in engines(["d1"]):
        work = imagine(engine, "d1", plain.observation(MIDGAME, 4, 2), futures, horizon, panel.leaf)
        assert complete(work) == expected


@pytest.mark.parametrize(("name", "games"), [("random", 400), ("d1", 400), ("d2", 64)])
def test_mean_scores_agree_with_drop7_bench(name, games):
    settings = Path(__file__).parents[3] / "evidence/drop7/study.toml"
    theirs = tomllib.loads(settings.read_text())["published"]["figures"][name]
    outcomes = complete(engines([name])[0].play([Slot(seed, (name,)) for seed in range(games)]))
    scores = [outcome.points[0] for outcome in outcomes]
    mean = sum(scores) / games
    variance = sum((score - mean) ** 2 for score in scores) / (games - 1)
    assert abs(mean - theirs["mean"]) < 2 * (variance / games + variance / theirs["games"]) ** 0.5


def test_a_time_budget_stops_verification_at_replay(tmp_path):
    folder = tmp_path / "evidence/hurried"
    folder.mkdir(parents=True)
    settings = 'game = "drop7"\nseeds = 2\ncap = 5\nplayers = ["d4:seconds=0.002"]'
    (folder / "study.toml").write_text(settings)
    assert run_study(folder, workers=1)["players"][0]["metrics"]["exhausted"]["per_step"] == 1
    report = verify_study(folder)
    assert (report["ok"], report["depth_reached"]) == (True, "replay")
