"""The manual's examples work as they are printed, and its links and references are whole."""

import inspect
import re
import shutil
import subprocess
import textwrap
import tomllib

import pytest
import typer.main
from markdown.extensions.toc import slugify

import matchproof
from matchproof.cli import make_app
from matchproof.store.schema import schema_problem
from tests.support.manual import MANUAL, PAGES, blocks, example, page_text, run_page
from tests.support.projects import REPOSITORY

# tests/live/test_notebook.py runs the tutorial, whose second page goes on from its first.
RUNNABLE = [
    page
    for page in PAGES
    if not page.startswith("tutorial/")
    and any(block.language in ("sh", "python") and not block.file for block in blocks(page))
]
COMMANDS = typer.main.get_command(make_app()).commands
PUBLIC = {name: getattr(matchproof, name) for name in matchproof.__all__}
METHODS = {
    f"{name}.{key}": member
    for name, owner in PUBLIC.items()
    if inspect.isclass(owner)
    for key, member in vars(owner).items()
    if inspect.isfunction(member) and not key.startswith("_")
}


@pytest.mark.slow
@pytest.mark.parametrize("page", RUNNABLE)
def test_a_pages_examples_run_from_top_to_bottom_and_print_what_it_shows(page, project):
    shown = [block.text for block in blocks(page) if block.language == "output"]
    assert run_page(page, project.root).outputs == shown, "`make pictures ONLY=outputs` rewrites it"


@pytest.mark.parametrize("page", PAGES)
def test_every_command_shown_has_the_options_that_it_is_given(page):
    for words in (words for block in blocks(page) for words in block.commands()):
        if words[0] == "matchproof" and not words[1].startswith("-"):
            known = {name for one in COMMANDS[words[1]].params for name in one.opts}
            given = {word.partition("=")[0] for word in words if word.startswith("--")}
            assert given <= known | {"--help"}, words


@pytest.mark.parametrize("page", PAGES)
def test_python_and_settings_are_well_formed(page):
    for block in blocks(page):
        if block.language in ("python", "py"):
            compile(block.text, page, "exec")
        if block.language == "toml" and {"kind", "game"} <= set(given := tomllib.loads(block.text)):
            assert schema_problem(f"{given['kind']}.settings", given) is None


@pytest.mark.parametrize("page", PAGES)
def test_no_page_installs_the_package_by_a_name_that_is_not_ours_on_pypi(page):
    pattern = r"""pip install +["']?matchproof(?:\[[\w,]+\])?["'`\s](?!@)"""
    assert not re.findall(pattern, page_text(page))


def anchors(path):
    prose = re.sub(r"^```.*?^```$", "", path.read_text(encoding="utf-8"), flags=re.M | re.S)
    found = {slugify(title, "-") for title in re.findall(r"^#+ (.+)", prose, re.M)}
    if "<!-- commands -->" in prose:
        found |= set(COMMANDS)
    if "<!-- python -->" in prose:
        found |= {f"{one.__module__}.{name}" for name, one in PUBLIC.items()}
    return found


@pytest.mark.parametrize("page", [*PAGES, "../index.md", "../../../CHANGELOG.md"])
def test_every_link_leads_to_a_file_and_a_heading_that_exist(page):
    broken = []
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page_text(page)):
        target = (MANUAL / page).parent / file if file else MANUAL / page
        if file.startswith("studies/"):
            target = REPOSITORY / "evidence" / file.split("/")[1]
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{file}#{anchor}")
    assert not broken


@pytest.mark.parametrize("page", [page for page in PAGES if page.startswith("guides/")])
def test_every_guide_has_a_picture_and_is_in_the_manuals_contents(page):
    assert "](../pictures/" in page_text(page)
    assert f"]({page}" in page_text("index.md")


def test_every_page_is_in_the_menu():
    menu = (REPOSITORY / "mkdocs.yml").read_text(encoding="utf-8")
    assert [page for page in PAGES[1:] if f" manual/{page}" not in menu] == []


def test_the_reference_lists_every_command_and_every_extra():
    assert [
        name for name in COMMANDS if f"`{name}`" not in page_text("reference/commands.md")
    ] == []
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    table = page_text("reference/projects.md").split("## ")[1]
    first_cells = " ".join(re.findall(r"^\|([^|]+)\|", table, re.M))
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(project["optional-dependencies"])


@pytest.mark.parametrize("name", PUBLIC | METHODS)
def test_each_public_function_documents_its_arguments_and_has_an_example(name):
    function = (PUBLIC | METHODS)[name]
    text = inspect.getdoc(function)
    assert "\nExample:\n" in text
    if inspect.isfunction(function):
        parameters = set(inspect.signature(inspect.unwrap(function)).parameters) - {"self"}
        listed = text.partition("\nArgs:\n")[2].partition("\n\n")[0]
        assert set(re.findall(r"^    \**(\w+):", listed, re.M)) == parameters


@pytest.fixture(scope="module")
def demonstration(tmp_path_factory):
    """A project that has been run, with the files that docstrings' examples name."""
    root = tmp_path_factory.mktemp("demonstration")
    matchproof.init_project(root)
    matchproof.run_study(root / "evidence/main", workers=1)
    (root / "runs").mkdir()
    shutil.copy(REPOSITORY / "models/connect_four/net.onnx", root / "runs/net-100.onnx")
    (root / "league.csv").write_text(example("guides/import.md", "league.csv"), encoding="utf-8")
    key = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", root / "id_ed25519"]
    subprocess.run(key, check=True)
    return root


def examples_in(function):
    found = re.findall(r"```python\n(.*?) *```", inspect.getdoc(function), re.S)
    return [textwrap.dedent(code) for code in found]


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name for name, one in (PUBLIC | METHODS).items() if examples_in(one)]
)
def test_a_docstrings_example_runs(name, demonstration, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demonstration, tmp_path / "project"))
    for code in examples_in((PUBLIC | METHODS)[name]):
        exec(code, {"matchproof": matchproof})
