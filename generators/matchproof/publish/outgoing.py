"""Keeps a project's private files, and local paths in its models, off its site."""

import fnmatch
from collections.abc import Collection, Iterable
from pathlib import Path

from matchproof.errors import InputError
from matchproof.pages.study import Study
from matchproof.players.model.graph import parse_graph
from matchproof.players.model.notes import local_path_in_notes, require_no_local_path
from matchproof.store.formats import SETTINGS, published_files
from matchproof.studies.named import unnamed_private_files
from matchproof.studies.settings import parse_settings

ALLOWING = "extra.matchproof.files in mkdocs.yml"


def is_allowed(path: str, allowed: Iterable[str]) -> bool:
    """Whether the author's list of paths, patterns and folders names this path."""
    return any(
        path == one or path.startswith(f"{one.rstrip('/')}/") or fnmatch.fnmatchcase(path, one)
        for one in allowed
    )


def input_files(study: Study) -> list[str]:
    """The models, code and data that a study publishes. It may also hash other studies' files."""
    used = tuple(f"{folder}/" for folder in study.protocol.get("uses", ()))
    return sorted(path for path in published_files(study.protocol) if not path.startswith(used))


def require_publishable(root: Path, study: Study, allowed: Collection[str]) -> None:
    """Refuses a study with a private file that it does not name, or a model with a local path.

    A study verifies only with every file that it hashes, so none can simply be left out.
    """
    label = f"{study.folder}/{SETTINGS}"
    settings = parse_settings(study.files[SETTINGS], label) if SETTINGS in study.files else {}
    private = unnamed_private_files(root, settings, study.protocol)
    lines = [f"  {path} {why}\n" for path, why in private.items() if not is_allowed(path, allowed)]
    if lines:
        raise InputError(
            f"{study.folder} would publish files that it does not name:\n{''.join(lines)}"
            "Its evidence verifies only with them. To keep them private, leave the study out with "
            f"--study, or replace its matches: `matchproof run {study.folder} --overwrite`. To "
            f"publish them, list them under {ALLOWING}."
        )
    if study.has_game:
        require_clean_models(root, input_files(study), study.protocol["game"]["id"], allowed)


def require_clean_models(
    root: Path, paths: Iterable[str], game_id: str, allowed: Collection[str]
) -> None:
    """Refuses an ONNX file among `paths` whose notes hold a path of its author's machine."""
    models = {path for path in paths if path.lower().endswith(".onnx")}
    for path in sorted(models.difference(allowed)):
        data = (root / path).read_bytes()
        try:
            model = parse_graph(path, data)
        except InputError:
            # It is only named like a model.
            continue
        if local_path_in_notes(model):
            try:
                require_no_local_path(path, data, game_id)
            except InputError as error:
                raise InputError(
                    f"{error}\nThe copy has another hash, so a study that played it must run "
                    f"again, with --overwrite. To publish it as it is, list it under {ALLOWING}."
                ) from None
