import csv
import re
from itertools import pairwise

import pytest

from matchproof.api.build import build_site
from tests.players.search.support import valued_model, weights

pytestmark = pytest.mark.slow


def overview(project, players):
    project.add("net.onnx", valued_model(*weights(1)))
    project.configure(game="connect_four", cap=None, players=players, seeds=4).run()
    build_site(project.root, out=project.root / "out")
    return (project.root / "out/studies/main/index.html").read_text()


def test_budgets_of_one_player_form_a_line_on_a_logarithmic_scale(project):
    budgets = [f"net.onnx:simulations={count}" for count in (100, 1, 10)]
    other = "net.onnx:simulations=10,c_puct=3,name=bold"
    page = overview(project, [*budgets, other, "net.onnx", "tactician"])
    figure = re.search(r'<figure id="figure-simulations">.*?</figure>', page, re.DOTALL)[0]
    marks = re.findall(
        r'<svg x="([\d.]+)%"[^>]*class="(series\d)"><path[^>]*><title>(\S+):', figure
    )
    line = next(series for _, series, name in marks if name == "net@1")
    places = {name: float(x) for x, series, name in marks if series == line}
    assert [*places] == ["net", "net@1", "net@10", "net@100"]
    assert [b - a for a, b in pairwise(places.values())] == pytest.approx([100 / 3] * 3, abs=0.02)
    assert "The dashed line is tactician" in figure
    assert "Play against net@100" in page

    file = next((project.root / "out/studies/main").rglob("simulations.csv"))
    rows = csv.DictReader(file.read_text(encoding="utf-8-sig").splitlines())
    plotted = {row["Player"]: float(row["Score"]) for row in rows if row["Score"]}
    assert plotted.keys() == {*places, "bold"}
    for name, score in plotted.items():
        own = [one for one in project.records() if name in one["seats"]]
        won = sum(abs(one["seats"].index(name) - one["result"]) for one in own)
        assert score == pytest.approx(won / len(own), abs=1e-4)
