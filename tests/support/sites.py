"""Small built sites, and their pages read back with a parser other than the package's own."""

import shutil
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import html5lib
import tomli_w

import matchproof
from matchproof.api.build import build_site
from tests.support.networks import random_model
from tests.support.projects import Project

AWKWARD = [
    '<img src=x onerror="document.title=1">',
    "**bold** _a_ [x](y) `z`",
    "{{ 7*7 }} {% raw %} ${x}",
    r"50% & #1 \input{x} ^~",
    "=SUM(A1)",
    "مرحبا 棋手 Ω",
]
TITLE = "</title><script>document.title=1</script> & {{ title }}"


@dataclass(frozen=True)
class Built:
    project: Project
    folder: Path

    def page(self, path=""):
        return _parse((self.folder / path / "index.html").read_text(encoding="utf-8"))

    def text(self, path=""):
        return words(self.page(path).find(".//main"))

    def table(self, path, key):
        """Rows of cell texts, without the cells that hold drawings."""
        figure = self.page(path).find(f".//figure[@id='figure-{key}']")
        return [
            [words(cell) for cell in row if cell.get("class") != "plot"]
            for row in figure.iter("tr")
        ]

    def copy(self, folder):
        shutil.copytree(self.folder, folder)
        return Built(self.project, folder)


@cache
def _parse(text) -> ElementTree.Element:
    parser = html5lib.HTMLParser(strict=True, namespaceHTMLElements=False)
    return parser.parse(text)


def words(element):
    return " ".join("".join(element.itertext()).split())


def add_study(project, name, **settings):
    project.add(f"evidence/{name}/study.toml", tomli_w.dumps(settings))
    matchproof.run_study(project.root / "evidence" / name, workers=1)


def build(project, **options):
    result = build_site(project.root, **options)
    assert result.ok, result
    return Built(project, Path(result["out"]))


@cache
def sample_site(session_folder):
    """An arena of two methods, a solo study, an arena of awkward names, and a study not run."""
    project = Project(session_folder / "sample-site")
    players = []
    for at, (method, run, step) in enumerate(
        (method, run, step) for method in "ab" for run in "12" for step in (100, 200)
    ):
        path = f"models/{method}{run}-{step}.onnx"
        project.add(path, random_model(at, 84, 7))
        players.append({"player": path, "method": method, "run": run, "step": step})
    arena = {"game": "connect_four", "seeds": 4}
    add_study(project, "main", title="Four", players=players, baselines=["random"], **arena)
    named = [
        {"player": "tactician", "epsilon": at / 10, "name": name, "method": name}
        for at, name in enumerate(AWKWARD)
    ]
    add_study(project, "odd #1", title=TITLE, description=TITLE, players=named, **arena)
    solo = ["random", {"player": "random", "name": "twin"}, "survival"]
    add_study(project, "solo", kind="solo", game="drop7", seeds="11-16", cap=40, players=solo)
    project.add("evidence/later/study.toml", 'title = "Next week"\ngame = "volleyball"\n')
    project.add("site/docs/index.md", "## About\n\nSee [notes](notes.md).\n")
    project.add("site/docs/notes.md", "# Lab notes\n\nNothing yet.\n")
    return build(project)
