"""What each checkpoint is called, and which method, run and step it belongs to."""

import logging
import re
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from matchproof.errors import InputError, suggest
from matchproof.export.run_folders import BEST, SERIES, read_run_folders
from matchproof.export.sb3_zoo import ZooCheckpoint
from matchproof.players.entries import Declared, ModelEntry

_log = logging.getLogger(__name__)
_FIELDS = {"method": "[^/]+", "run": "[^/]+?", "step": "[0-9]{1,15}"}
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_LAST_NUMBER = re.compile(
    r"[-_=. ]*(?<!seed)(?<!run)(?<!seed[-_=])(?<!run[-_=])(?<![0-9])([0-9]{1,15})[^0-9]*$", re.I
)
_SAFE_NAME = re.compile(r"\w[\w.+=@ -]{0,119}(?<![. ])")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Naming:
    checkpoint: Path
    name: str
    fields: Mapping[str, str]
    """What a template may use."""
    place: Declared | None = None
    """The run that its folder puts it in, unless another checkpoint holds that step."""
    said: Mapping[str, str] = field(default_factory=dict)
    """The method and run, as far as the user's pattern or options give them."""

    @property
    def declared(self) -> Declared:
        declared: Declared = {}
        if "method" in self.fields:
            declared = {"method": self.fields["method"], "run": self.fields["run"]}
        if "step" in self.fields:
            declared["step"] = int(self.fields["step"])
        return declared | (self.place or {})


def name_checkpoints(
    paths: Sequence[Path],
    pattern: str | None,
    template: str | None,
    given: Mapping[str, str],
    zoo: Mapping[Path, ZooCheckpoint] | None = None,
    listed: Container[str] = (),
    in_memory: Container[Path] = (),
) -> list[Naming]:
    """`given` holds the method or run, where the user states it for all. A checkpoint of the Zoo
    that is `listed` under its file's name keeps that name. The paths `in_memory` are only names."""
    in_folders = [path for path in paths if path not in in_memory and path not in (zoo or {})]
    runs = {} if pattern or len(given) == 2 else read_run_folders(in_folders)
    namings, zoo = [], _told_apart(zoo or {}, given) if not pattern else zoo or {}
    for path, distinct in zip(paths, _distinct_names(paths), strict=True):
        fields = _capture(path, pattern) if pattern else {}
        known = {**fields, **given}
        described = "-".join(known[key] for key in _FIELDS if key in known)
        name = described if fields and "method" in known else distinct
        series = SERIES.search(distinct)
        if series and "step" not in fields and (fields or not pattern):
            fields["step"] = series[1]
        fields |= given
        if found := zoo.get(path):
            fields = {"method": found.method, "run": found.run, **fields}
            if not pattern and _tidy(distinct) not in listed:
                name = found.name
        if fields:
            fields.setdefault("method", SERIES.sub("", path.stem if "run" in fields else distinct))
            fields.setdefault("run", "1")
        fields |= {"stem": path.stem, "folder": str(path.parent)}
        name = fill("--name", template, fields) if template is not None else _tidy(name)
        place: Declared | None = None
        # Several files of a run need steps to order them. A Stable-Baselines3 file holds its own.
        if (run := runs.get(path)) and (series or run.alone or _records_its_step(path)):
            place = {"method": given.get("method", run.method), "run": given.get("run", run.run)}
        said = {key: value for key, value in known.items() if key != "step"}
        namings.append(Naming(path, name, fields, place, said))
    if pattern and template is None and _takes_whole_runs(pattern, given):
        namings = _named_within_runs(namings, has_run="{run}" in pattern or "run" in given)
    _check(namings)
    return namings


def name_arrival(
    path: Path,
    folders: Sequence[str],
    pattern: str | None,
    template: str | None,
    given: Mapping[str, str],
    zoo: ZooCheckpoint | None,
    trained_steps: int | None = None,
    present: Iterable[ModelEntry] = (),
) -> Naming:
    """For a checkpoint that is taken alone, and must be named as it would be among any others.

    `folders` are those of its path that a wildcard matched, which tell runs apart. A run that
    has models `present` goes on under the method and run that they have.
    """
    (usual,) = name_checkpoints([path], pattern, "model", given, {path: zoo} if zoo else {})
    fields, number = dict(usual.fields), _LAST_NUMBER.search(path.stem)
    if "step" not in fields and (trained_steps is not None or number):
        fields["step"] = str(int(number[1]) if number and trained_steps is None else trained_steps)
    name = "-".join(fields[key] for key in _FIELDS if key in fields)
    if not pattern and not zoo:
        method = _tidy(path.stem[: number.start()] if number else path.stem) or "model"
        fields |= {"method": method, "run": "-".join(folders) or "1", **given}
        step = fields["step"] if "step" in fields and not number else None
        name = "-".join(filter(None, [*given.values(), *folders, path.stem, step]))
    named = fill("--name", template, fields) if template is not None else _tidy(name or path.stem)
    place: Declared | None = None
    if not pattern and not zoo and (run := read_run_folders([path]).get(path)):
        method = "-".join([*(one for one in folders if one in run.above), run.method])
        begun = {(one.get("method"), one.get("run")) for one in present}
        if (fields["method"], fields["run"]) not in begun:
            place = {"method": given.get("method", method), "run": given.get("run", run.run)}
    _check([naming := Naming(path, named, fields, place)])
    return naming


def _records_its_step(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def _takes_whole_runs(pattern: str, given: Mapping[str, str]) -> bool:
    """Whether it leaves the file's name open, as '{method}_seed{run}/*' does."""
    file = re.split(r"[/\\]", pattern)[-1]
    has_method = "{method}" in pattern or ("method" in given and "{run}" in pattern)
    return has_method and "{step}" not in pattern and "*" in file


def _named_within_runs(namings: Sequence[Naming], has_run: bool) -> list[Naming]:
    """Files that a pattern names alike are told apart by their steps, or else by their stems."""
    counts = Counter(one.name for one in namings)
    numbered = {one.name for one in namings if "step" in one.fields}
    named = []
    for one in namings:
        name, method, path = one.name, one.fields["method"], one.checkpoint
        has_step = "step" in one.fields or _records_its_step(path)
        if has_step and (has_run or name in numbered):
            if counts[name] > 1:
                name = _tidy(f"{name}-{one.fields.get('step', path.stem)}")
                method += "-best" if path.stem == BEST else ""
            one = replace(one, name=name, place={"method": method, "run": one.fields["run"]})
        named.append(one)
    return named


def _told_apart(
    zoo: Mapping[Path, ZooCheckpoint], given: Mapping[str, str]
) -> Mapping[Path, ZooCheckpoint]:
    """Two folders of logs number their runs alike, and may hold one method or two."""
    by_name: dict[str, ZooCheckpoint] = {}
    for one in zoo.values():
        one = replace(one, method=given.get("method", one.method), run=given.get("run", one.run))
        if (other := by_name.setdefault(one.name, one)) is not one:
            _log.warning(
                f"{other.path} and {one.path} are both run {one.run} of {one.method}, so no method "
                "or run is read from the Zoo's files. Say what the paths mean with --pattern."
            )
            return {}
    return {one.path: one for one in by_name.values()}


def fill(option: str, template: str, fields: Mapping[str, str]) -> str:
    for key in _PLACEHOLDER.findall(template):
        if key not in fields:
            raise InputError(
                f"{option} uses {{{key}}}, which is not known here. {suggest(key, fields)} "
                "--pattern captures method, run and step."
            )
    return _PLACEHOLDER.sub(lambda found: fields[found[1]], template)


def match_pattern(path: Path, pattern: str, more: Mapping[str, str]) -> dict[str, str] | None:
    """The pattern is matched against the end of the path. `more` has further fields."""
    expression, seen, fields = "", set(), {**_FIELDS, **more}
    pieces = _PLACEHOLDER.split(re.sub(r"^(\.\.?/)+", "", pattern.replace("\\", "/")))
    for at, piece in enumerate(pieces):
        if at % 2 == 0:
            expression += "[^/]*?".join(map(re.escape, re.split(r"\*+", piece)))
        elif piece not in fields:
            raise InputError(f"--pattern cannot capture {{{piece}}}. {suggest(piece, fields)}")
        else:
            expression += f"(?P={piece})" if piece in seen else f"(?P<{piece}>{fields[piece]})"
            seen.add(piece)
    ending = f"(?:{re.escape(path.suffix)})?$"
    found = re.search(f"(?:^|/){expression}{ending}", path.absolute().as_posix())
    return found.groupdict() if found else None


def _capture(path: Path, pattern: str) -> dict[str, str]:
    found = match_pattern(path, pattern, {})
    if found is None:
        folders = pattern.replace("\\", "/").rpartition("/")[0]
        if "{run}" in folders and match_pattern(path, f"{folders}/*", {}):
            raise InputError(
                f"{path} does not fit the pattern {pattern}. To take every checkpoint of a run, "
                f"give '{folders}/*'. Each step is then read from a name that ends as in "
                "_50000_steps, or from the Stable-Baselines3 file itself."
            )
        raise InputError(
            f"{path} does not fit the pattern {pattern}. A pattern describes the end of each "
            "path, as in '{method}/seed{run}/rl_model_{step}_steps.zip'; * skips a part."
        )
    return found


def _distinct_names(paths: Sequence[Path]) -> list[str]:
    """Each file's stem, after as many of the folders that differ as it takes to tell them apart."""
    folders = [path.absolute().parent.parts[::-1] for path in paths]
    names = [path.stem for path in paths]
    for depth in range(max(map(len, folders))):
        if len({name.casefold() for name in names}) == len(names):
            break
        level = [parts[depth] if depth < len(parts) else "" for parts in folders]
        if len(set(level)) > 1:
            names = [f"{folder}-{name}" for folder, name in zip(level, names, strict=True)]
    return names


def _tidy(name: str) -> str:
    return re.sub(r"[^\w.+=@-]+", "-", name).strip("-.+=@")


def _check(namings: Sequence[Naming]) -> None:
    counts = Counter(naming.name.casefold() for naming in namings)
    for naming in namings:
        if not _SAFE_NAME.fullmatch(naming.name) or _WINDOWS_DEVICE.match(naming.name):
            raise InputError(
                f'"{naming.name}" cannot name a model\'s file on every system. Give --name with '
                "up to 120 letters, digits, dots and dashes."
            )
        if counts[naming.name.casefold()] > 1:
            same = [
                str(n.checkpoint) for n in namings if n.name.casefold() == naming.name.casefold()
            ]
            raise InputError(
                f'{same[0]} and {same[1]} would both be called "{naming.name}". Capture what tells '
                "them apart with --pattern, and use it in --name: '{method}-{run}-{step}'."
            )
