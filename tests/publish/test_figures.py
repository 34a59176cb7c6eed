"""Results as matplotlib figures, as DataFrames and in a notebook."""

import base64
import re
import sys
from dataclasses import replace
from xml.etree.ElementTree import fromstring

import matplotlib
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from matchproof import InputError, Result, compare_players, report_study
from matchproof.pages.tables import Caveat, Column, Table, amount, interval_columns, signed

GAPS = Table(
    "gaps",
    "Gaps",
    [
        Column("Player"),
        *interval_columns("Gap", signed(amount)),
        *interval_columns("Ratio", amount),
    ],
    [["$a_$ <b>", 2.0, 1.0, 3.5, None, None, None], ["Жук", -1.0, None, None, None, None, None]],
    ["An aside.", Caveat("Half were capped.")],
)


@pytest.fixture(autouse=True)
def without_windows():
    matplotlib.use("agg")
    yield
    pyplot.close("all")


def dots(ax):
    return [line.get_xdata()[0] for line in ax.lines if line.get_marker() == "o"]


def whiskers(ax):
    lines = (one for one in ax.collections if one.get_linewidth()[0] < 5)
    return [tuple(one.get_segments()[0][:, 0]) for one in lines]


def test_a_table_with_intervals_is_drawn_with_its_notes_and_names_as_text():
    figure = Result({}, [GAPS]).plot()
    figure.canvas.draw()  # "$a_$" is no formula, and would raise if it were read as one.
    (ax,) = figure.axes
    assert (dots(ax), whiskers(ax)) == ([2.0, -1.0], [(1.0, 3.5)])
    assert figure.texts[0].get_text() == "An aside. Half were capped."


@pytest.mark.parametrize("sentences", [1, 40])
def test_notes_keep_clear_of_the_figures_edge_and_of_the_plot(sentences):
    figure = Result({}, [replace(GAPS, notes=["Judge by the gap."] * sentences)]).plot()
    figure.canvas.draw()
    notes = figure.texts[0].get_window_extent()
    assert notes.y0 >= 0.08 * figure.dpi
    assert notes.y1 < figure.axes[0].get_tightbbox().y0


def test_given_axes_are_drawn_on_and_keep_the_caveat():
    figure = Figure(figsize=(9, 3))
    left, right = figure.subplots(1, 2)
    assert Result({}, [GAPS]).plot(ax=right) is figure
    assert (dots(left), dots(right)) == ([], [2.0, -1.0])
    assert [text.get_text() for text in right.texts] == ["Half were capped."]
    assert (tuple(figure.get_size_inches()), pyplot.get_fignums()) == ((9, 3), [])


def test_a_data_frame_has_numbers_and_distinct_headings():
    frame = Result({}, [GAPS]).to_pandas()
    assert list(frame) == ["Player", "Gap", "Low", "High", "Ratio", "Ratio low", "Ratio high"]
    assert frame["Gap"].tolist() == [2.0, -1.0]
    assert {str(kind) for kind in frame.dtypes.iloc[1:]} == {"float64"}


@pytest.mark.parametrize(
    ("library", "method", "extra"),
    [("matplotlib", "plot", "plot"), ("pandas", "to_pandas", "pandas")],
)
def test_a_missing_library_names_its_extra(monkeypatch, library, method, extra):
    monkeypatch.setitem(sys.modules, library, None)
    result = Result({}, [GAPS])
    with pytest.raises(InputError, match=rf"pip install 'matchproof\[{extra}\]'"):
        getattr(result, method)()
    assert "<img" in result._repr_html_()


def test_what_has_no_chart_says_so():
    with pytest.raises(InputError, match="has no chart"):
        Result({}, [Table("files", "Files", [Column("Path")], [["a"]])]).plot()
    with pytest.raises(InputError, match='Did you mean "gaps"'):
        Result({}, [GAPS]).plot("gap")
    with pytest.raises(InputError, match="as ax="):
        Result({}, [GAPS]).plot(Figure().subplots())


@pytest.mark.slow
def test_a_study_plots_the_numbers_of_its_analysis(site):
    ranking = site.project.json("analysis.json")["ranking"]
    result = report_study(site.project.study)
    (ax,) = result.plot().axes
    assert dots(ax) == [row["score"]["value"] for row in ranking]
    assert [one.get_text().split()[-1] for one in ax.get_yticklabels()] == [
        row["name"] for row in ranking
    ]
    assert result.to_pandas()["Score"].tolist() == dots(ax)
    assert len(result.to_pandas("matchups")) == len(site.project.json("analysis.json")["matchups"])


@pytest.mark.slow
def test_every_chart_of_a_site_can_be_plotted(site):
    result = report_study(site.project.study)
    offered = {file.stem for file in (site.folder / "studies/main/downloads").glob("*.svg")}
    assert offered <= {*result.charts}
    for name in result.charts:
        assert result.plot(name, ax=Figure().subplots()).axes[0].has_data()


@pytest.mark.slow
def test_a_notebook_shows_the_finding_then_the_table_then_the_chart(site):
    shown = report_study(site.project.study)._repr_html_()
    parts = re.fullmatch(r'<p><strong>(.+?)</strong></p><table>.*base64,(.+)">', shown, re.DOTALL)
    assert parts[1] in (site.folder / "studies/main/index.html").read_text()
    leader = site.project.json("analysis.json")["ranking"][0]["name"]
    assert leader in fromstring(base64.b64decode(parts[2])).itertext()


@pytest.mark.slow
def test_a_comparison_states_its_finding_and_plots_its_interval(project, monkeypatch):
    monkeypatch.chdir(project.root)
    result = compare_players("tactician", "random", game="connect_four", seeds=12, workers=1)
    (ax,) = result.plot().axes
    low, high = result["interval"]
    assert (dots(ax), whiskers(ax)) == ([result["score"]], [(max(low, 0), min(high, 1))])
    assert f"<strong>tactician scores {result['score']:.1%} against random" in result._repr_html_()
