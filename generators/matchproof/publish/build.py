"""Builds a project's site aside, then moves it into place."""

import contextlib
import logging
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from matchproof import __version__
from matchproof.engine.play import complete
from matchproof.engine.workers.opening import open_executor
from matchproof.errors import InputError, suggest
from matchproof.kinds import find_kind
from matchproof.pages.study import EVIDENCE, Study, read_study
from matchproof.players.model.web_limits import warn_of_web_limits
from matchproof.publish.anonymous import Remnant, remnants, unsigned, without_name
from matchproof.publish.archive import (
    MAX_HOSTED_BYTES,
    MAX_PAGES_BYTES,
    archive_parts,
    write_archive,
)
from matchproof.publish.authored import Authored, build_authored, read_config
from matchproof.publish.bundle.packing import pack, require_replaceable_bundle
from matchproof.publish.outline import OUTLINE, Outline
from matchproof.publish.runtime import barred_players, install_runtime, live_objection
from matchproof.publish.site.files import THEME, THEME_FILES, site_files
from matchproof.stats.quantiles import RecordedQuantiles
from matchproof.store.files import read_file
from matchproof.store.formats import PROTOCOL, RUN, SETTINGS, SUMS, outside_files
from matchproof.store.sources import FolderSource
from matchproof.store.sums import is_safe_path
from matchproof.studies.settings import MAX_SETTINGS_BYTES, parse_settings
from matchproof.studies.stored import StoredStudy
from matchproof.verify.check import check_study
from matchproof.verify.findings import INCOMPLETE, Finding
from matchproof.verify.native import NativeHost
from matchproof.verify.verification import Scope

log = logging.getLogger(__name__)
# Marks a folder as ours while it has no outline, in case the process is killed just then.
_MOVING = ".matchproof-moving"


@dataclass(frozen=True)
class Built:
    out: Path
    studies: Sequence[Study] = ()
    findings: Sequence[Finding] = ()
    """If there are any, nothing was written."""
    remnants: Sequence[Remnant] = ()
    """What could still name the author of an anonymous site."""


def build(
    root: Path,
    out: Path | None,
    partial: bool,
    wanted: Sequence[str],
    bundle: Path | None = None,
    anonymous: bool = False,
) -> Built:
    """With a `bundle`, that zip is all that is written."""
    with tempfile.TemporaryDirectory() as spare:
        authored = read_config(root, Path(spare))
        out, name = (bundle or out or authored.out).resolve(), authored.name
        _require_outside(out, root, authored.docs)
        if bundle:
            require_replaceable_bundle(out)
        else:
            _require_replaceable(out, root)
        names, unrun = _find_studies(root, wanted)
        if authored.lead not in (None, *names, *unrun) and not wanted:
            raise InputError(
                f'mkdocs.yml leads with "{authored.lead}", which is not a study under {EVIDENCE}/. '
                f"{suggest(str(authored.lead), names)}"
            )
        findings, quantiles = _verify(root, names, partial)
        if findings:
            return Built(out, findings=findings)
        studies = [complete(read_study(FolderSource(root), one)) for one in names]
        if anonymous:
            authored, studies = without_name(authored), [*map(unsigned, studies)]
        with _packed(out, studies) if bundle else _aside(out) as site:
            outline = _write(root, site, authored, studies, unrun, bool(bundle))
            stored = [StoredStudy(root / study.folder) for study in studies]
            install_runtime(site, stored, quantiles)
            _settle_times(root, site, studies, anonymous)
            left = remnants(site, studies, outline, authored.docs, name) if anonymous else []
            _warn_of_size(site)
        for study, one in zip(studies, stored, strict=True):
            if study.watchable and (objection := live_objection(one)):
                log.warning("Live play is off for %s. %s", study.folder, objection)
            for reason in barred_players(one).values():
                log.warning("Live play is off for one player of %s. %s", study.folder, reason)
        warn_of_web_limits(root, {path for one in stored for path in outside_files(one.protocol)})
    return Built(out, studies, remnants=left)


def _find_studies(root: Path, wanted: Sequence[str]) -> tuple[list[str], dict[str, dict[str, str]]]:
    """The studies with evidence, and what each of the others says of itself."""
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
    if unsafe := [name for name in names if not is_safe_path(name)]:
        raise InputError(f"Web hosts mishandle a folder named {unsafe[0]!r}. Rename it.")
    if wanted:
        return _with_those_used(wanted, [folders[name] for name in names]), {}
    waiting = (folders[name] / SETTINGS for name in folders if name not in names)
    return names, {file.parent.name: _proposal(file) for file in waiting if file.exists()}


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


def _write(
    root: Path,
    site: Path,
    authored: Authored,
    studies: Sequence[Study],
    unrun: dict[str, dict[str, str]],
    bundled: bool,
) -> Outline:
    def place(path: str) -> Path:
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        return site / path

    def standing(study: Study) -> tuple[object, ...]:
        named = (study.name == authored.lead, study.name == "main")
        return *named, study.labels.status == "completed", study.analysis.get("matches", 0)

    menu, prose = build_authored(authored, site)
    names, lead = [study.name for study in studies], max(studies, key=standing).name
    outline = Outline(
        __version__, authored.name, authored.description, lead, names, unrun, menu, prose, bundled
    )
    place(OUTLINE).write_bytes(outline.to_json())
    # GitHub Pages would otherwise drop files whose names start with an underscore.
    place(".nojekyll").touch()
    for name in THEME_FILES:
        place(f"matchproof/{name}").write_bytes((THEME / name).read_bytes())
    for path, text in site_files(outline, studies):
        place(path).write_bytes(text.encode())
    for study in studies:
        for path in study.sizes:
            shutil.copyfile(root / path, place(path))
            if study.sizes.get(path, 0) > MAX_HOSTED_BYTES:
                log.warning("%s is over 25 MB, which some hosts refuse.", path)
        for name, members in archive_parts(study).items():
            write_archive(place(f"studies/{study.name}/{name}"), root, members)
    return outline


def _settle_times(root: Path, site: Path, studies: Sequence[Study], anonymous: bool) -> None:
    """When and where each study ran, and the day of the build, which MkDocs puts in its sitemap."""
    if anonymous:
        for sitemap in site.glob("sitemap.xml*"):
            sitemap.unlink()
        return
    for path in (f"{study.folder}/{RUN}" for study in studies):
        if (root / path).is_file():
            shutil.copyfile(root / path, site / path)


def _warn_of_size(site: Path) -> None:
    sizes = {path: path.stat().st_size for path in site.rglob("*") if path.is_file()}
    if (total := sum(sizes.values())) > MAX_PAGES_BYTES:
        zipped = sum(sizes[path] for path in site.glob("studies/*/*.zip"))
        log.warning(
            f"The site is {total / 1e9:.1f} GB, over the 1 GB of GitHub Pages; "
            f"{zipped / total:.0%} is the studies' zips, each of which holds its models again. "
            "Show fewer studies with --study, or use another host."
        )


def _require_outside(out: Path, root: Path, docs: Path) -> None:
    if any(out.is_relative_to(folder.resolve()) for folder in (root / EVIDENCE, docs)):
        raise InputError(f"{out} lies among the site's own sources. Choose another place.")


def _require_replaceable(out: Path, root: Path) -> None:
    if not out.exists():
        return
    ours = (out / OUTLINE).exists() or (out / _MOVING).exists()
    foreign = not out.is_dir() or (not ours and any(out.glob("[!.]*")))
    if foreign or root.is_relative_to(out):
        raise InputError(
            f"{out} is not a site that matchproof built, and a build would replace it. "
            "Choose another --out, or empty it."
        )


@contextlib.contextmanager
def _packed(file: Path, studies: Sequence[Study]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as site:
        yield Path(site)
        pack(Path(site), studies, file)


@contextlib.contextmanager
def _aside(out: Path) -> Iterator[Path]:
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=f".{out.name}-") as work:
        draft, previous = Path(work, "draft"), Path(work, "previous")
        draft.mkdir()
        yield draft
        out.mkdir(exist_ok=True)
        previous.mkdir()
        # Entry by entry, so that the folder keeps its .git and whoever's shell or server is in it.
        new = [entry.name for entry in draft.iterdir()]
        old = [entry.name for entry in out.iterdir() if entry.name[0] != "." or entry.name in new]
        moves = [(out / name, previous / name) for name in old]
        moves += [(draft / name, out / name) for name in new]
        (out / _MOVING).touch()
        _move_all_or_none(moves)
        (out / _MOVING).unlink()


def _move_all_or_none(moves: Sequence[tuple[Path, Path]]) -> None:
    try:
        for source, target in moves:
            source.rename(target)
    except BaseException:
        for source, target in reversed(moves):
            if target.exists() and not source.exists():
                target.rename(source)
        raise
