"""What is public is kept for good."""

import inspect
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

import matchproof
from matchproof.cli import make_app
from tests.support.projects import command

RELEASED = Path(__file__).with_name("surface.json")


def surface():
    functions = {name: getattr(matchproof, name) for name in matchproof.__all__}
    names = {
        name: list(inspect.signature(found).parameters) if inspect.isfunction(found) else []
        for name, found in functions.items()
    }
    commands = typer.main.get_command(make_app()).commands
    return names | {
        f"matchproof {name}": [flag for one in found.params for flag in one.opts if flag[0] == "-"]
        for name, found in commands.items()
    }


def test_no_released_function_argument_command_or_flag_is_gone():
    """Additions go in surface.json too. Nothing ever comes out of it."""
    assert {name: set(parts) for name, parts in surface().items()} == {
        name: set(parts) for name, parts in json.loads(RELEASED.read_text()).items()
    }


def test_help_loads_no_runtime():
    script = (
        "import sys; from matchproof.cli import make_app; make_app(); "
        "print(*{'numpy', 'numba', 'onnxruntime', 'scipy', 'mkdocs'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


@pytest.mark.parametrize("name", ["run", "report", "verify", "recap"])
def test_a_folder_that_is_no_study_is_bad_input(name, tmp_path):
    for target in (tmp_path, tmp_path / "absent"):
        refused = command(name, target)
        assert (refused.status, refused.err[:7]) == (2, "error: ")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_tables_print_where_the_locale_is_not_utf_8(project):
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = [
        sys.executable,
        "-m",
        "matchproof",
        "report",
        project.configure(title="Ünï").run().study,
    ]
    assert "Ünï" in subprocess.check_output(arguments, env=environment).decode()


@pytest.mark.parametrize("name", ["compare_players", "run_gate", "promote_candidate"])
def test_a_misspelt_game_option_is_refused_and_not_ignored(name):
    with pytest.raises(TypeError, match="capp"):
        incumbent = {"incumbent": "random"} if name == "promote_candidate" else {}
        getattr(matchproof, name)("centre", game="connect_four", capp=3, **incumbent)
