import socket

import pytest

from tests.browser.sites import build
from tests.kinds.league.support import add_nets, checkpoint, configure, leave, start


@pytest.mark.exhaustive
def test_a_league_that_grew_passes_in_the_browser(chromium, serve, project, tmp_path):
    configure(project, cap=100, seeds=2)
    for number in range(3):
        add_nets(project, [number]).run()
    site = serve(build(project.root, tmp_path))
    chromium.open(f"{site.url}studies/main/")
    assert chromium.violations() == []
    chromium.open(f"{site.url}studies/main/verify/?matches=all")
    chromium.click(".check")
    assert chromium.text(".outcome") == "The evidence passed at all four depths."


def test_the_served_page_follows_the_run_but_for_a_reader_who_is_busy(chromium, project):
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    configure(project, cap=50, seeds=2)
    options = ["--checkpoints", "runs", "--serve", "--port", str(port), "--matches", "1"]

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with start(project, *options) as process:
        try:
            chromium.wait(is_listening, "the server")
            chromium.open(f"http://127.0.0.1:{port}/")
            chromium.wait_text("h1", "Waiting for the first checkpoint")
            leave(project, "runs/net-1.npz", checkpoint(1))
            chromium.wait_text("h1", "net-1 is the only checkpoint")
            chromium.click(".start")
            chromium.find(".arena")
            leave(project, "runs/net-2.npz", checkpoint(2))
            chromium.wait_text(".newer", "A newer checkpoint has arrived")
            assert chromium.all(".arena")
            # The records have changed since the page opened, and are first read now.
            chromium.run(
                """const list = document.createElement("matchproof-matches");
                list.setAttribute("study", "evidence/main");
                document.querySelector("main").append(list)"""
            )
            chromium.wait_text("matchproof-matches figcaption", "matches")
            assert "net-2" not in chromium.text("matchproof-matches")
            chromium.click(".leave")
            chromium.wait_text("h1", "since step 1")
        finally:
            process.terminate()
        process.communicate()
    assert process.returncode == 0
