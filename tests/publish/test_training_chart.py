"""What the chart of strength against training steps says about its lines."""

import pytest

from matchproof.pages.downloads import Downloads
from matchproof.pages.tables import amount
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
