"""The tutorial, with its notebook in a real kernel."""

import io
import json
import sys

import av
import pytest

from tests.support.manual import run_page
from tests.support.notebook import run_notebook, value_of, video_in


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the kernel is reached by Unix sockets")
def test_the_tutorial_goes_from_training_to_a_verified_site_and_a_plot(tmp_path):
    folder, (exported, ranked) = run_page("tutorial/first-site.md", tmp_path)
    assert exported.count(" written ") == 3
    assert {"early", "middle", "late", "random"} <= set(ranked.split())
    cells, displayed = run_notebook(folder)
    protocol = json.loads((folder / "evidence/quick-look/protocol.json").read_text())
    assert (folder / "build/site/studies/quick-look/index.html").is_file()
    plot, _, frame, _, numbers, video, verdict = map(value_of, cells)
    assert "late" in frame["text/plain"]
    assert "Estimated(value=" in numbers["text/plain"]
    assert "image/png" in plot
    with av.open(io.BytesIO(video_in(video))) as film:
        first = next(film.decode(video=0))
        assert first.width > 2 * first.height
    assert [(one["name"], one["kind"]) for one in protocol["players"]] == [
        ("new", "onnx"),
        ("old", "onnx"),
    ]
    assert verdict["text/plain"] == "'verified'"
    assert any("<progress" in shown.get("text/html", "") for shown in displayed)
