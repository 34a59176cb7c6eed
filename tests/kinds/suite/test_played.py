import hashlib
import json
import re
import tomllib
from statistics import fmean

import pytest
import tomli_w
from scipy.stats import trim_mean

import matchproof
from tests.support.projects import command
from tests.support.sites import build, words
from tests.support.suites import TASKS, configure, score_table

pytestmark = pytest.mark.slow
GIVEN = [TASKS[0], {"study": TASKS[1], "low": 0, "high": 100_000}]


def normalised_score(suite, task, player):
    lines = (suite.root / task / "matches.jsonl").read_text().splitlines()
    scores = []
    for record in (one for one in map(json.loads, lines) if player in one["seats"]):
        own = record["points"][record["seats"].index(player)]
        other = sum(record["points"]) - own
        scores.append(((own > other) + (own >= other)) / 2 if task == TASKS[0] else own / 100_000)
    return fmean(scores)


def reseal(suite, folder, name, text):
    path, sums = suite.root / folder / name, suite.root / folder / "SHA256SUMS"
    before = hashlib.sha256(path.read_bytes()).hexdigest()
    path.write_text(text)
    sums.write_text(sums.read_text().replace(before, hashlib.sha256(text.encode()).hexdigest()))


def test_the_iqm_and_its_curve_follow_from_the_matches(suite):
    for method in command("report", suite.study, "--format", "json").json["methods"]:
        expected = [
            trim_mean(
                [
                    normalised_score(suite, task, f"{method['name']}{run}-{step}")
                    for task in TASKS
                    for run in "12"
                ],
                0.25,
            )
            for step in (100, 200)
        ]
        assert [one["iqm"]["value"] for one in method["curve"]] == pytest.approx(expected)
        iqm = method["iqm"]
        assert iqm["low"] < iqm["value"] == pytest.approx(expected[1])
        share = method["tasks"][0]["score"]
        assert share["low"] is None or 0 <= share["low"] <= share["high"] <= 1


def test_run_plays_only_the_studies_that_need_it(suite):
    before = suite.evidence()
    assert "Running" not in command("run", suite.study, "--workers", 1).err
    (suite.root / TASKS[1] / "SHA256SUMS").unlink()
    again = command("run", suite.study, "--workers", 1)
    assert [task for task in TASKS if f"Running {task}" in again.err] == TASKS[1:]
    assert suite.evidence() == before


def test_verifying_a_suite_audits_every_study_under_it(suite):
    report = suite.check()
    assert (report.verdict, report.depth_reached) == ("verified", "full")
    assert report.matches == report.audited == 8 * 4 * 2 + 9 * 4
    suite.add("models/drop/a1-100.onnx", b"other")
    assert [one.file for one in suite.check().findings] == ["models/drop/a1-100.onnx"]


def test_an_edited_analysis_or_a_swapped_study_fails(suite):
    honest = (suite.study / "analysis.json").read_text()
    forged = json.loads(honest)
    forged["methods"][0]["iqm"]["value"] += 0.01
    reseal(suite, "evidence/main", "analysis.json", json.dumps(forged))
    assert [one.code for one in suite.check().findings] == ["records.analysis"]
    reseal(suite, "evidence/main", "analysis.json", honest)
    settings = suite.root / TASKS[1] / "study.toml"
    settings.write_text(settings.read_text().replace("seeds = 4", "seeds = 5"))
    matchproof.run_study(settings.parent, workers=1, overwrite=True)
    assert not suite.check().ok


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"tasks": [TASKS[0], {"study": TASKS[1], "low": 5, "high": 5}]}, "Drop7 cannot be norm"),
        ({"tasks": [TASKS[0], {"study": TASKS[0], "name": "twin"}]}, "would count twice"),
        ({"tasks": ["evidence/absent"]}, "evidence/absent, and there is no such study"),
        ({"tasks": ["evidence/main"]}, "names itself"),
        ({"tasks": GIVEN, "methods": ["a", "c"]}, 'No task has the method "c"'),
        ({"tasks": []}, "A suite needs tasks"),
    ],
)
def test_a_suite_that_makes_no_sense_is_refused_by_name(suite, settings, said):
    before = suite.json("analysis.json")
    refused = command("run", configure(suite, **settings).study, "--overwrite", "--workers", 1)
    assert (refused.status, said in refused.err) == (2, True), refused.err
    assert suite.json("analysis.json") == before


def test_imported_methods_are_marked_in_every_view_and_runs_lead_to_their_matches(suite):
    paper = {"paper": [[0.9, 90_000], [0.8, 95_000]]}
    suite.add("paper.csv", score_table(paper, ["Connect four", "Drop7"]))
    assert command("import", "paper.csv", "--name", "paper", "--scale", "raw").status == 0
    configure(suite, tasks=GIVEN, imports=["evidence/paper"]).run(overwrite=True)
    site = build(suite)
    files = sorted((site.folder / "studies/main/downloads").iterdir())
    assert {file.suffix for file in files} == {".csv", ".tex", ".svg"}
    texts = [file.read_text() for file in files]
    texts += [words(figure) for figure in site.page("studies/main").iter("figure")]
    for text in texts:
        assert text.count("paper") == text.count("paper (unaudited)"), text
    assert "Some scores are unaudited" in site.text()
    links = {words(one): one.get("href") for one in site.page("studies/main/runs").iter("a")}
    score = f"{normalised_score(suite, TASKS[1], 'b2-200') * 100_000:,.0f}"
    assert links[score].endswith("drop/matches/?player=b2-200")
    assert matchproof.verify_study(site.folder, depth="records").ok


def test_the_high_reference_is_said_to_leave_out_imported_runs(suite):
    suite.add("paper.csv", score_table({"paper": [[1e6], [2e6]]}, ["Drop7"]))
    assert command("import", "paper.csv", "--name", "paper", "--scale", "raw").status == 0
    configure(suite, tasks=[TASKS[1]], imports=["evidence/paper"]).run(overwrite=True)
    assert "1 is the best audited run" in command("report", suite.study).out


def test_scores_that_are_normalised_already_are_not_normalised_again(suite):
    suite.add("paper.csv", score_table({"paper": [[0.9], [0.8]]}, ["Drop7"]))
    assert command("import", "paper.csv", "--name", "paper", "--scale", "normalised").status == 0
    with pytest.raises(matchproof.InputError, match="normalised already"):
        configure(suite, tasks=[TASKS[1]], imports=["evidence/paper"]).run(overwrite=True)


def test_a_run_whose_checkpoints_stop_early_is_asked_about(suite):
    file = suite.root / TASKS[1] / "study.toml"
    settings = tomllib.loads(file.read_text())
    settings["players"] = [one for one in settings["players"] if "a2-200" not in one["player"]]
    file.write_text(tomli_w.dumps(settings))
    with pytest.raises(matchproof.InputError, match=r'run 2 of a on Drop7 .* short_runs = "drop"'):
        suite.run(overwrite=True)
    found = configure(suite, tasks=GIVEN, short_runs="drop").run(overwrite=True)
    (method,) = (one for one in found.json("analysis.json")["methods"] if one["name"] == "a")
    assert [run["player"] for run in method["tasks"][1]["runs"]] == ["a1-200"]
    assert suite.check(depth="records").ok


def test_a_score_that_the_cap_cut_short_says_so_in_every_table_and_download(suite):
    file = suite.root / TASKS[1] / "study.toml"
    file.write_text(file.read_text().replace("cap = 60", "cap = 5"))
    site = build(suite.run(overwrite=True))
    # No game of Drop7 ends in five moves, so all 9 × 4 reach the cap.
    notes = {
        "main": "on Drop7 at 5 steps (36 matches of a, b and random)",
        "drop": "the cap of 5 steps, which ended 36 of the games",
    }
    for name, note in notes.items():
        for key in matchproof.report_study(f"evidence/{name}", table="all")["tables"]:
            report = matchproof.report_study(f"evidence/{name}", table=key)
            assert all(note in form for form in (str(report), report.csv(), report.latex())), key
        files = [*(site.folder / f"studies/{name}/downloads").iterdir()]
        assert {".csv", ".tex", ".svg"} <= {file.suffix for file in files}
        for file in files:
            text = re.sub(r"</text>\s*<text[^>]*>", " ", file.read_text())
            assert note in text, file.name
        assert note in site.text(f"studies/{name}")
    assert notes["main"] in site.text("studies/main/runs")


def test_report_lists_a_folder_of_studies_and_picks_columns(suite):
    listed = command("report", "evidence", "--format", "json").json["studies"]
    kinds = {"drop": "solo", "four": "arena", "main": "suite"}
    assert {one["study"]: one["kind"] for one in listed} == kinds
    picked = command("report", suite.study, "--columns", "iqm,Method", "--format", "csv").out
    assert picked.splitlines()[0].startswith("IQM,IQM low,IQM high,Method,Protocol")
    assert 'no column "Mode"' in command("report", suite.study, "--columns", "Mode").err
    assert "IQM" not in command("report", TASKS[1]).out


def test_a_task_scores_all_its_players_against_the_same_opponents(suite):
    four = suite.root / TASKS[0] / "study.toml"
    gauntlet = four.read_text()
    four.write_text(gauntlet.replace("opponents = 0", "opponents = 2"))
    refused = command("run", suite.study, "--overwrite", "--workers", 1)
    assert (refused.status, "met different opponents" in refused.err) == (2, True)
    means = [one["tasks"][0]["score"]["value"] for one in suite.json("analysis.json")["methods"]]
    four.write_text(gauntlet.replace("opponents = 0", 'kind = "league"'))
    methods = suite.run(overwrite=True).json("analysis.json")["methods"]
    assert sorted(one["tasks"][0]["score"]["value"] for one in methods) == sorted(means)


def test_the_home_page_of_a_suite_of_one_task_opens_with_that_task(suite):
    configure(suite, tasks=TASKS[:1]).run(overwrite=True)
    paragraphs = build(suite).page("").iter("p")
    eyebrow = next(one for one in paragraphs if one.get("class") == "eyebrow")
    assert eyebrow.find("a").get("href") == f"./{TASKS[0].replace('evidence', 'studies')}/"
