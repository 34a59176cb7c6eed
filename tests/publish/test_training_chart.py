"""What the table and the chart of training methods say about their intervals."""

import pytest
from matplotlib.figure import Figure

from matchproof.pages.downloads import Downloads
from matchproof.pages.figures import draw
from matchproof.pages.tables import amount, percent
from matchproof.pages.training import training_section
from matchproof.stats.native import NativeQuantiles
from matchproof.studies.methods import compare_methods


@pytest.mark.parametrize(("runs", "has_interval"), [(1, False), (3, True)])
def test_the_caption_promises_an_interval_only_where_one_is_drawn(runs, has_interval):
    players = [
        {"name": f"ppo-{run}-{step}", "method": "ppo", "run": str(run), "step": step}
        for run in range(runs)
        for step in (100, 200)
    ]
    scores = {one["name"]: float(place) for place, one in enumerate(players)}
    analysis = compare_methods(players, scores, NativeQuantiles())
    section = training_section(analysis, amount, "Mean score", Downloads("", ""))
    assert ("with its 95% interval" in section) == has_interval
    assert ("A line has no interval" in section) != has_interval


def section_of(scores_by_run, show=amount):
    """One method, whose runs each have these scores at steps 7,500 and 15,000."""
    players, scores = [], {}
    for run, own in enumerate(scores_by_run):
        for step, score in zip((7500, 15_000), own, strict=True):
            name = f"ppo-{run}-{step}"
            players.append({"name": name, "method": "ppo", "run": str(run), "step": step})
            scores[name] = score
    downloads = Downloads("", "")
    analysis = compare_methods(players, scores, NativeQuantiles())
    return training_section(analysis, show, "Mean score", downloads), downloads


TWO_RUNS = [(-500.0, -450.0), (-400.0, -100.0)]


def test_two_runs_explain_their_interval_which_does_not_stretch_the_axis():
    section, downloads = section_of(TWO_RUNS)
    # Student's t with one degree of freedom is 12.706, and the standard error is 175.
    assert "−2,499 to 1,949" in section
    assert section.count("With only 2 runs") == section.count("goes on beyond it") == 2
    for view, limits in zip(downloads.shown, ("get_xlim", "get_ylim"), strict=True):
        ax = Figure().add_subplot()
        draw(ax, view, ())
        low, high = getattr(ax, limits)()
        assert -1000 < low < -500 and -100 < high < 500


def test_many_runs_need_no_such_note_and_shares_keep_their_whole_interval():
    many, _ = section_of([(-500.0 + run, -100.0 - run) for run in range(6)])
    assert "With only" not in many and "goes on beyond it" not in many
    shares, _ = section_of([(0.4, 0.5), (0.42, 0.55)], percent)
    assert "With only 2 runs" in shares
    assert "past any possible" not in shares and "goes on beyond it" not in shares


def test_an_axis_has_one_unit():
    _, chart = section_of(TWO_RUNS)[1].shown
    assert [*chart.across([6000, 18_000])[1].values()] == ["7.5k", "10k", "12.5k", "15k", "17.5k"]
