import gymnasium
import numpy as np
import pettingzoo
import pytest

from matchproof.engine.canary import canary
from matchproof.engine.match import read_log
from matchproof.errors import InputError
from tests.games.adapters.support import CONNECT_FOUR, HERE, TIC_TAC_TOE, column, load, play

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["CartPole-v1", "Pendulum-v1", "Taxi-v4", "Blackjack-v1"])
def test_a_gymnasium_match_is_what_a_plain_loop_gives(name):
    records, outcomes = play(f"gymnasium:{name}", ["random"], seeds=3)
    space, env = load(f"gymnasium:{name}").entry["actions"], gymnasium.make(name)
    for record, outcome in zip(records, outcomes, strict=True):
        env.reset(seed=record["seed"])
        actions = read_log(space, outcome.logs[0])
        steps = [env.step(np.float32(one) if space["kind"] == "box" else one) for one in actions]
        assert record["points"] == [pytest.approx(sum(float(step[1]) for step in steps))]
        assert [step[2] or step[3] for step in steps] == [False] * (len(steps) - 1) + [True]


@pytest.mark.parametrize("name", ["connect_four_v3", "tictactoe_v3", "rps_v2"])
def test_a_pettingzoo_match_is_what_its_own_loop_gives(name):
    game = f"pettingzoo:pettingzoo.classic.{name}"
    records, outcomes = play(game, ["random", "envs.py:highest"], seeds=5)
    env = pettingzoo.make("aec", f"classic/{name}")
    for record, outcome in zip(records, outcomes, strict=True):
        env.reset(seed=record["seed"])
        moves = dict(zip(env.possible_agents, map(list, outcome.logs), strict=True))
        totals = dict.fromkeys(moves, 0)
        for agent in env.agent_iter():
            _, reward, ended, cut, _ = env.last()
            totals[agent] += reward
            env.step(None if ended or cut else moves[agent].pop(0))
        assert record["points"] == list(totals.values())
        assert not any(moves.values())


def test_pettingzoo_connect_four_is_the_built_in_one():
    settings = {"players": ["random", "envs.py:highest"], "seeds": 10, "opening": 2}
    (theirs, _), (ours, _) = play(CONNECT_FOUR, **settings), play("connect_four", **settings)
    assert column(theirs, "actions") == column(ours, "actions")
    assert column(theirs, "result") == column(ours, "result")


@pytest.mark.parametrize("convention", ["observation", "info", "method"])
def test_each_mask_convention_reaches_the_players(convention):
    players, arguments = ["envs.py:highest", "random"], {"mask": convention}
    records, outcomes = play("envs.py:Corridor", players, arguments=arguments)
    assert list(outcomes[0].logs[0]) == [2, 2, 1, 2, 2, 1]
    assert set(column(records, "ending")) == {"rules"}


def test_a_mask_method_is_found_under_wrappers():
    assert load("masked_inside").start(1, ()).legal(0) == b"\0\1\1"


def test_the_mask_leaves_the_observation_and_the_last_key_keeps_its_name():
    game = load("Corridor", mask="observation")
    assert game.entry["observation"] == [{"key": "clock", "shape": [1], "dtype": "float32"}]
    assert list(game.start(1, ()).observe(0)) == [0]


def test_an_illegal_move_is_a_forfeit_and_never_reaches_the_game():
    records, _ = play(TIC_TAC_TOE, ["envs.py:two", "envs.py:highest"], seeds=1)
    assert column(records, "ending") == ["forfeit"] * 2
    assert column(records, "forfeits") == [["illegal", None], [None, "illegal"]]
    assert column(records, "result") == [0, 1]
    assert column(records, "points") == [[0, 0]] * 2


@pytest.mark.parametrize("form", ["", ":env"])
def test_a_game_that_ends_by_truncation_has_a_winner(form):
    scissors, rock = "envs.py:two", "envs.py:zero"
    game = f"pettingzoo:pettingzoo.classic.rps_v2{form}"
    records, _ = play(game, [scissors, rock], seeds=1, arguments={"max_cycles": 4})
    assert column(records, "points") == [[-4, 4], [4, -4]]
    assert column(records, "ending") == ["rules"] * 2


def test_openings_vary_greedy_games_and_both_seatings_share_them():
    players = ["envs.py:highest", "envs.py:highest:name=twin"]
    plain, _ = play(CONNECT_FOUR, players, seeds=8)
    opened, _ = play(CONNECT_FOUR, players, seeds=8, opening=2)
    assert len(set(column(plain, "actions"))) == 1
    assert len(set(column(opened, "actions"))) > 4
    assert column(opened[::2], "actions") == column(opened[1::2], "actions")


def test_state_that_survives_a_reset_changes_no_match():
    records, _ = play("envs.py:Tiring", ["random"], seeds=4)
    assert column(records, "steps") == [3] * 4


def test_a_game_that_samples_its_action_space_follows_the_seed():
    first, second = (play("envs.py:Sparring", ["envs.py:zero"], seeds=6)[0] for _ in range(2))
    assert first == second
    assert len({record["points"][0] for record in first}) > 1


@pytest.mark.parametrize("name", ["Unseeded", "shared"])
def test_a_game_that_its_seed_does_not_fix_is_refused_before_the_run(name):
    with pytest.raises(InputError, match="not deterministic"):
        play(f"envs.py:{name}", ["random"])


def test_a_game_that_never_ends_stops_at_the_cap():
    assert load("Corridor", length=-1).entry["cap"] == 10_000
    records, _ = play("envs.py:Corridor", ["envs.py:two"], arguments={"length": -1}, cap=40)
    assert (records[0]["ending"], records[0]["steps"], records[0]["points"]) == ("cap", 40, [80])


@pytest.mark.parametrize(("cap", "steps"), [({}, 200), ({"cap": 230}, 230)])
def test_a_time_limit_is_the_cap_until_the_study_sets_another(cap, steps):
    records, _ = play("gymnasium:MountainCar-v0", ["envs.py:zero"], seeds=1, **cap)
    assert (records[0]["ending"], records[0]["points"]) == ("cap", [-steps])


def test_seats_keep_their_order_whoever_starts_or_leaves_early():
    records, _ = play("envs.py:Relay", ["random", "envs.py:zero"], outcome="return")
    assert load("Relay", "return").entry["seats"] == ["7", "3"]
    assert column(records, "points") == column(records, "decisions") == [[3, 1]] * 2 + [[1, 3]] * 2


def test_a_numpy_seed_reaches_the_game_as_an_int():
    assert list(load("Corridor").start(np.uint32(5), ()).observe(0)) == [0]


def test_a_setup_arrives_as_reset_options_that_the_game_may_use_up():
    setups = [{"name": "late", "tags": [], "options": {"start": 4}}]
    records, _ = play("envs.py:Corridor", ["random"], setups=setups, seeds=3)
    assert column(records, "steps") == [2] * 3


def test_two_seats_setups_arrive_by_agent():
    setups = [{"name": str(n), "tags": [], "options": {"goals": n}} for n in (5, 9)]
    board = load("Duel", "envs.py:goals").start(1, setups)
    assert board.points() == [5, 9]


def test_a_setup_without_options_is_refused():
    with pytest.raises(InputError, match="needs options"):
        play("envs.py:Corridor", ["random"], setups=[{"name": "a", "tags": [], "values": [1]}])


def test_arguments_change_the_game():
    short, long = load("Corridor", length=3), load("Corridor", length=4)
    assert short.entry["arguments"] == {"length": 3}
    assert canary(short, ()) != canary(long, ())


def test_a_games_key_move_is_played_for_a_committed_player_while_it_is_legal():
    player = "envs.py:highest:commit=true"
    records, outcomes = play("envs.py:Coached", [player], arguments={"mask": "info"})
    assert list(outcomes[0].logs[0]) == [1, 2, 1, 1, 2, 1]
    assert records[0]["metrics"] == [{"clock": 6}]


def test_two_seats_hooks_are_asked_by_agent():
    records, _ = play("envs.py:CoachedDuel", ["envs.py:zero:commit=true", "envs.py:zero:name=b"])
    assert column(records[:2], "metrics") == [[{"goals": 0}] * 2, [{"goals": 0}, {"goals": 3}]]


def test_worker_count_does_not_change_an_outside_games_evidence(project):
    project.add("envs.py", (HERE / "envs.py").read_text())
    project.configure(game="envs.py:Tiring", players=["random", "envs.py:two"], seeds=150)
    assert project.run(workers=2).evidence() == project.run(workers=1).evidence()
