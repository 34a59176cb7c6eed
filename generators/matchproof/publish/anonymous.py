"""A site for blind review. What is hashed cannot be taken out, so its author is shown it."""

import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import onnx

from matchproof.games.load import is_builtin
from matchproof.pages.study import Study
from matchproof.publish.authored import Authored
from matchproof.publish.outline import Outline
from matchproof.store.formats import SETTINGS, SIGNATURE

NAME = "Anonymous submission"
_OF_THE_AUTHOR = ("site_author", "site_url", "repo_url", "repo_name", "edit_uri", "copyright")
# Fields whose values matchproof chooses.
_OURS = {"kind", "mode", "origin", "dtype", "output", "outcome", "trial"}
_TO_READ = "a file to read through"
_HASH = re.compile(r"[0-9a-f]{64}")
_TELLTALE = re.compile(
    rb"[\w.+-]{1,64}@[\w-]{2,63}\.[a-z]{2,10}[\w.-]{0,40}|https?://[!#-&(-;=?-~]{4,200}"
    rb"|(?:/home/|/Users/|[A-Z]:\\{1,2}Users\\{1,2})[\w.-]{1,64}"
    rb"|(?:[Cc]opyright|__author__|[Aa]uthors?:|[Ww]ritten by|[Cc]reated by)[ -~]{2,100}"
)


class Remnant(NamedTuple):
    where: str
    text: str
    likely: bool = False
    """It looks like an address, a home folder or a credit, or has the site's name in it."""


def without_name(authored: Authored) -> Authored:
    config = authored.config
    for key in _OF_THE_AUTHOR:
        config[key] = None
    config.extra.pop("social", None)
    return replace(authored, name=NAME)


def unsigned(study: Study) -> Study:
    """The study without its signature and its thinking times. Neither is hashed, so it still
    verifies."""
    files = {path: data for path, data in study.files.items() if path != SIGNATURE}
    sizes = {
        path: size for path, size in study.sizes.items() if path != f"{study.folder}/{SIGNATURE}"
    }
    return replace(study, files=files, sizes=sizes, thinking={}, errors=())


def remnants(
    site: Path, studies: Sequence[Study], outline: Outline, pages: Mapping[str, Path], name: str
) -> list[Remnant]:
    """Find the strings in a built site that could still name its author.

    Each string once, the likeliest first.

    `pages` are the author's own files, and `name` is the one that the site had.
    """
    found = [Remnant("the site's description", outline.description)]
    found += (Remnant("a study's folder", one) for one in (*outline.studies, *outline.unrun))
    found += _strings(list(outline.unrun.values()), "a study not yet run")
    for study in studies:
        protocol: dict[str, Any] = dict(study.protocol)
        if is_builtin(protocol["game"]["id"]) or not study.has_game:
            protocol["game"] = protocol["game"].get("arguments")
        found += _strings(protocol, "protocol")
        found += _strings(study.summary.get("methods", ()), "analysis.methods")
        settings = study.files.get(SETTINGS, b"").decode(errors="replace")
        found += (Remnant("a comment in study.toml", one) for one in re.findall("#.*", settings))
    own = {path: site / path for study in studies for path in study.sizes}
    for path, file in sorted({**own, **pages}.items()):
        if file.is_file():
            inside = any(path.startswith(f"{study.folder}/") for study in studies)
            found += _in_file(path, file, name, by_author=not inside)
    for archive in sorted(site.glob("matchproof/packages/*.zip")):
        with zipfile.ZipFile(archive) as packages:
            names = sorted({member.partition("/")[0] for member in packages.namelist()})
        found += (Remnant("a package that is published", one) for one in names)
    first: dict[str, Remnant] = {}
    # A protocol names its Python files too, which must not hide that they need reading.
    for one in sorted(found, key=lambda one: (not one.likely, one.where != _TO_READ)):
        if re.search(r"[^\W\d]", one.text) and not _HASH.fullmatch(one.text):
            first.setdefault(one.text, one)
    return sorted(first.values(), key=lambda one: (not one.likely, one.where))


def _strings(value: Any, where: str) -> Iterator[Remnant]:
    if isinstance(value, str):
        yield Remnant(where, value)
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, where)
    elif isinstance(value, dict):
        # Under these the author chooses the keys too.
        free = where.endswith(
            ("arguments", "declared", "parameters", "published", "sources", "uses")
        )
        for key, item in value.items():
            yield from _strings(key if free else None, where)
            if free or key not in _OURS:
                yield from _strings(item, where if free else f"{where}.{key}")


def _in_file(path: str, file: Path, name: str, by_author: bool) -> Iterator[Remnant]:
    """What could name the author in one file. A file `by_author` is one that matchproof did not
    write."""
    data = file.read_bytes()
    if file.suffix != ".bin" or by_author:
        yield from (Remnant(path, one.decode(), True) for one in _TELLTALE.findall(data))
        named = rb"[^\0-\37\"]{0,40}\b%b\b[^\0-\37\"]{0,40}" % re.escape(name.encode())
        if name.lower().encode() in data.lower():
            for one in re.findall(named, data, re.IGNORECASE)[:20]:
                yield Remnant(path, one.decode(errors="replace").strip(), True)
    if by_author and file.suffix == ".onnx":
        model = onnx.load_model_from_string(data)
        parts: list[Any] = [model, model.graph, *model.graph.node]
        texts = [model.producer_name, model.domain, model.graph.name]
        texts += [part.doc_string for part in parts]
        texts += [entry.value for part in parts for entry in part.metadata_props]
        yield from (Remnant("a model's metadata", text) for text in texts)
    elif by_author:
        yield Remnant(_TO_READ, path)
