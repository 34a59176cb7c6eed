import csv

import pytest

from tests.support.projects import command

pytestmark = pytest.mark.slow


def test_the_runs_table_has_a_row_for_each_run_and_a_column_for_each_step(site):
    printed = command("report", site.project.study, "--table", "runs", "--format", "csv").out
    scores = {
        row["name"]: row["score"]["value"] for row in site.project.json("analysis.json")["ranking"]
    }
    found = {
        f"{row['Method']}{row['Run']}-{step}": float(row[step])
        for row in csv.DictReader(printed.splitlines())
        for step in ("100", "200")
    }
    assert found == scores


def test_json_is_the_analysis_or_the_named_table(site):
    whole = command("report", site.project.study, "--format", "json").json
    assert whole == site.project.json("analysis.json")
    one = command("report", site.project.study, "--table", "ranking", "--format", "json").json
    assert one["protocol"] == whole["protocol"]
    assert [row[1] for row in one["tables"]["ranking"]["rows"]] == [
        row["name"] for row in whole["ranking"]
    ]


def test_all_gives_every_table_in_latex(site):
    printed = command("report", site.project.study, "--table", "all", "--format", "latex").out
    for caption in ("Four", "Direct matchups", "Elo, with random at 0", "Training methods"):
        assert rf"\caption{{{caption}" in printed
    assert printed.count(r"\begin{table}") == printed.count(r"\end{table}") >= 8


def test_the_headline_table_names_the_others(site):
    assert "matchups, elo" in command("report", site.project.study).err


def test_csv_refuses_to_drop_tables_silently(site):
    refused = command("report", site.project.study, "--table", "all", "--format", "csv")
    assert (refused.status, refused.out) == (2, "")
    assert "one table" in refused.err


def test_an_unknown_table_gets_the_nearest_name(site):
    refused = command("report", site.project.study, "--table", "matchup")
    assert refused.status == 2
    assert 'Did you mean "matchups"?' in refused.err
