"""Builds a project's site aside, then moves it into place."""

import contextlib
import logging
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from matchproof import __version__
from matchproof.drawing.gallery import DrawingBudget
from matchproof.engine.play import complete
from matchproof.engine.workers.opening import open_executor
from matchproof.errors import InputError, suggest
from matchproof.kinds import find_kind
from matchproof.pages.study import EVIDENCE, Study, read_study
from matchproof.players.model.web_limits import warn_of_web_limits
from matchproof.publish.anonymous import Remnant, remnants, unsigned, without_name
from matchproof.publish.authored import Authored, OwnPages, build_authored, read_config
from matchproof.publish.browser_needs import browser_needs, own_modules
from matchproof.publish.bundle.packing import pack
from matchproof.publish.drafting import work_folder
from matchproof.publish.drawings import draw_matches, place_drawings
from matchproof.publish.outgoing import (
    input_files,
    is_allowed,
    require_clean_models,
    require_publishable,
)
from matchproof.publish.outline import OUTLINE, Outline
from matchproof.publish.replacing import (
    HOST_SETTINGS,
    place_bundle,
    place_site,
    require_replaceable_bundle,
    require_site_folder,
)
from matchproof.publish.runtime import abilities_of, barred_players, install_runtime, live_objection
from matchproof.publish.site.files import THEME, THEME_FILES, site_files
from matchproof.stats.quantiles import RecordedQuantiles
from matchproof.store.files import read_file, read_json
from matchproof.store.formats import (
    PROTOCOL,
    RUN,
    SETTINGS,
    SUMS,
    UNHASHED,
    outside_files,
    private_players,
)
from matchproof.store.private import IGNORED, private_files
from matchproof.store.sources import FolderSource
from matchproof.store.sums import is_safe_path, sha256
from matchproof.studies.settings import MAX_SETTINGS_BYTES, parse_settings
from matchproof.studies.stored import StoredStudy
from matchproof.verify.check import check_study
from matchproof.verify.findings import INCOMPLETE, Finding
from matchproof.verify.native import NativeHost
from matchproof.verify.verification import Scope

log = logging.getLogger(__name__)
_ATTEMPTS = 3
MAX_HOSTED_BYTES = 25_000_000
MAX_PAGES_BYTES = 10**9


@dataclass(frozen=True)
class Built:
    out: Path
    studies: Sequence[Study] = ()
    findings: Sequence[Finding] = ()
    """If there are any, nothing was written."""
    remnants: Sequence[Remnant] = ()
    """What could still name the author of an anonymous site."""
    published: Sequence[str] = ()
    """The project's files that went out, besides the studies' evidence."""
    withheld: Mapping[str, str] = field(default_factory=dict)
    """The studies and the author's files that did not, each with the reason."""
    kept: Sequence[str] = ()
    """The user's own files in `out`, by path from there."""


class _ChangedError(Exception):
    """A study's evidence was written to while the build was reading it."""


def build(
    root: Path,
    out: Path | None,
    partial: bool,
    wanted: Sequence[str],
    budget: DrawingBudget,
    bundle: Path | None = None,
    anonymous: bool = False,
) -> Built:
    """Build the site, and start again if a study changes meanwhile.

    With a `bundle`, that zip is written in place of a folder. `budget` limits the drawings.
    """
    for _ in range(_ATTEMPTS):
        try:
            return _build(root, out, partial, wanted, replace(budget), bundle, anonymous)
        except _ChangedError as changed:
            log.info("%s changed during the build.", folder := changed.args[0])
    raise InputError(
        f"{folder} keeps changing, so the last site was left as it was. Wait for its `run` or "
        "`watch` to end, or leave it out with --study."
    )


def _build(
    root: Path,
    out: Path | None,
    partial: bool,
    wanted: Sequence[str],
    budget: DrawingBudget,
    bundle: Path | None,
    anonymous: bool,
) -> Built:
    authored = read_config(root)
    out, name = (bundle or out or authored.out).resolve(), authored.name
    _require_outside(out, root, authored.docs)
    if bundle:
        require_replaceable_bundle(out)
    else:
        require_site_folder(out, root)
    names, unrun, ignored = _find_studies(root, wanted, authored)
    if authored.lead not in (None, *names, *unrun) and not wanted:
        raise InputError(
            f'mkdocs.yml leads with "{authored.lead}", which is not a study under {EVIDENCE}/. '
            f"{suggest(str(authored.lead), names)}"
        )
    with contextlib.ExitStack() as until_placed:
        with _unchanged(root, names):
            findings, quantiles = _verify(root, names, partial)
            if findings:
                return Built(out, findings=findings)
            studies = [complete(read_study(FolderSource(root), one)) for one in names]
            for study in studies:
                require_publishable(root, study, authored.allowed)
            if anonymous:
                authored, studies = without_name(authored), [*map(unsigned, studies)]
            work = until_placed.enter_context(work_folder(out))
            (site := work / "site").mkdir()
            pages = build_authored(authored, site)
            game = next((one.protocol["game"]["id"] for one in studies if one.has_game), "GAME")
            require_clean_models(root, pages.published, game, authored.allowed)
            stored = [StoredStudy(root / study.folder) for study in studies]
            drawn = draw_matches(studies, stored, budget, work / "drawings")
            studies = [
                replace(study, abilities=abilities_of(one, drawn.get(study.name, {})))
                for study, one in zip(studies, stored, strict=True)
            ]
            outline = _write(site, authored, pages, studies, unrun, bool(bundle))
            for study in studies:
                place_drawings(site, study, drawn.get(study.name, {}))
            install_runtime(site, stored, studies, bool(bundle), quantiles)
            _settle_times(root, site, studies, anonymous)
            published = _published(root, pages, studies, stored)
            _warn_of_live_play(root, studies, stored)
        own = {path: root / path for path in pages.published}
        left = remnants(site, studies, outline, own, name) if anonymous else []
        _warn_of_size(site)
        kept = []
        if bundle:
            pack(site, studies, work / "bundle.zip")
            place_bundle(work / "bundle.zip", out, root)
        else:
            kept = place_site(site, out, root, authored.docs)
    return Built(out, studies, (), left, published, ignored | pages.withheld, kept)


@contextlib.contextmanager
def _unchanged(root: Path, names: Sequence[str]) -> Iterator[None]:
    """Raise if a study was sealed or signed during this block, since what was read may be stale."""

    def stamp(name: str) -> list[tuple[int, int]]:
        stamps = []
        for file in UNHASHED:
            with contextlib.suppress(FileNotFoundError):
                status = (root / EVIDENCE / name / file).stat()
                stamps.append((status.st_ino, status.st_mtime_ns))
        return stamps

    def check() -> None:
        for name in names:
            if stamp(name) != before[name]:
                raise _ChangedError(f"{EVIDENCE}/{name}")

    before = {name: stamp(name) for name in names}
    try:
        yield
    except Exception:
        check()
        raise
    check()


def _published(
    root: Path, pages: OwnPages, studies: Sequence[Study], stored: Sequence[StoredStudy]
) -> list[str]:
    paths = {*pages.published, *(path for study in studies for path in input_files(study))}
    for one in stored:
        for file in own_modules(browser_needs(one).needs).values():
            paths.add((file.relative_to(root) if file.is_relative_to(root) else file).as_posix())
    return sorted(paths)


def _warn_of_live_play(root: Path, studies: Sequence[Study], stored: Sequence[StoredStudy]) -> None:
    for study, one in zip(studies, stored, strict=True):
        if study.watchable and (objection := live_objection(one)):
            log.warning("Live play is off for %s. %s", study.folder, objection)
        # Whoever keeps entries private has asked for this.
        private = {entry["name"] for entry in private_players(one.protocol)}
        for name, reason in barred_players(one).items():
            if name not in private:
                log.warning("Live play is off for one player of %s. %s", study.folder, reason)
    warn_of_web_limits(root, {path for one in stored for path in outside_files(one.protocol)})


def _find_studies(
    root: Path, wanted: Sequence[str], authored: Authored
) -> tuple[list[str], dict[str, dict[str, str]], dict[str, str]]:
    """The studies to show, what each one not yet run says of itself, and those that git ignores."""
    folders = {path.name: path for path in sorted((root / EVIDENCE).glob("[!.]*/"))}
    marks = (SUMS, PROTOCOL)
    names = [name for name in folders if any((folders[name] / one).exists() for one in marks)]
    for name in wanted:
        if name not in names:
            raise InputError(f'No study "{name}" has been run. {suggest(name, names)}')
    if not names:
        raise InputError(
            f"{root / EVIDENCE} holds no evidence to show. Make some with `matchproof run`, or "
            "build from inside a project."
        )
    waiting = [
        name for name in folders if name not in names and (folders[name] / SETTINGS).exists()
    ]
    ignored = set() if wanted else _ignored_studies(root, names, waiting, authored)
    chosen = wanted or [name for name in names if name not in ignored]
    names = _with_those_used(chosen, [folders[name] for name in names])
    if unsafe := [name for name in names if not is_safe_path(name)]:
        raise InputError(f"Web hosts mishandle a folder named {unsafe[0]!r}. Rename it.")
    if wanted:
        return names, {}, {}
    unrun = {name: _proposal(folders[name] / SETTINGS) for name in waiting if name not in ignored}
    return names, unrun, {f"{EVIDENCE}/{name}": IGNORED for name in sorted(ignored - {*names})}


def _ignored_studies(
    root: Path, names: Sequence[str], waiting: Sequence[str], authored: Authored
) -> set[str]:
    """The studies that git ignores. A project that keeps all its evidence out of git has none."""
    marks = {f"{EVIDENCE}/{name}/{SUMS}": name for name in names}
    marks |= {f"{EVIDENCE}/{name}/{SETTINGS}": name for name in waiting}
    ignored = {path for path, why in private_files(root, marks).items() if why == IGNORED}
    if {marks[path] for path in ignored} >= {*names}:
        return set()
    unasked = {marks[path] for path in ignored if not is_allowed(path, authored.allowed)}
    return unasked - {authored.lead}


def _with_those_used(wanted: Sequence[str], folders: Sequence[Path]) -> list[str]:
    """A study cannot be verified without those that it rests on."""
    protocols = {}
    for folder in folders:
        # Verification reports a damaged one, if it is among those chosen.
        with contextlib.suppress(InputError):
            stored = StoredStudy(folder)
            protocols[folder.name] = stored.digest, stored.protocol.get("uses", {}).values()
    chosen = list(dict.fromkeys(wanted))
    for name in chosen:
        used = protocols[name][1] if name in protocols else ()
        chosen += [one for one in protocols if protocols[one][0] in used and one not in chosen]
    return sorted(chosen)


def _proposal(file: Path) -> dict[str, str]:
    settings = parse_settings(read_file(file, MAX_SETTINGS_BYTES), str(file))
    declared = settings.get("declared")
    said = {"title": file.parent.name, **(declared if isinstance(declared, dict) else {})}
    said |= {key: settings[key] for key in ("title", "description") if key in settings}
    return {key: str(value) for key, value in said.items()}


def _verify(
    root: Path, names: Sequence[str], partial: bool
) -> tuple[list[Finding], Mapping[str, float]]:
    findings: list[Finding] = []
    with open_executor(1) as executor:
        host = NativeHost(find_kind, root, executor)
        host.quantiles = quantiles = RecordedQuantiles(host.quantiles)
        request = Scope("records", trust_code=True)
        for name in names:
            found = complete(check_study(host, f"{EVIDENCE}/{name}", request)).findings
            findings += [one for one in found if not (partial and one.code == INCOMPLETE)]
    return findings, quantiles.table


def _lead(studies: Sequence[Study], asked_for: str | None) -> str:
    """The name of the study that the home page opens with."""

    def standing(study: Study) -> tuple[object, ...]:
        named = (study.name == asked_for, study.name == "main")
        return *named, study.labels.status == "completed", study.analysis.get("matches", 0)

    first = max(studies, key=standing)
    uses = [*first.protocol.get("uses", {}).values()]
    # A study that only sums up one other has less to show than that one.
    if first.name != asked_for and len(uses) == 1 and not first.protocol["players"]:
        return next((study.name for study in studies if study.digest in uses), first.name)
    return first.name


def _write(
    site: Path,
    authored: Authored,
    pages: OwnPages,
    studies: Sequence[Study],
    unrun: dict[str, dict[str, str]],
    bundled: bool,
) -> Outline:
    def place(path: str) -> Path:
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        return site / path

    menu, prose = pages.menu, pages.prose
    names, lead = [study.name for study in studies], _lead(studies, authored.lead)
    outline = Outline(
        *(
            __version__,
            authored.name,
            authored.description,
            lead,
            names,
            unrun,
            menu,
            prose,
            bundled,
        ),
        {study.name: study.abilities for study in studies},
    )
    place(OUTLINE).write_bytes(outline.to_json())
    for name, data in HOST_SETTINGS.items():
        if not (site / name).exists():
            place(name).write_bytes(data)
    for name in THEME_FILES:
        place(f"matchproof/{name}").write_bytes((THEME / name).read_bytes())
    for path, text in site_files(outline, studies):
        place(path).write_bytes(text.encode())
    for study in studies:
        for path, size in study.sizes.items():
            data = _verified_bytes(authored.root, study, path)
            if (site / path).exists() and (site / path).read_bytes() != data:
                raise InputError(
                    f"{study.folder} hashes {path}, and the site has a file of its own by that "
                    "name. Rename yours, and run the study again with --overwrite."
                )
            place(path).write_bytes(data)
            if size > MAX_HOSTED_BYTES:
                log.warning("%s is over 25 MB, which some hosts refuse.", path)
    return outline


def _verified_bytes(root: Path, study: Study, path: str) -> bytes:
    if path not in study.hashes:
        return study.files[path.removeprefix(f"{study.folder}/")]
    if sha256(data := (root / path).read_bytes()) != study.hashes[path]:
        raise _ChangedError(path)
    return data


def _settle_times(root: Path, site: Path, studies: Sequence[Study], anonymous: bool) -> None:
    """When and where each study ran, and the day of the build, which MkDocs puts in its sitemap."""
    if anonymous:
        for sitemap in site.glob("sitemap.xml*"):
            sitemap.unlink()
        return
    for path in (f"{study.folder}/{RUN}" for study in studies):
        # It is not hashed, so only its form shows that a run wrote it.
        with contextlib.suppress(InputError):
            read_json(root / path, "run")
            shutil.copyfile(root / path, site / path)


def _warn_of_size(site: Path) -> None:
    sizes = {path: path.stat().st_size for path in site.rglob("*") if path.is_file()}
    if (total := sum(sizes.values())) > MAX_PAGES_BYTES:
        drawn = sum(sizes[path] for path in site.glob("matchproof/drawings/*/*"))
        log.warning(
            f"The site is {total / 1e9:.1f} GB, over the 1 GB of GitHub Pages; {drawn / total:.0%} "
            "is drawings. Lower --draw-megabytes, show fewer studies with --study, or use another "
            "host."
        )


def _require_outside(out: Path, root: Path, docs: Path) -> None:
    if any(out.is_relative_to(folder.resolve()) for folder in (root / EVIDENCE, docs)):
        raise InputError(f"{out} lies among the site's own sources. Choose another place.")
