"""Users' own Python files: which files they are made of, and loading them."""

import ast
import hashlib
import os
import re
import sys
import traceback
from collections.abc import Container, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from matchproof.errors import InputError, suggest
from matchproof.games.contract import WrapperRequest
from matchproof.games.wrapper_list import LISTED, read_wrappers

# Those that loading has put on `sys.path`.
users_folders: set[str] = set()
_loaded: set[str] = set()
# The colon of a drive is not that of `library:name`.
_REFERENCE = re.compile(r"((?:[A-Za-z]:(?=/))?[^:]+\.py)(:.*)?", re.DOTALL)
_KNOWN_GAME = re.compile(
    r"[^:]*|none:|pgx:.*|gymnax:.*|openspiel:(?!.*python_).*|gymnasium:(?!MiniGrid|BabyAI)[^:]*"
)


def split_reference(text: str) -> tuple[str, str]:
    """FILE.py or FILE.py:name, as the file with forward slashes and the rest. Other text has no
    file, and is all rest."""
    match = _REFERENCE.fullmatch(text.replace("\\", "/"))
    return (match[1], match[2] or "") if match else ("", text)


def is_unknown_python(
    game_id: str, outcome: str | None = None, wrappers: Iterable[WrapperRequest] | None = None
) -> bool:
    """Whether a game runs Python that might walk a set of strings or draw from a global generator.

    The built-in games, Gymnasium's own, Atari, OpenSpiel's C++ and JAX's games do neither. They are
    spared the cost of a process of their own, and of generators of their own for each match.
    """
    has_file = any(split_reference(text)[0] for text in (game_id, outcome or ""))
    unlisted = any(one["name"] not in LISTED for one in read_wrappers(wrappers or ()))
    return has_file or unlisted or not _KNOWN_GAME.fullmatch(game_id)


def source_hashes(root: Path, file: str, among: Container[str] | None = None) -> dict[str, str]:
    """The file and the neighbours that it imports, by path from the root. If `among` is given, it
    holds the only neighbours that count."""
    folder = (root / file).parent
    hashes: dict[str, str] = {}
    pending = [root / file]
    while pending:
        path = pending.pop()
        name = Path(os.path.relpath(path, root)).as_posix()
        if name not in hashes and (not hashes or among is None or name in among):
            source = _read(path, name)
            hashes[name] = hashlib.sha256(source).hexdigest()
            pending += _imported_files(_parse(source, name), folder, path.parent)
    return dict(sorted(hashes.items()))


def load_module(root: Path, file: str) -> ModuleType:
    """Run a file once per content, with its folder importable as it would be for a script."""
    hashes = source_hashes(root, file)
    name = f"matchproof_user_{hashlib.sha256(repr((root, file, hashes)).encode()).hexdigest()[:16]}"
    if name in sys.modules:
        return sys.modules[name]
    path = (root / file).absolute()
    if str(path.parent) in sys.path:
        sys.path.remove(str(path.parent))
    else:
        users_folders.add(str(path.parent))
    sys.path.insert(0, str(path.parent))
    for neighbour in hashes:
        # Python would serve an edited neighbour, or another project's namesake, from memory.
        dotted = Path(os.path.relpath(root / neighbour, path.parent)).with_suffix("").parts
        sys.modules.pop(".".join(dotted).removesuffix(".__init__"), None)
    module = sys.modules[name] = ModuleType(f"matchproof_user_{path.stem.replace('.', '_')}")
    # Numba's cache finds a function's module by this name, so it must not vary with the folder.
    sys.modules[module.__name__] = module
    module.__file__ = str(path)
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        steps = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in steps if frame.f_code.co_filename == str(path)]
        where = f" (line {lines[-1]})." if lines else ""
        raise InputError(
            f"{file} failed as it loaded: {type(error).__name__}: {error}{where}\n"
            f"Run `python {file}` to see where."
        ) from error
    _loaded.add(name)
    return module


def forget_modules() -> None:
    """So that they read their data afresh."""
    while _loaded:
        sys.modules.pop(_loaded.pop(), None)


def load_attribute(root: Path, reference: str) -> Any:
    """`reference` is FILE.py:name."""
    file, _, name = reference.rpartition(":")
    members = vars(load_module(root, file))
    if not callable(members.get(name)):
        known = [key for key, value in members.items() if callable(value)]
        raise InputError(f'{file} defines no function or class "{name}". {suggest(name, known)}')
    return members[name]


def _read(path: Path, name: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot read {name}: {error.strerror}. Paths start from the project's root."
        ) from None


def _parse(source: bytes, name: str) -> ast.Module:
    if source.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise InputError(f"{name} is saved as UTF-16, which Python cannot read. Save it as UTF-8.")
    try:
        return ast.parse(source, name)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"{name} is not valid Python: {error}. Mend it and try again.") from None


def _imported_files(tree: ast.Module, folder: Path, own_folder: Path) -> list[Path]:
    wanted: list[tuple[Path, str]] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            wanted += [(folder, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = [own_folder, *own_folder.parents][node.level - 1] if node.level else folder
            wanted += [(base, f"{node.module or ''}.{alias.name}") for alias in node.names]
    found: list[Path] = []
    for base, dotted in wanted:
        for part in filter(None, dotted.split(".")):
            base /= part
            found += [base / "__init__.py", base.with_name(f"{part}.py")]
    return [path for path in found if path.is_file() and path.is_relative_to(folder)]
