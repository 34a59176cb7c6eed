"""Sides, partners and tables, held against sums over the records."""

import json
import tomllib
from collections import Counter
from itertools import product
from statistics import fmean

import pytest

from matchproof.kinds import find_kind
from matchproof.kinds.seating.lineups import lineups
from matchproof.pages.study import StudyOf
from matchproof.studies.freeze import freeze
from tests.support.networks import random_model
from tests.support.projects import REPOSITORY, Project, command

PLAYERS = """
def low(observation, legal): return 0
def high(observation, legal): return 2
def quits(observation, legal): return 9
"""
LOW, HIGH = "picks.py:low", "picks.py:high"
CROWD = (REPOSITORY / "tests/support/crowd_rules.py").read_text()
# Three like seats name a number once.
TRIO = CROWD.replace("range(16)", "range(3)").replace("<= seat", "< 1")
AGREEING = TRIO.replace("return state[seat]\n", "return float(state[0] == state[1] == state[2])\n")
SIDES = {
    "few": {"seats": ["seat_0", "seat_1"], "players": [LOW, HIGH, "random"]},
    "many": {"seats": ["seat_[2-9]", "seat_1?"], "players": [LOW, "random"]},
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path).add("picks.py", PLAYERS).add("crowd.py", CROWD)
    project.add("unlike.py", (REPOSITORY / "tests/support/unlike_rules.py").read_text())
    return project.add("trio.py", TRIO).add("agreeing.py", AGREEING)


def configure(project, **settings):
    return project.configure(**{"cap": None, "players": None, "seeds": 6} | settings)


def scores(side):
    return {row["name"]: row["score"]["value"] for row in side["ranking"]}


def publishes(project):
    assert (built := command("build")).status == 0, built.err
    done = command("verify", "build/site", "--trust-game-code", "--workers", 1, "--format", "json")
    assert done.json["verdict"] == "verified", done.out
    return (project.root / "build/site/studies/main/index.html").read_text()


@pytest.mark.slow
def test_every_lineup_plays_every_seed_and_each_side_is_ranked_apart(project):
    analysis = configure(project, game="crowd.py", sides=SIDES).run().json("analysis.json")
    records = project.records()
    assert Counter(record["seed"] for record in records) == dict.fromkeys(range(1, 7), 6)
    few, many = analysis["sides"]
    # Seats 0 and 1 name 2 once and twice.
    assert (scores(few)["high"], scores(few)["low"]) == (3, 0)
    own = [fmean(one["points"][2:]) for one in records if one["seats"][2] == "random (many)"]
    assert scores(many) == {"random": pytest.approx(fmean(own)), "low": 0}
    assert "Cross-play: few against many" in publishes(project)


@pytest.mark.exhaustive
def test_an_entrant_may_give_each_seat_a_model_of_its_own(project):
    project.add("wide.onnx", random_model(1, 5, 300)).add("guest.onnx", random_model(2, 3, 3))
    crew = {"name": "crew", "seats": {"wide": "wide.onnx", "guest": "guest.onnx"}}
    sides = {
        "pair": {"seats": ["wide", "guest"], "players": [crew, "random"]},
        "pad": {"seats": ["pad"], "players": ["random"]},
    }
    configure(project, game="unlike.py", sides=sides).run()
    assert project.records()[0]["seats"] == ["crew (wide)", "random (pad)", "crew (guest)"]
    publishes(project)


@pytest.mark.extended
def test_partners_lose_away_from_their_own_copy(project):
    configure(project, game="agreeing.py", players=[LOW, HIGH, "random"], seeds=30).run()
    assert project.json("protocol.json")["kind"] == "partners"
    low = next(one for one in project.json("analysis.json")["partners"] if one["name"] == "low")
    beside_chance = [
        record["points"][0]
        for record in project.records()
        if sorted(record["seats"]) == ["low", "random", "random"]
    ]
    # It always agrees with itself, and never with high.
    assert low["own"]["value"] == 1
    assert low["loss"]["value"] == pytest.approx(1 - fmean(beside_chance) / 2)
    assert "away from its own copy" in publishes(project)


@pytest.mark.extended
def test_tables_rank_by_the_share_of_rivals_finished_ahead_of_and_a_forfeit_is_last(project):
    players = [LOW, HIGH, "random", "picks.py:quits"]
    configure(project, game="trio.py", kind="tables", rank_by="wins", players=players).run()
    shares = []
    for record in (one for one in project.records() if "high" in one["seats"]):
        points = dict(zip(record["seats"], record["points"], strict=True))
        own = points.pop("high")
        shares += [
            name == "quits" or (own > one) + (own == one) / 2 for name, one in points.items()
        ]
    (side,) = project.json("analysis.json")["sides"]
    assert scores(side)["high"] == pytest.approx(fmean(shares))
    assert scores(side)["quits"] == 0
    publishes(project)


@pytest.mark.parametrize(("field", "seats"), list(product((2, 5, 12, 31), (3, 4, 16))))
def test_drawn_tables_seat_everyone_equally_often_in_every_seat(field, seats):
    entrants = [{"name": str(at), "players": [str(at)] * seats} for at in range(field)]
    side = {"name": "players", "seats": [*range(seats)], "entrants": entrants}
    protocol = {"kind": "tables", "design": {"sides": [side], "rounds": 2}}
    drawn = [[lineup.players for lineup in lineups(protocol, seed)] for seed in (1, 2, 3)]
    for tables in drawn:
        counts = Counter(place for table in tables for place in enumerate(table))
        assert len(counts) == field * seats
        assert len(set(counts.values())) == 1
        assert all(len(set(table)) == min(field, seats) for table in tables)
    assert drawn[0] != drawn[1] or drawn[0] != drawn[2]


def side(*seats, players=("random",)):
    return {"seats": [*seats], "players": [*players]}


TWO = ["random", {"player": "random", "name": "other"}]
REFUSALS = {
    "guest belongs to no side": {"sides": {"a": side("wide"), "b": side("pad")}},
    "belongs to two sides, a and b": {"sides": {"a": side("*"), "b": side("pad")}},
    '"wid_*", which matches no seat': {"sides": {"a": side("wid_*"), "b": side("*")}},
    "The side b, in the seat pad: models/a.onnx": {
        "sides": {"a": side("wide", "guest"), "b": side("pad", players=["models/a.onnx"])}
    },
    "over the limit": {
        "game": "crowd.py",
        "seeds": 100,
        "sides": {f"side {at}": side(f"seat_{at}", players=TWO) for at in range(16)},
    },
    "Give each side its own players": {"players": TWO},
    'Say so: kind = "partners" or kind = "tables"': {"game": "trio.py", "players": TWO},
}


@pytest.mark.parametrize("words", REFUSALS)
def test_a_seating_that_cannot_be_played_is_refused_before_play(project, words):
    configure(project, **{"game": "unlike.py"} | REFUSALS[words])
    done = command("run", project.study, "--workers", 1)
    assert done.status == 2
    assert words in done.err
    assert [path.name for path in project.study.iterdir()] == ["study.toml"]
    assert not (project.root / "evidence/ledger.jsonl").exists()


A, B = '[sides.a]\nseats = ["seat_0"]\nplayers = ["random"]\n', '[sides.b]\nseats = ["seat_[12]"]\n'
BOTH = f'{A}{B}players = ["random"]\n'
FIELD = 'players = ["random", "random:name=other"]\n'
SLIPS = {
    'Write it as a list: ["random"]': f'{A}{B}players = "random"',
    "so it goes above the first [heading]": f"{BOTH}seeds = 3",
    'Did you mean "seats"?': BOTH.replace("seats", "seeds"),
    'Did you mean "sides"?': BOTH.replace("sides.", "side."),
    "setups, sides, title": BOTH.replace("sides.", "teams."),
    "under the heading [sides.NAME]": '[[sides]]\nname = "a"',
    "[sides.a], with seats and players": '[sides]\na = ["seat_0"]',
    "Its seats are seat_0, seat_1, seat_2": BOTH.replace("seat_0", "seat"),
    "List every player in its side's players": f'baselines = ["random"]\n{BOTH}',
    'It is for "sides"': f'kind = "tables"\n{BOTH}',
    '"name" is a required property': f'{A}{B}players = [{{ seats = {{ "*" = "random" }} }}]',
    'Did you mean "tables"?': f"{FIELD}table = 8",
    "in tables: 0 is less than": f"{FIELD}tables = 0",
}


@pytest.mark.parametrize("words", SLIPS)
def test_a_slip_in_study_toml_is_told_how_to_write_it(project, words):
    (configure(project).study / "study.toml").write_text(f'game = "trio.py"\n{SLIPS[words]}')
    done = command("run", project.study, "--workers", 1)
    assert (done.status, words in done.err) == (2, True), done.err


@pytest.mark.parametrize(("game", "warned"), [("connect_four", True), ("agreeing.py", False)])
def test_partners_who_can_only_take_from_each_other_are_warned(project, caplog, game, warned):
    settings = {"game": game, "kind": "partners", "players": TWO}
    freeze(find_kind, settings, project.root, "study.toml", stored=False)
    assert ("all partners will score the same" in caplog.text) == warned


@pytest.mark.parametrize(
    ("seated", "seats", "faced"),
    [
        ([("x", "y"), ("y", "x")], [0, 1], True),
        ([("x", "y")], [0], False),
        ([("y", "x")], [1], True),
    ],
)
def test_a_page_offers_a_player_only_in_seats_that_it_took(seated, seats, faced):
    protocol = {"game": {"seats": ["left", "right"]}, "players": [{"name": "x"}, {"name": "y"}]}
    files = {
        "protocol.json": json.dumps(protocol),
        "analysis.json": "{}",
        "catalog.json": '{"matches": [{}]}',
        "matches.jsonl": "\n".join(json.dumps({"seed": 1, "seats": one}) for one in seated),
    }
    study = StudyOf("main", {}, {name: text.encode() for name, text in files.items()}, {})
    assert (study.seats_of("x"), study.can_be_faced("x")) == (seats, faced)


def test_a_model_on_the_wrong_side_is_told_where_it_fits(project):
    project.add("models/z.onnx", random_model(1, inputs=2, outputs=300))
    sides = {"a": side("wide", players=["models/z.onnx"]), "b": side("pad"), "c": side("guest")}
    done = command("run", configure(project, game="unlike.py", sides=sides).study, "--workers", 1)
    assert (done.status, "It would fit pad" in done.err) == (2, True), done.err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "kind"), [("unlike.py", "sides"), ("agreeing.py", "partners"), ("crowd.py", "tables")]
)
def test_init_writes_the_seating_that_suits_the_game(project, game, kind):
    assert command("init", "new", "--game", game).status == 0
    written = tomllib.loads((project.root / "new/evidence/main/study.toml").read_text())
    assert written["kind"] == kind
    assert [one["seats"] for one in written.get("sides", {}).values()] in (
        [],
        [["wide"], ["pad"], ["guest"]],
    )
