"""The manual's code blocks, and the commands in them."""

import contextlib
import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from tests.support.projects import Project, command

MANUAL = Path(__file__).parents[2] / "site" / "docs" / "manual"
_FENCE = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    language: str
    file: str
    text: str

    def commands(self):
        lines = self.text.replace("\\\n", " ").splitlines() if self.language == "sh" else []
        return [words for line in lines if (words := shlex.split(line, comments=True))]


def blocks(page):
    text = (MANUAL / page).read_text(encoding="utf-8")
    return [Block(*found) for found in _FENCE.findall(text)]


def example(page, file):
    return next(block.text for block in blocks(page) if block.file == file)


def _needs_installing(block):
    return any(words[0] == "pip" or words[1] == "export" for words in block.commands())


def run_page(page, folder):
    """Runs a page's examples from top to bottom, and gives the folder in which they end.

    A block with a title is saved as that file, Python is run, and so are the lines of `sh` blocks.
    """
    ran = 0
    with contextlib.chdir(folder):
        for block in blocks(page):
            if block.file:
                Project(Path.cwd()).add(block.file, block.text)
            elif block.language == "python":
                exec(block.text, {})
            for words in [] if _needs_installing(block) else block.commands():
                if words[0] == "cd":
                    os.chdir(words[1])
                    continue
                assert words[0] == "matchproof"
                ended = command(*words[1:], *["--workers", 1] * (words[1] in ("run", "verify")))
                assert ended.status == 0, f"{words}\n{ended.out}{ended.err}"
                ran += 1
        assert ran
        return Path.cwd()
