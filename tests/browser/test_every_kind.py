"""Verify and "Tamper with it", on a small study of every kind and origin, all on one site."""

import json

import pytest
import tomli_w

import matchproof
from matchproof.kinds import study_kinds
from tests.browser.sites import Built, build
from tests.browser.test_verify import depths, finish
from tests.support.networks import random_model
from tests.support.projects import Project
from tests.support.suites import score_table

FOUR = {"game": "connect_four", "seeds": 3}
ORCHARD = {"game": "orchard", "seeds": 3, "cap": 10}
BATTLER = {"game": "battler", "seeds": 2, "cap": 3}
WALKERS = ["direct", "random"]
RUNS = [
    {"player": f"models/{method}{run}.onnx", "method": method, "run": run}
    for method in "ab"
    for run in "12"
]
DUEL = {"players": ["models/a1.onnx", "models/b1.onnx"], "incumbent": "b1"}
# Each is the study.toml of evidence/KIND. The stages of a promotion are studies of other kinds.
SETTINGS = {
    "archetype": {**BATTLER, "players": ["planner", "random"], "field": "planner"},
    "arena": {**FOUR, "players": RUNS, "baselines": ["random"], "opponents": 0},
    "exploit": {
        **FOUR,
        "study": "evidence/arena",
        "train_seeds": "101-200",
        "attempts": [{"player": "a1", "reply": "tactician"}],
    },
    "gate": {**FOUR, "players": ["tactician"]},
    "ladder": {**FOUR, **DUEL},
    "league": {**FOUR, "players": ["centre", "tactician", "models/a1.onnx"]},
    "panel": {
        "game": "drop7",
        "seeds": 2,
        "origin": "d1",
        "continuation": "d1",
        "reference": "d1",
        "positions": 4,
        "futures": 4,
        "horizon": 3,
        "rankers": ["random"],
    },
    "partners": {**ORCHARD, "players": WALKERS},
    "pilot": {**FOUR, **DUEL},
    "race": {"game": "connect_four", "players": ["centre", "tactician"], "find": 1, "budget": 80},
    "sides": {
        **ORCHARD,
        "sides": {
            "hounds": {"seats": ["hound_*"], "players": WALKERS},
            "fox": {"seats": ["fox"], "players": WALKERS},
        },
    },
    "smoke": {**FOUR, "players": ["centre"]},
    "solo": {"game": "drop7", "seeds": 3, "cap": 6, "players": ["random", "survival"]},
    "suite": {"tasks": ["evidence/arena"]},
    "tables": {**ORCHARD, "players": WALKERS, "tables": 2},
    "team": {**BATTLER, "players": ["planner"], "teams": ["sun-001", "rain-001"]},
}
MATCHES = "player_a,player_b,result\n" + "p,q,1\nq,r,1\nr,p,0\nq,p,1\n" * 3
SCORES = {"p": [[0.1], [0.3], [0.2]], "q": [[0.4], [0.7], [0.5]]}
IMPORTS = {"imported": MATCHES, "suite": score_table(SCORES, ["Connect four"])}
KINDS = [(kind.name, origin) for kind in study_kinds() for origin in kind.origins]
FAILS_AT = {"record": 0, "rehashed": 1, "models": 3}


def name_of(kind, origin):
    return kind if origin == "run" else f"{kind}-{origin}"


def make_study(project, kind, origin):
    name = name_of(kind, origin)
    if origin == "imported":
        project.add(f"{name}.csv", IMPORTS[kind])
        matchproof.import_results(
            project.root / f"{name}.csv", name=name, scale="raw" if kind == "suite" else None
        )
    elif kind == "promotion":
        matchproof.promote_candidate(
            "models/a1.onnx", incumbent="models/b1.onnx", name=name, workers=1, **FOUR
        )
    elif kind == "solo_promotion":
        matchproof.promote_candidate(
            "survival", incumbent="random", game="drop7", seeds=3, cap=6, name=name, workers=1
        )
    else:
        run(project, name, kind=kind, **SETTINGS[kind])


def run(project, name, **settings):
    project.add(f"evidence/{name}/study.toml", tomli_w.dumps(settings))
    Project(project.root, name).run()


@pytest.fixture(scope="module")
def every_kind(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    project = Project(folder / "project")
    for seed, player in enumerate(RUNS):
        project.add(player["player"], random_model(seed, 84, 7))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project.root)
        for kind, origin in KINDS:
            make_study(project, kind, origin)
        imports = ["evidence/suite-imported"]
        run(project, "mixed", kind="suite", tasks=["evidence/arena"], imports=imports)
    return Built(project, build(project.root, folder))


def open_verify(page, site, name):
    page.open(f"{site.url}studies/{name}/verify/?matches=all")


@pytest.mark.parametrize(("kind", "origin"), KINDS)
def test_an_honest_study_passes_and_each_forgery_fails_at_its_depth(
    chromium, serve, every_kind, kind, origin
):
    name = name_of(kind, origin)
    protocol = json.loads((every_kind.folder / f"evidence/{name}/protocol.json").read_bytes())
    assert (protocol["kind"], protocol["origin"]) == (kind, origin)
    open_verify(chromium, serve(every_kind.folder), name)
    finish(chromium, ".check")
    verdict, states = "verified", ["passed"] * 4
    if origin == "imported":
        verdict, states = "consistent", ["passed"] * 2
    if kind == "panel":
        # Uncompiled rules can afford only a sample of its labels.
        verdict, states = "partial", [*states[:3], "sampled"]
    assert chromium.states(".outcome") == [verdict], chromium.text("[role=status]")
    assert depths(chromium) == states

    offered = [one.get_dom_attribute("value") for one in chromium.all("[name=tampering] option")]
    assert offered[:2] == ["record", "rehashed"]
    assert "models" in offered or name not in ("arena", "suite")
    for how in offered:
        chromium.set("select[name=tampering]", how)
        assert finish(chromium, ".tamper") == "The forgery was caught."
        assert depths(chromium).index("failed") == FAILS_AT[how], chromium.text(".findings")


def test_a_suite_says_which_of_its_scores_were_imported(chromium, serve, every_kind):
    open_verify(chromium, serve(every_kind.folder), "mixed")
    assert finish(chromium, ".check") == "Consistent, but not fully audited."
    assert chromium.text(".open").startswith("evidence/suite-imported: The scores were imported")
    assert depths(chromium) == ["passed", "passed", "partly", "partly"]
    chromium.set("select[name=tampering]", "models")
    assert finish(chromium, ".tamper") == "The forgery was caught."
    assert depths(chromium).index("failed") == FAILS_AT["models"]
