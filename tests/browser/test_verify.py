import functools
import json
import subprocess

import pytest

from matchproof.api.build import build_site
from matchproof.api.import_ import import_results
from tests.browser.sites import start_engine, watch_workers
from tests.support.networks import random_model
from tests.support.sites import build
from tests.verify import physics
from tests.verify.forger import QUANTILES, honest_study
from tests.verify.forgeries import FORGERIES, forge

VERIFY = "studies/main/verify/"
# These show only in a model that fails, which in a browser may be the runtime's fault.
NO_VERDICT = {"a_model_that_is_not_one", "a_failure_played_over"}
CHECK = """
const jobs = [];
const overseer = comlink.proxy({
  progress() {},
  submit: (more) => jobs.push(...more),
  collect: () => engine.call("checks.examine_job", jobs.shift()),
});
return engine.verify(overseer, "evidence/main", null, null, null, {})
  .catch((error) => ({counts: {}, findings: [], stopped: error.message}))
  .then(JSON.stringify);
"""


def depths(page):
    return page.states(".depths li")


def finish(page, button):
    """The heading of the outcome, or else why the check did not finish."""
    page.click(button)
    return page.wait(lambda: "".join(page.texts(".outcome, .stopped")), "the end of the check")


def test_all_four_depths_pass_and_each_tampering_is_caught_at_its_own(page, serve, small):
    site = serve(small.folder)
    page.open(f"{site.url}{VERIFY}?matches=all")
    assert finish(page, ".check") == "The evidence passed at all four depths."
    assert "pages were not compared" in page.text(".pages")
    native, summary = small.project.check(), page.text(".summary")
    assert f"{native.matches} were replayed and {native.matches} audited" in summary
    assert f"{native.decisions:,} decisions" in summary
    listing = ["ssh-keygen", "-lf", small.project.root.parent / "key.pub"]
    assert subprocess.check_output(listing, text=True).split()[1] in summary
    assert page.violations() == []

    for how, depth, code in (
        ("record", 0, "bytes.changed"),
        ("rehashed", 1, "records.analysis"),
        ("models", 3, "audit."),
    ):
        page.set("select[name=tampering]", how)
        assert f"at {['Files', 'Records', 'Replay', 'Audit'][depth]}:" in page.text(".expected")
        assert finish(page, ".tamper") == "The forgery was caught."
        assert depths(page).index("failed") == depth
        assert "[" not in page.text(".fault")
        page.click("details summary")
        assert code in page.text(".findings code")

    changed = ["evidence/main/analysis.json", "evidence/main/study.toml", "models/a.onnx"]
    site.overrides |= {path: (small.folder / path).read_bytes() + b" " for path in changed}
    lines = (small.folder / "evidence/main/SHA256SUMS.sig").read_bytes().splitlines(keepends=True)
    lines[-3] = lines[-3][:-9] + b"AAAAAAAA\n"
    site.overrides["evidence/main/SHA256SUMS.sig"] = b"".join(lines)
    assert finish(page, ".check") == "Not verified."
    assert page.texts(".findings code") == [*["bytes.changed"] * 3, "signature.invalid"]
    assert "is not a signature of this SHA256SUMS" in page.text(".findings")


def test_a_cancelled_check_shows_nothing_and_leaves_no_worker(chromium, serve, small):
    site = serve(small.folder)
    site.hold("evidence/main/study.toml")
    chromium.open(site.url + VERIFY)
    workers = watch_workers(chromium)
    chromium.click(".check")
    chromium.wait_text(".doing", "Checking hashes")
    chromium.click(".cancel")
    assert "did not finish" in chromium.text(".stopped")
    assert (depths(chromium), workers()) == (["waiting"] * 4, (1, 0))


def test_an_import_is_never_said_to_have_moves(chromium, serve, project, monkeypatch):
    monkeypatch.chdir(project.root)
    project.add("a.csv", "player_a,player_b,result\n" + "p,q,1\nq,r,1\nr,p,0\nq,p,1\n" * 3)
    import_results(project.root / "a.csv", name="main")
    chromium.open(serve(build_site(project.root)["out"]).url + VERIFY)
    assert finish(chromium, ".check") == "Consistent, but not fully audited."
    assert "imported, so no match was replayed" in chromium.text(".open")
    assert depths(chromium) == ["passed"] * 2
    assert "does not show that the matches took place" in chromium.text(".limits")
    assert "moves" not in chromium.text(".limits")


@pytest.mark.extended
def test_the_showcase_verifies_on_a_sample(chromium, serve, showcase):
    chromium.open(f"{serve(showcase).url}studies/volleyball/verify/")
    assert "not all was checked" in finish(chromium, ".check")
    assert depths(chromium) == ["passed", "passed", "sampled", "sampled"]
    assert "All of them" in chromium.text(".more")
    assert "4,860 matches hold together. 40 were replayed and 40" in chromium.text(".summary")


@pytest.mark.parametrize("game", ["CartPole-v1", "Pendulum-v1"])
@pytest.mark.exhaustive
def test_chaotic_physics_passes_and_swapped_models_do_not(game, chromium, serve, tmp_path):
    models = {"a": physics.swinging(), "b": random_model(1, 3, 1)}
    if game == "CartPole-v1":
        models = {"a": physics.linear(physics.BALANCING), "b": physics.linear([0, 0, 1, 0])}
    site = serve(build(physics.study(tmp_path, game, models, options="")).folder)
    chromium.open(f"{site.url}{VERIFY}?matches=all")
    finish(chromium, ".check")
    assert chromium.states(".outcome") in (["verified"], ["reproduced"])
    chromium.set("select[name=tampering]", "models")
    assert finish(chromium, ".tamper") == "The forgery was caught."
    assert depths(chromium).index("failed") == 3


@pytest.mark.parametrize("stride", [6, pytest.param(1, marks=pytest.mark.exhaustive)])
def test_every_forgery_gets_the_finding_that_it_gets_natively(
    chromium, serve, small, tmp_path_factory, stride
):
    forgeries = [*FORGERIES.items()][::stride]
    site = serve(small.folder)
    own = {
        path.relative_to(small.folder).as_posix(): path.read_bytes
        for path in (small.folder / "matchproof").rglob("*")
    }
    honest = functools.cache(lambda name: honest_study(name, tmp_path_factory.mktemp(name)))
    forged = {
        name: forge(name, honest(study), tmp_path_factory.mktemp("forged") / name, careful=True)
        for name, (_, study, _) in forgeries
    }
    site.overrides |= own
    start_engine(chromium, site, "evidence/main", quantiles=QUANTILES.table)
    missed = {}
    for name, (_, _, code) in forgeries:
        site.folder = forged[name].root
        report = json.loads(chromium.run(CHECK))
        if code not in report["counts"] and not (name in NO_VERDICT and "stopped" in report):
            missed[name] = code, report["findings"], report.get("stopped")
    assert missed == {}
