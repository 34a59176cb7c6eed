"""What pages need in order to work from a disk.

There a browser shows a folder as a listing, runs no modules and fetches nothing. So links name
their index.html, the app is one plain script, and each file that it reads is a script too.
"""

import json
import re
from collections.abc import Iterator, Sequence
from importlib import resources

from matchproof.pages.study import Study
from matchproof.pages.templates import render
from matchproof.publish.site.commands import needs_trust
from matchproof.publish.site.drawings import drawing_path, world_paths
from matchproof.store.formats import SUMS

_MODULE = re.compile(r'<script type="module" src="([./]*matchproof)/app\.js">')
_TO_A_FOLDER = re.compile(r'(<a\b[^>]*? href=")((?:[^":?#]*/)?\.\.?|[^":?#]*/)(?=["?#])')


def for_disk(page: str) -> str:
    page = _MODULE.sub(r'<script defer src="\1/bundle.js">', page)
    return _TO_A_FOLDER.sub(lambda link: f"{link[1]}{link[2].rstrip('/')}/index.html", page)


def read_by_pages(studies: Sequence[Study]) -> Iterator[str]:
    """The paths of the files that pages read, besides those that are written with the pages."""
    for study in studies:
        yield from (f"matchproof/{study.folder}.json", f"{study.folder}/{SUMS}")
        own = (path for path in study.hashes if path.startswith(f"{study.folder}/"))
        yield from (path for path in own if path.endswith((".json", ".jsonl")))
        lines = study.abilities.drawn_lines(len(study.records)) if study.abilities.drawn else ()
        yield from (drawing_path(study, line) for line in lines)
        yield from world_paths(study)


def as_script(path: str, text: str) -> tuple[str, str]:
    """A file as a script that a page on disk can load: the script's path, and its text.

    The page still checks what the script gives against the file's hash.
    """
    return f"matchproof/disk/{path}.js", f"document.currentScript.file={json.dumps(text)};\n"


def for_reviewers(studies: Sequence[Study]) -> Iterator[tuple[str, str]]:
    trust = any(map(needs_trust, studies))
    yield "README.html", str(render("publish/bundle/readme.html", studies=studies, trust=trust))
    yield "start.py", (resources.files(__package__) / "start.py").read_text("utf-8")
