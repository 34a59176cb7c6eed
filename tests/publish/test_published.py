import csv
from types import SimpleNamespace

import pytest

from matchproof.pages.downloads import Downloads
from matchproof.pages.published import published_figures

SCORES = [10, 20, 30, 40]


def shown(figures, source="a paper"):
    player = {"name": "a", "mean": {"value": 25}, "metrics": {"work": {"per_step": 7}}}
    study = SimpleNamespace(
        protocol={"published": {"source": source, "figures": {"a": figures, "absent": figures}}},
        analysis={"players": [player], "left_out": []},
        records=[{"seats": ["a"], "seed": at, "points": [one]} for at, one in enumerate(SCORES)],
    )
    downloads = Downloads("0", "A study")
    page = published_figures(study, downloads)
    return page, list(csv.reader(downloads.files["downloads/published.csv"].splitlines()))[1:]


@pytest.mark.parametrize(("theirs", "words"), [(42, "agree within"), (43, "further apart")])
def test_means_agree_only_within_the_error_of_both_samples(theirs, words):
    page, rows = shown({"mean": theirs, "games": 4})
    # 1.96 × 12.91 × √(1/4 + 1/4)
    assert float(rows[0][5]) == pytest.approx(17.892, abs=1e-3)
    assert words in page


def test_a_figure_that_the_study_lacks_is_quoted_alone_and_text_stays_text():
    page, rows = shown({"work": 9, "luck": 1}, "<b>")
    assert [row[2:5] for row in rows] == [["", "1", ""], ["7", "9", "-2"]]
    assert "<b>" not in page
