import functools
import re

import pytest

from tests.support.projects import REPOSITORY
from tests.verify.forger import honest_study
from tests.verify.forgeries import FORGERIES, forge

# The depth that a finding belongs to, and the one before it.
CAUGHT_AT = {
    **dict.fromkeys(("bytes", "file"), ("bytes", None)),
    **dict.fromkeys(("records", "protocol"), ("records", "bytes")),
    "replay": ("replay", "records"),
    "audit": ("full", "replay"),
}

# `make quick` tries one forgery of the volleyball study for each family of findings.
SAMPLE = {
    code.partition(".")[0]: name
    for name, (_, study, code) in FORGERIES.items()
    if study == "volleyball"
}.values()
TIERED = [
    name if name in SAMPLE else pytest.param(name, marks=pytest.mark.slow) for name in FORGERIES
]


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    return functools.cache(lambda name: honest_study(name, tmp_path_factory.mktemp(name)))


@pytest.mark.parametrize("name", TIERED)
def test_a_careless_forgery_is_caught_by_its_hashes(name, honest, tmp_path):
    report = forge(name, honest(FORGERIES[name][1]), tmp_path / "forged", careful=False).check()
    if name == "an_extra_file":
        assert (report.verdict, "were not read" in report.notes[0]) == ("verified", True)
        return
    assert report.findings
    assert {CAUGHT_AT[code.partition(".")[0]][0] for code in report.counts} == {"bytes"}


@pytest.mark.parametrize("name", TIERED)
def test_a_careful_forgery_is_caught_at_its_depth_and_no_sooner(name, honest, tmp_path):
    _, study, code = FORGERIES[name]
    project = forge(name, honest(study), tmp_path / "forged", careful=True)
    depth, before = CAUGHT_AT[code.partition(".")[0]]
    report = project.check(depth=depth)
    assert (code in report.counts, report.depth_reached) == (True, before), report.findings
    assert before is None or project.check(depth=before).ok


@pytest.mark.slow
@pytest.mark.parametrize("study", sorted({study for _, study, _ in FORGERIES.values()}))
def test_the_forgers_tools_alone_raise_no_finding(study, honest, tmp_path, monkeypatch):
    monkeypatch.setitem(FORGERIES, "nothing", (lambda forger: forger.play_again(), study, None))
    project = forge("nothing", honest(study), tmp_path / "rewritten", careful=True)
    assert project.check().depth_reached == "full"


def test_the_manual_lists_every_finding_code():
    sources = "".join(
        path.read_text() for path in (REPOSITORY / "generators/matchproof").rglob("*.py")
    )
    families = "|".join([*CAUGHT_AT, "signature", "fresh", "site", "depth"])
    codes = set(re.findall(rf'"((?:{families})\.(?!json|css|js\b)[a-z_]+)"', sources))
    manual = (REPOSITORY / "site/docs/manual/reference/verify.md").read_text()
    assert len(codes) > 25
    assert {code for code in codes if f"`{code}`" not in manual} == set()
