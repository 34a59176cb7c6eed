"""A publisher cannot steer a race, and its pick must stand with the verifier's own results."""

from collections import Counter

import numpy as np
import pytest

import matchproof
from matchproof.engine.play import complete
from matchproof.kinds import find_kind
from matchproof.stats import race
from matchproof.stats.race import Race
from matchproof.store.formats import FORMAT
from matchproof.studies.kind import analyse_study, next_rounds
from matchproof.verify.play.audit_job import AuditJob, Doubt
from matchproof.verify.play.own_matches import settle_doubts
from matchproof.verify.play.platform import GameHere
from matchproof.verify.records import Matches
from matchproof.verify.verification import Scope, Verification
from tests.kinds.race.support import PLAYERS, configure
from tests.verify import drifting
from tests.verify.forger import Forger

RACE, CLOSE = find_kind("race"), [*PLAYERS, "tactician:epsilon=0.1,name=close"]
observe, next_sweeps = Race.observe, Race.next_sweeps


def drop_a_rival(race, results):
    observe(race, results)
    race.contenders = race.contenders & (np.arange(5) != 4)


def drop_the_best(race, results):
    observe(race, results)
    race.contenders = np.arange(5) >= 3 if race.contenders[2] else race.contenders


FORGERIES = {
    "a rival is dropped early": (Race, "observe", drop_a_rival),
    "the best is dropped": (Race, "observe", drop_the_best),
    "it stops after one round": (
        Race,
        "next_sweeps",
        lambda one: next_sweeps(one) * (not one.sweeps),
    ),
    "it pays nothing for looking": (race, "critical_t", lambda *_: 1.645),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_steered_race_fails_though_every_match_is_real(project, monkeypatch, forgery):
    with monkeypatch.context() as forging:
        forging.setattr(*FORGERIES[forgery])
        assert configure(project, players=CLOSE).run().check().verdict == "verified"
    report = project.check()
    assert (report.verdict, {*report.counts}) == ("failed", {"records.schedule"})


@pytest.mark.parametrize(
    ("forge", "code"),
    [
        (lambda one: one.edit("analysis.json", lambda it: it.update(settled=True)), "analysis"),
        (lambda one: one.protocol["design"].update(budget=5000), "schedule"),
        (lambda one: one.protocol["design"].update(as_played={}), "schema"),
        (lambda one: one.keep(lambda record: record is not one.records[-1]), "schedule"),
    ],
    ids=["it is called settled", "a larger budget", "rounds of its own", "a fresh match is cut"],
)
def test_a_race_that_ran_out_cannot_pass_for_more(project, forge, code):
    forger = Forger(configure(project, players=CLOSE, budget=200).run())
    forge(forger)
    forger.write(careful=True)
    assert {*project.check().counts} == {f"records.{code}"}


def test_fresh_seeds_test_the_score_that_the_page_quotes(project):
    quoted = configure(project).run().json("analysis.json")["fresh"][0]["score"]["value"]
    report = matchproof.verify_study(project.study, fresh=20, workers=1)
    (score,) = report["fresh"]["scores"]
    assert (report.ok, score["what"], score["published"]) == (
        True,
        "tactician",
        pytest.approx(quoted),
    )


def settle(published, own, cause):
    """The report on a race of one seat in which every match is in doubt. Both tables go by seed
    and player."""
    names = [f"p{at}" for at in range(published.shape[1])]
    protocol = {
        "format": FORMAT,
        "game": {"seats": ["player"], "actions": {"kind": "discrete"}},
        "players": [{"name": name, "kind": "random"} for name in names],
        "seeds": [*range(len(published))],
        "setups": [],
        "design": {"ranked": names, "baselines": [], "find": 1, "within": 0.2, "budget": 5000},
        "analysis_version": 1,
    }
    host, records = drifting._Host(lambda slots: [drifting.score_at(own, one) for one in slots]), []
    while rounds := next_rounds(RACE, protocol, records):
        records += [
            drifting._record(one, drifting.score_at(published, one), "") for one in rounds[0]
        ]
    job = AuditJob(RACE, protocol, "", here=GameHere(outside=True, by_chance=[0]))
    doubts = {match: Doubt(Counter([cause]), "Line") for match in range(len(records))}
    analysis = analyse_study(RACE, protocol, "", records, host.quantiles)
    assert (analysis["found"], analysis["settled"]) == (["p0"], True)
    verification = Verification(host, Scope())
    matches = Matches(RACE, protocol, records, [], analysis, {})
    complete(settle_doubts(verification, matches, job, doubts, set()))
    return verification.report


def points(seed, *means):
    return np.random.default_rng(seed).normal(means, size=(2000, len(means)))


@pytest.mark.parametrize("cause", ["tie", "drift"])
def test_a_pick_that_does_not_stand_with_the_verifiers_results_is_partial(cause):
    published = points(0, 10, 9.7, 5)
    own = published.copy()
    own[:, 1] += 0.06
    report = settle(published, own, cause)
    assert (report.verdict, report.own_analysis["settled"]) == ("partial", False)
    assert "Only the published results show that no rival is ahead of p0" in report.open[0].what


def test_results_that_would_have_ended_it_sooner_are_weighed_along_the_published_rounds():
    published = points(0, 10, 9.7, 5)
    own = published.copy()
    own[:, 1] -= 0.06
    report = settle(published, own, "tie")
    assert (report.verdict, report.own_analysis["settled"]) == ("reproduced", True)


def test_honest_drift_is_no_finding_and_invented_points_are():
    honest = [settle(points(at, 10, 9, 5), points(99 + at, 10, 9, 5), "drift") for at in range(20)]
    assert not any(report.findings for report in honest)
    assert settle(points(0, 10, 9, 5), points(1, 8, 9, 5), "drift").verdict == "failed"
