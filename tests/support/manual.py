"""The manual's code blocks, and running them as a reader would.

A block with a title is saved as that file. `sh` and `python` blocks are run. `bash` and `py` blocks
are only shown, because they need the reader's own files or never end. An `output` block holds what
the command before it prints.
"""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.support.projects import REPOSITORY, Project, command

MANUAL = REPOSITORY / "site" / "docs" / "manual"
README = "../../../README.md"
PAGES = [README, *sorted(path.relative_to(MANUAL).as_posix() for path in MANUAL.rglob("*.md"))]
_FENCE = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
_OUTPUT = re.compile(r"^```output\n.*?^```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    file: str
    text: str

    def commands(self):
        if self.language not in ("sh", "bash"):
            return []
        lines = self.text.replace("\\\n", " ").splitlines()
        return [words for line in lines if (words := shlex.split(line, comments=True))]


class PageRun(NamedTuple):
    folder: Path
    """Where the page's commands end."""
    outputs: list[str]
    """What belongs in each of its `output` blocks."""


def page_text(page):
    return (MANUAL / page).read_text(encoding="utf-8")


def blocks(page):
    return [Block(*found) for found in _FENCE.findall(page_text(page))]


def example(page, file):
    return next(block.text for block in blocks(page) if block.file == file)


def run_page(page, folder):
    """Runs a page's examples from top to bottom, beside a copy of the showcase's models."""
    shutil.copytree(REPOSITORY / "models", folder / "models", dirs_exist_ok=True)
    outputs, printed, names = [], "", {}
    with contextlib.chdir(folder):
        for block in blocks(page):
            if block.file:
                Project(Path.cwd()).add(block.file, block.text)
            elif block.language == "python":
                exec(block.text, names)
            elif block.language == "sh":
                printed = [_run(words) for words in block.commands()][-1]
            elif block.language == "output":
                outputs.append(printed)
        return PageRun(Path.cwd(), outputs)


def _run(words):
    program, *arguments = words
    if program == "cd":
        os.chdir(*arguments)
        return ""
    if program == "python":
        return subprocess.check_output([sys.executable, *arguments], text=True)
    assert program == "matchproof", f"Put {words} in a bash block, which is not run."
    if arguments[0] in ("run", "verify", "compare", "gate", "promote"):
        arguments += ["--workers", 1]
    ended = command(*arguments)
    assert ended.status == 0, f"{words}\n{ended.out}{ended.err}"
    return ended.out.strip("\n") + "\n"


def write_outputs(page, outputs):
    filled = (f"```output\n{output}```" for output in outputs)
    text = _OUTPUT.sub(lambda _: next(filled), page_text(page))
    (MANUAL / page).write_text(text, encoding="utf-8")
