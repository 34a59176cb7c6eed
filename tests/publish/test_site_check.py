import json
import re

import pytest

import matchproof
from matchproof.engine.play import complete
from matchproof.errors import InputError
from matchproof.publish.checking.site import check_site, list_studies
from matchproof.store.sources import FolderSource

pytestmark = pytest.mark.slow


class Edited(FolderSource):
    """A built site with some files changed. None stands for a missing one."""

    def __init__(self, site, changes=()):
        super().__init__(site.folder)
        self.changes = dict(changes)

    def sub(self, path, pattern, replacement, count=1):
        text = (self.changes.get(path) or (self.root / path).read_bytes()).decode()
        text, made = re.subn(pattern, replacement, text, count=count)
        assert made
        self.changes[path] = text.encode()
        return self

    async def read(self, path, limit):
        return self.changes[path] if path in self.changes else await super().read(path, limit)

    def findings(self):
        table = json.loads((self.root / "matchproof/quantiles.json").read_bytes())
        return [(one.code, one.file) for one in complete(check_site(self, table)).findings]


MAIN = "studies/main/"


def test_an_honest_site_verifies(site):
    assert complete(list_studies(FolderSource(site.folder))) == [
        *("evidence/main", "evidence/odd #1", "evidence/solo")
    ]
    assert matchproof.verify_study(site.folder, depth="records").ok


def test_a_project_is_not_taken_for_a_site(site):
    assert complete(list_studies(FolderSource(site.project.root))) is None


def test_each_alteration_is_found_in_its_own_file(site):
    edits = {
        "index.html": (r"\d(\.\d%</a>)", r"99\1", "content"),
        "studies/index.html": ("proposal<", "completed<", "content"),
        f"{MAIN}index.html": ("</main>", "<p>It beats everything.</p></main>", "content"),
        f"{MAIN}matchups/index.html": (r'(title="[^"]*: )\d', r"\g<1>99", "content"),
        f"{MAIN}method/index.html": (">declared</dd>", ">checked</dd>", "content"),
        f"{MAIN}players/a1-100/index.html": (r'cx="[\d.]+%"', 'cx="99.9%"', "code"),
        f"{MAIN}players/a1-200/index.html": (
            r"<tr>\s*<th scope=.row",
            r"<tr hidden><th scope=\"row",
            "code",
        ),
        f"{MAIN}verify/index.html": ("</head>", '<script src="x.js"></script></head>', "code"),
        f"{MAIN}downloads/ranking.csv": (r",0\.", ",1.", "content"),
        f"{MAIN}downloads/ranking.tex": (r"\d\\%", r"99\\%", "content"),
        f"{MAIN}downloads/ranking.svg": (r"\d% to", "99% to", "content"),
        "matchproof/site.css": (r"\Z", "td::after{content:'9'}", "code"),
        "matchproof/app.js": (r"\Z", ";document.title=1", "code"),
        "matchproof/quantiles.json": (r":(\d)", r":1\1", "code"),
    }
    source = Edited(site, {f"{MAIN}watch/index.html": None})
    for path, (pattern, replacement, _) in edits.items():
        source.sub(path, pattern, replacement)
    assert set(source.findings()) == {
        *((f"site.{code}", path) for path, (*_, code) in edits.items()),
        ("site.missing", f"{MAIN}watch/index.html"),
    }


def test_a_hosts_changes_to_spacing_and_line_ends_are_no_finding(site):
    source = Edited(site).sub("index.html", "</p>", "</p>\r\n  ", 0)
    source.sub("index.html", 'class="(\\w+)"', r"class=\1", 0)
    assert source.sub(f"{MAIN}downloads/ranking.csv", "\n", "\r\n", 0).findings() == []


def test_a_download_lists_the_evidence_and_nothing_else(site):
    source = Edited(site).sub(f"{MAIN}files.json", "{", '{\n"run-me.py": "",')
    assert source.findings() == [("site.content", f"{MAIN}files.json")]


@pytest.mark.parametrize(
    ("stated", "given"),
    [
        ({"runs": False}, {"objection": "It cannot."}),
        ({"barred": ["a1-100"]}, {"barred": {"a1-100": "It cannot."}}),
        ({"drawn": [[0, 1]]}, {"drawn": [[0, 1]]}),
        ({"worlds": [f"{'0' * 24}.world.json"]}, {"robot": True}),
    ],
)
def test_a_site_cannot_turn_off_or_redraw_a_built_in_game(site, stated, given):
    outline, provision = "matchproof/site.json", "matchproof/evidence/main.json"
    told, provided = (json.loads((site.folder / one).read_bytes()) for one in (outline, provision))
    told["abilities"]["main"] |= stated
    source = Edited(site, {provision: json.dumps(provided | given).encode()})
    assert source.findings() == [("site.code", provision)]
    source.changes[outline] = json.dumps(told).encode()
    assert ("site.code", outline) in source.findings()


@pytest.mark.parametrize(
    "markup", ["<style></style>", "<p style='top:0'>", "<link rel=stylesheet href=x ", "<!-->"]
)
def test_a_style_cannot_hide_among_the_authors_own_words(site, markup):
    source = Edited(site)
    for path in ("index.html", "matchproof/site.json"):
        source.sub(path, "notes</a>.</p>", f"notes</a>.</p>{markup}")
    assert source.findings() == [("site.code", "index.html")]


def test_a_page_that_the_evidence_does_not_give_is_found(site, tmp_path):
    copy = site.copy(tmp_path / "site")
    (copy.folder / MAIN / "better.html").write_text("a1-100 wins everything")
    assert Edited(copy).findings() == [("site.extra", f"{MAIN}better.html")]


@pytest.mark.parametrize(
    "change",
    [{"studies": ["../x"], "lead": "../x"}, {"studies": "main"}, {"lead": "x"}, {"menu": {"a": 1}}],
)
def test_a_malformed_outline_is_refused(site, change):
    outline = json.loads((site.folder / "matchproof/site.json").read_bytes()) | change
    with pytest.raises(InputError, match=r"site\.json"):
        complete(list_studies(Edited(site, {"matchproof/site.json": json.dumps(outline).encode()})))


def test_a_pdf_among_the_downloads_is_never_taken_as_checked(site, tmp_path):
    copy = site.copy(tmp_path / "site")
    (copy.folder / MAIN / "downloads/ranking.pdf").write_bytes(b"%PDF-1.4")
    assert Edited(copy).findings() == [("site.extra", f"{MAIN}downloads/ranking.pdf")]
