"""Gives a built site what its elements run on: scripts, runtimes, our Python and a user's game."""

import base64
import hashlib
import io
import json
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict
from urllib.parse import quote

from matchproof.browser.tampering import find_swap
from matchproof.drawing.cache import Cached
from matchproof.errors import InputError
from matchproof.games.contract import GameEntry
from matchproof.games.guide import HowToPlay, guide_of, read_guide
from matchproof.games.load import is_builtin, is_own, restore_game
from matchproof.pages.abilities import Abilities, as_ranges
from matchproof.pages.study import Study
from matchproof.players.kind import cost_of
from matchproof.publish.browser_needs import MUJOCO_LAYOUT, browser_needs
from matchproof.publish.site.commands import video_command
from matchproof.stats.estimate import ALPHA
from matchproof.stats.native import NativeQuantiles
from matchproof.stats.quantiles import RecordedQuantiles
from matchproof.store.experiment import MAX_SEEDS
from matchproof.store.formats import (
    MATCHES,
    NO_GAME,
    SUMS,
    Protocol,
    outside_files,
    played_elsewhere,
)
from matchproof.store.parsing import dump_json
from matchproof.store.sums import parse_sums, sha256, study_prefix
from matchproof.studies.stored import StoredStudy
from matchproof.verify.verification import runs_any_outside_code

ASSETS = Path(__file__).with_name("assets")
OWN_PYTHON = "matchproof/python.zip"
QUANTILES = "matchproof/quantiles.json"

_NATIVE_PARTS = ("api", "cli", "drawing", "export", "pages", "publish")
_FOR_MODELS = ("runtime/ort.js", "runtime/ort.bin")
_FOR_NUMPY = ("runtime/python-numpy.bin",)
_FOR_MUJOCO = tuple(f"runtime/mujoco.{end}" for end in ("js", "bin", "json", "NOTICES.txt"))
_FOR_ROBOTS = ("three.js",)
_FOR_DISK = ("bundle.js",)
_BYTECODE = "bytecode.zip"
_POLICY = (
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'{scripts}; worker-src 'self' blob:; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data:; media-src 'self' blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'"
)
_HEAD = re.compile(r"<head\b[^>]*>(\s*<meta charset[^>]*>)?", re.IGNORECASE)
_SCRIPT = re.compile(r"<script\b[^>]*>(.*?)</script>", re.IGNORECASE | re.DOTALL)
POLICY_TAG = '<meta http-equiv="Content-Security-Policy"'


class Provision(TypedDict):
    """What a page is told of a study, in matchproof/FOLDER.json. Files go by path, with hashes."""

    sums: str
    hashes: dict[str, str]
    """An excerpt of SHA256SUMS, which is mostly action logs that a first view does not read."""
    quantiles: str
    objection: str | None
    numpy: bool
    mujoco: str | None
    """The release of MuJoCo that the site carries, if the game needs it."""
    archives: dict[str, str]
    slow: list[str]
    barred: dict[str, str]
    drawn: Sequence[Sequence[int]]
    """As `Abilities` has it."""
    robot: bool
    """Whether the drawings are a robot's poses."""
    video: str
    """The command that makes a video of a match."""
    guide: HowToPlay
    rulebook: str | None
    """The address of the rules in full, from the site's root."""
    swappable: bool
    """Whether swapping two models is a forgery that would show."""


def live_objection(study: StoredStudy) -> str | None:
    """Why the study's game cannot be played, replayed or audited in a browser, if it cannot."""
    if played_elsewhere(study.protocol):
        return "These results were played elsewhere, so there is no game to run here."
    if cause := browser_needs(study).needs["objection"]:
        return f"{study.protocol['game']['title']} cannot run in a browser: it {cause}."
    return None


def barred_players(study: StoredStudy) -> dict[str, str]:
    """Why a player cannot run in a browser though its game can, by its name."""
    causes = browser_needs(study).barred
    return {name: f"{name} cannot run in a browser: it {causes[name]}." for name in causes}


def abilities_of(study: StoredStudy, drawn: Mapping[int, Cached]) -> Abilities:
    worlds = sorted({one.world.name for one in drawn.values() if one.world})
    barred = sorted(barred_players(study))
    runs = not live_objection(study)
    mujoco = runs and browser_needs(study).needs["mujoco"]
    return Abilities(runs, barred, as_ranges(drawn), worlds, mujoco)


def install_runtime(
    site: Path,
    studies: Sequence[StoredStudy],
    shown: Sequence[Study],
    bundled: bool,
    quantiles: Mapping[str, float],
) -> None:
    """Add what a browser needs in order to play and verify, to a site whose pages are written.

    `shown` are the same studies as those pages see them, and `quantiles` are those that verifying
    them used.
    """
    files = {**own_files(shown, bundled), QUANTILES: dump_json(quantile_table(quantiles))}
    for study, paged in zip(studies, shown, strict=True):
        folder = study.folder.relative_to(study.root).as_posix()
        objection = live_objection(study)
        archives = [OWN_PYTHON]
        if not objection and (needed := browser_needs(study).needs["files"]):
            sources = {name: Path(path).read_bytes() for name, path in needed.items()}
            archive = _zip(sources | _bytecode_of(sources))
            archives.append(f"matchproof/packages/{sha256(archive)[:16]}.zip")
            files[archives[-1]] = archive
        sums = (study.folder / SUMS).read_bytes()
        provision: Provision = {
            "sums": sha256(sums),
            "hashes": excerpt_of(sums),
            "quantiles": sha256(files[QUANTILES]),
            "objection": objection,
            "numpy": not objection and browser_needs(study).needs["numpy"],
            "mujoco": mujoco_release(paged),
            "archives": {path: sha256(files[path]) for path in archives},
            "slow": _slow_players(study.protocol),
            "barred": barred_players(study),
            "drawn": paged.abilities.drawn,
            "robot": bool(paged.abilities.worlds),
            "video": video_command(paged),
            "guide": _guide(study),
            "rulebook": _rulebook(site, study.protocol["game"]),
            "swappable": not objection and can_swap(study),
        }
        files[f"matchproof/{folder}.json"] = dump_json(provision)
    for path, data in files.items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_bytes(data)
    hashed = {site / path for study in studies for path in outside_files(study.protocol)}
    for page in set(site.rglob("*.html")) - hashed:
        text = page.read_bytes().decode(errors="surrogateescape")
        page.write_bytes(secure_page(text).encode(errors="surrogateescape"))


def _bytecode_of(sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """What this package has compiled of these files for a browser's Python, by where it belongs."""
    hashes = {sha256(source): Path(name).parent for name, source in sources.items()}
    with zipfile.ZipFile(ASSETS / _BYTECODE) as compiled:
        return {
            path: compiled.read(name)
            for name in compiled.namelist()
            for digest, _, path in [name.partition("/")]
            if hashes.get(digest) == Path(path).parent.parent
        }


def may_need_numpy(study: Study) -> bool:
    """Whether the study's game may import NumPy. Built-in games never do."""
    gathers_others = study.protocol["game"] == NO_GAME
    return study.abilities.runs and (gathers_others or runs_any_outside_code(study.protocol))


def mujoco_release(study: Study) -> str | None:
    return json.loads(MUJOCO_LAYOUT.read_bytes())["release"] if study.abilities.mujoco else None


def excerpt_of(sums: bytes) -> dict[str, str]:
    """The study's own files but for its action logs, by path from its folder."""
    hashes = parse_sums(sums)
    prefix = study_prefix(hashes)
    return {
        path.removeprefix(prefix): digest
        for path, digest in hashes.items()
        if path.startswith(prefix) and not path.startswith(f"{prefix}actions/")
    }


def _guide(study: StoredStudy) -> HowToPlay:
    game = study.protocol["game"]
    if is_builtin(game["id"]) and not played_elsewhere(study.protocol):
        return guide_of(restore_game(game, study.root))
    return browser_needs(study).needs.get("guide") or read_guide(game, "")


def _rulebook(site: Path, game: GameEntry) -> str | None:
    """An authored page that is named after the game, or else the game's own code."""
    name = re.sub(r"\W+|_", "-", game["title" if ":" in game["id"] else "id"].lower())
    for page in sorted(site.glob(f"**/games/{name.removesuffix('-py')}/index.html")):
        return f"{quote(page.parent.relative_to(site).as_posix())}/"
    return quote(game["id"].partition(":")[0]) if is_own(game["id"]) else None


def secure_page(html: str) -> str:
    """Give a page a content security policy that allows its own scripts, and no other origin."""
    if POLICY_TAG in html:
        return html
    bodies = {body.replace("\r\n", "\n") for body in _SCRIPT.findall(html) if body}
    digests = sorted(hashlib.sha256(body.encode(errors="replace")).digest() for body in bodies)
    scripts = "".join(f" 'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)
    tag = f'{POLICY_TAG} content="{_POLICY.format(scripts=scripts)}">'
    return _HEAD.sub(lambda head: head[0] + tag, html, count=1)


def own_files(studies: Sequence[Study], bundled: bool) -> dict[str, bytes]:
    """The files of this version that such a site's pages can use, by path from its root."""
    if not (ASSETS / "app.js").is_file():
        raise InputError(
            "This matchproof was installed without its browser files. Install it again with pip; "
            "in a clone, run `make install`."
        )
    package = Path(__file__).parents[1]
    sources = {
        f"matchproof/{name}": path.read_bytes()
        for path in package.rglob("*.py")
        if (name := path.relative_to(package).as_posix()).partition("/")[0] not in _NATIVE_PARTS
    }
    # Wherever a game runs, a reader may bring a model of their own.
    runs_models = any(study.plays_live() for study in studies)
    unused = {_BYTECODE, *(() if runs_models else _FOR_MODELS), *(() if bundled else _FOR_DISK)}
    if not any(map(may_need_numpy, studies)):
        unused.update(_FOR_NUMPY)
    if not any(study.abilities.mujoco for study in studies):
        unused.update(_FOR_MUJOCO)
    if not any(study.abilities.mujoco or study.abilities.worlds for study in studies):
        unused.update(_FOR_ROBOTS)
    files = {
        f"matchproof/{name}": path.read_bytes()
        for path in ASSETS.rglob("[!.]*")
        if path.is_file() and (name := path.relative_to(ASSETS).as_posix()) not in unused
    }
    return {**files, OWN_PYTHON: _zip(sources)}


def quantile_table(of_studies: Mapping[str, float]) -> dict[str, float]:
    """The quantiles that a site ships: those of its studies, and those that any experiment
    needs."""
    quantiles = RecordedQuantiles(NativeQuantiles())
    for seeds in range(2, MAX_SEEDS + 1):
        quantiles.t(1 - ALPHA / 2, seeds - 1)
    return dict(sorted({**quantiles.table, **of_studies}.items()))


def _zip(members: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(members):
            archive.writestr(zipfile.ZipInfo(name), members[name], zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def can_swap(study: StoredStudy) -> bool:
    """Whether swapping two models of the study, or of one under it, would show."""
    if MATCHES in study.hashes:
        return bool(find_swap(study.protocol, study.records))
    # A promotion compares its studies' players, so a swap in one shows before any audit.
    parts = study.protocol.get("uses", ()) if study.protocol["game"] == NO_GAME else ()
    return any(can_swap(StoredStudy(study.root / folder)) for folder in parts)


def _slow_players(protocol: Protocol) -> list[str]:
    players = protocol["players"]
    return [one["name"] for one in players if cost_of(one, protocol["game"]).slow_in_a_browser]
