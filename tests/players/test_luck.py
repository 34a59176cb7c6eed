"""Luck and seeds in a study with entrants: secret, each player's own, and kept until closing."""

import shutil
import sys

import pytest

from matchproof.engine.match import Slot
from matchproof.engine.play import complete
from matchproof.engine.refereed import RefereedEngine
from matchproof.engine.workers import confinement
from matchproof.players.luck import decision_luck, seat_key
from matchproof.studies import runner
from matchproof.studies.freeze import worker_spec
from matchproof.studies.secret import drawn_seeds, secret_of
from matchproof.verify.protocol import _problems
from tests.support.projects import REPOSITORY, Project

needs_landlock = pytest.mark.skipif(
    sys.platform != "linux" or not confinement.landlock_abi(), reason="needs Landlock"
)
SECRET = "000102030405060708090a0b0c0d0e0f"
BY_CHANCE = """
import random
import numpy as np

SHIFT = random.randrange(7)

class Agent:
    def __init__(self):
        self.own = np.random.default_rng()

    def act(self, observation, legal, luck):
        column = SHIFT + int(7 * luck) + np.random.randint(7) + self.own.integers(7)
        open_columns = np.flatnonzero(legal)
        return open_columns[(column + random.randrange(7)) % len(open_columns)]
"""


def agent(file):
    return {"name": "a", "kind": "python", "secret": SECRET, "code": {"reference": f"{file}:Agent"}}


def test_luck_is_the_hash_that_the_manual_gives():
    """Worked out by `printf 'seat 7 1 a.py:Agent' | openssl mac -digest sha256 … HMAC`."""
    assert seat_key(agent("a.py"), 7, 1) == 0x324BF759
    assert decision_luck(agent("a.py"), 5, 2) == (
        (0xFB365B58 + 0.5) / 2**32,
        0xA5C33C8E2F9B9D6F36BBE8C9E2E25F09,
    )
    assert drawn_seeds(SECRET, 1) == [0x56639B17]


def test_what_an_agent_drew_in_a_seat_is_not_what_its_rival_draws_there():
    keys = {seat_key(agent(file), 7, 0) for file in ("a.py", "b.py")}
    assert len(keys | {seat_key({"kind": "random", "secret": SECRET}, 7, 0)}) == 3
    assert seat_key(agent("a.py") | {"name": "renamed"}, 7, 0) in keys


def enter(project, *names, **settings):
    for name in names:
        project.add(f"class/{name}/agent.py", BY_CHANCE)
    usual = {"game": "connect_four", "cap": None, "players": ["class/*/agent.py:Agent", "random"]}
    return project.configure(**{**usual, "seeds": 2, **settings})


@needs_landlock
@pytest.mark.slow
def test_the_secret_and_its_seeds_last_until_the_study_is_played_anew(project):
    first, played = enter(project, "a").run().json("protocol.json"), project.records()
    assert first["seeds"] == drawn_seeds(secret_of(first), 2)
    later = enter(project, "b", seeds=3).run(extend=True).json("protocol.json")
    assert (secret_of(later), later["seeds"][:2]) == (secret_of(first), first["seeds"])
    assert later["extends"][0].keys() == {"protocol", "players", "seeds", "added"}
    assert all(record in project.records() for record in played)
    assert project.check(trust_code=True).verdict == "verified"

    # The referee, which browsers use, gives each player the luck that the loop gave it.
    engine = worker_spec(later, project.root).engine
    by_referee = RefereedEngine(engine.game, later["players"], [], engine.resources)
    slots = [Slot(seed, ("a", "random"), ()) for seed in later["seeds"]]
    logs = [[one.logs for one in complete(each.play(slots))] for each in (engine, by_referee)]
    assert logs[0] == logs[1]

    later["players"][0]["secret"] = SECRET
    assert [*_problems(later)] == ["Its players do not all have the same secret."]

    anew = enter(project, seeds=[5]).run(overwrite=True).json("protocol.json")
    assert (anew["seeds"], secret_of(anew) in (None, secret_of(first))) == ([5], False)


@needs_landlock
@pytest.mark.slow
def test_an_interrupted_run_resumes_with_its_secret(project, monkeypatch):
    drawn = []

    def interrupt(job):
        drawn.append(secret_of(job.protocol))
        raise KeyboardInterrupt

    for overwrite in (False, True):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(runner, "make_evidence", interrupt)
            enter(project, "a", seeds=1).run(overwrite=overwrite)
        assert secret_of(project.run(overwrite=overwrite).json("protocol.json")) == drawn[-1]
    assert drawn[0] != drawn[1]


def test_the_authors_own_pattern_has_plain_seeds_and_no_secret(project):
    enter(project, "a", players=["class/*/agent.py:Agent:entrant=false", "random"]).run()
    protocol = project.json("protocol.json")
    assert (protocol["seeds"], secret_of(protocol)) == ([1, 2], None)
    assert "confined" not in protocol["players"][0]["code"]


@needs_landlock
@pytest.mark.slow
def test_a_class_from_before_entrants_keeps_its_matches_and_becomes_confined(tmp_path, caplog):
    released = REPOSITORY / "tests/players/released_class"
    project = Project(shutil.copytree(released, tmp_path / "copy"))
    before, played = project.json("protocol.json"), project.records()
    assert project.check(trust_code=True).verdict == "verified"

    project.add("class/a/report.txt", "It was never published.")
    after = project.run(extend=True).json("protocol.json")
    assert (project.records(), secret_of(after), "extends" in after) == (played, None, False)
    assert after["players"][0]["files"] == before["players"][0]["files"]
    assert "confined" in after["players"][0]["code"]
    assert "an entrant can work out its rival's luck" in caplog.text
    assert project.check(trust_code=True).verdict == "verified"
