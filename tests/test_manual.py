"""The manual's examples work as they are printed."""

import re
import tomllib

import pytest
import typer.main

from matchproof.cli import make_app
from matchproof.store.schema import schema_problem
from tests.support.manual import MANUAL, blocks, run_page

PAGES = sorted(path.relative_to(MANUAL).as_posix() for path in MANUAL.rglob("*.md"))
# Their examples need nothing from outside the page. test_install.py runs the two that do.
SELF_CONTAINED = (
    "tutorial/first-site.md",
    "guides/your-own-game.md",
    "guides/players.md",
    "guides/agents.md",
    "guides/search.md",
    "guides/seatings.md",
    "guides/import.md",
)


@pytest.mark.slow
@pytest.mark.parametrize("page", SELF_CONTAINED)
def test_a_pages_examples_run_from_top_to_bottom(page, project):
    run_page(page, project.root)


@pytest.mark.parametrize("page", PAGES)
def test_every_command_shown_has_the_options_that_it_is_given(page):
    commands = typer.main.get_command(make_app()).commands
    for words in (words for block in blocks(page) for words in block.commands()):
        if words[0] == "matchproof" and not words[1].startswith("-"):
            known = {name for one in commands[words[1]].params for name in one.opts}
            given = {word.partition("=")[0] for word in words if word.startswith("--")}
            assert given <= known | {"--help"}, words


@pytest.mark.parametrize("page", PAGES)
def test_python_and_settings_are_well_formed(page):
    for block in blocks(page):
        if block.language == "python":
            compile(block.text, page, "exec")
        if block.language == "toml" and {"kind", "game"} <= set(given := tomllib.loads(block.text)):
            assert schema_problem(f"{given['kind']}.settings", given) is None


@pytest.mark.parametrize("page", PAGES)
def test_no_page_installs_the_package_by_a_name_that_is_not_ours_on_pypi(page):
    text = (MANUAL / page).read_text(encoding="utf-8")
    assert not re.findall(r"""pip install +["']?matchproof(?:\[[\w,]+\])?["'`\s](?!@)""", text)
