"""The manual's code blocks, and the commands in them."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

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
