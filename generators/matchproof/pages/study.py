"""A study as its pages see it. A build and a check of a built site both read it this way."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, TypeAlias, TypeVar, cast

from matchproof.engine.match import FAULT_WORDS
from matchproof.errors import InputError
from matchproof.pages.abilities import Abilities
from matchproof.players.entries import PlayerEntry
from matchproof.players.kind import cost_of
from matchproof.store import formats
from matchproof.store.formats import Catalog, Design, ForfeitMessage, ProtocolOf, Record, Thinking
from matchproof.store.parsing import MAX_FILE_BYTES, FormatError, parse_json
from matchproof.store.schema import schema_problem
from matchproof.store.signature import MAX_SIGNATURE_BYTES, parse_signature
from matchproof.store.sources import Source
from matchproof.store.sums import MAX_SUMS_BYTES, parse_sums, sha256, study_prefix
from matchproof.studies.labels import Labels, label_study
from matchproof.studies.results import counted_points

EVIDENCE = "evidence"
_BULK = ("actions/", "traces/")
Analysis_co = TypeVar("Analysis_co", covariant=True)


@dataclass(frozen=True)
class StudyOf(Generic[Design, Analysis_co]):
    name: str
    """Of its folder under evidence/."""
    hashes: Mapping[str, str]
    """Of every file that SHA256SUMS lists, by where it now lies from the project's root."""
    files: Mapping[str, bytes]
    """Its own, by path from its folder, less action logs and traces."""
    sizes: Mapping[str, int]
    """Of what belongs in its archive, by path from the project's root."""
    others: dict[str, "Study"] = field(default_factory=dict, repr=False, compare=False)
    """The site's studies, by the hash of the protocol."""
    thinking: Mapping[str, Thinking] = field(default_factory=dict)
    """By player. It is not hashed, so it is the author's word."""
    errors: Sequence[ForfeitMessage] = ()
    """What entrants' errors said. This too is the author's word."""
    stages: dict[str, "Study | None"] = field(default_factory=dict, repr=False, compare=False)
    """Those that played its matches for it, by role. None for one that the site does not show."""
    abilities: Abilities = field(default_factory=Abilities)

    @property
    def folder(self) -> str:
        return f"{EVIDENCE}/{self.name}"

    @property
    def digest(self) -> str:
        return self.hashes[f"{self.folder}/{formats.PROTOCOL}"]

    @cached_property
    def protocol(self) -> ProtocolOf[Design]:
        return cast(ProtocolOf[Design], parse_json(self.files[formats.PROTOCOL]))

    @cached_property
    def analysis(self) -> Analysis_co:
        return cast(Analysis_co, self.summary)

    @cached_property
    def summary(self) -> Mapping[str, Any]:
        """The analysis, for code that serves every kind of study."""
        return cast(Mapping[str, Any], parse_json(self.files[formats.ANALYSIS]))

    @cached_property
    def records(self) -> list[Record]:
        """The record of each match. Empty for a kind that plays no matches."""
        return [parse_json(line) for line in self.files.get(formats.MATCHES, b"").splitlines()]

    @cached_property
    def lines(self) -> dict[str, list[int]]:
        """Each player's matches that count, as lines of the records."""
        left_out = set(self.summary.get("left_out", ()))
        found: dict[str, list[int]] = {name: [] for name in self.players}
        for line, record in enumerate(self.records):
            for name in dict.fromkeys(record["seats"]) if record["seed"] not in left_out else ():
                found[name].append(line)
        return found

    @cached_property
    def counted_points(self) -> dict[int, list[float]]:
        """By line, each seat's points as the analysis counts them, forfeits settled."""
        lines = sorted({line for own in self.lines.values() for line in own})
        points = counted_points([self.records[line] for line in lines])
        return dict(zip(lines, points.tolist(), strict=True))

    def seats_of(self, name: str) -> list[int]:
        """The seats that a player took, which a side or a league may limit. All, if it took
        none."""
        seated = {tuple(self.records[line]["seats"]) for line in self.lines[name]}
        every = range(len(self.protocol["game"]["seats"]))
        return [seat for seat in every if not seated or any(one[seat] == name for one in seated)]

    def can_be_faced(self, name: str) -> bool:
        """Whether a reader can take the first of two seats, with this player in the second."""
        seats = len(self.protocol["game"]["seats"])
        return self.plays_live(name) and seats == 2 and 1 in self.seats_of(name)

    def is_fit_rival(self, name: str) -> bool:
        """Whether a reader can face this player, and is not kept waiting for its moves."""
        if name not in self.players or not self.can_be_faced(name):
            return False
        return not cost_of(self.players[name], self.protocol["game"]).slow_in_a_browser

    @cached_property
    def best_rival(self) -> str | None:
        """The highest in the ranking that is a fit rival."""
        ranking = self.summary.get("ranking", ())
        ranked = [row["name"] for row in ranking] or self.summary.get("order", ())
        return next(filter(self.is_fit_rival, ranked), None)

    @cached_property
    def forfeits(self) -> dict[str, str]:
        """How often each player that forfeited did so, and why, in words."""
        counts: dict[str, Counter[str]] = {}
        for record in self.records:
            for name, fault in zip(record["seats"], record.get("forfeits", ()), strict=False):
                if fault:
                    counts.setdefault(name, Counter())[FAULT_WORDS[fault]] += 1
        return {
            name: ", ".join(f"{why} in {count:,}" for why, count in counts[name].most_common())
            for name in self.players
            if name in counts
        }

    @cached_property
    def move_seconds(self) -> float | None:
        """The limit on every Python player."""
        codes = (entry["code"] for entry in self.players.values() if "code" in entry)
        return next((code.get("move_seconds") for code in codes), None)

    @cached_property
    def catalog(self) -> Catalog | None:
        data = self.files.get(formats.CATALOG)
        return parse_json(data) if data else None

    @cached_property
    def players(self) -> dict[str, PlayerEntry]:
        return {entry["name"]: entry for entry in self.protocol["players"]}

    @property
    def labels(self) -> Labels:
        """The study's labels, which are no better than those of its stages."""
        labels = label_study(self.protocol, self.summary)
        for stage in filter(None, self.stages.values()):
            theirs = stage.labels
            if theirs.evidence != "reproducible":
                labels = replace(labels, evidence=theirs.evidence)
            if theirs.reads != "public":
                labels = replace(labels, reads=theirs.reads, declared=(*labels.declared, "reads"))
        return labels

    @property
    def played_elsewhere(self) -> bool:
        return formats.played_elsewhere(self.protocol)

    @property
    def has_game(self) -> bool:
        """Whether the study has a game. A suite has none, since each of its tasks has its own."""
        return self.protocol["game"] != formats.NO_GAME

    @property
    def watchable(self) -> bool:
        """Whether it has matches with actions to show."""
        return bool(self.catalog and self.catalog["matches"])

    def plays_live(self, *names: str | None) -> bool:
        """Whether a browser can play its game, and with these players."""
        return self.watchable and self.abilities.runs and {*names}.isdisjoint(self.abilities.barred)

    def experiments_with(self, *names: str | None) -> bool:
        """Whether a reader can run an experiment, and with these players."""
        design: Any = self.protocol["design"]
        if "teams" in design:
            # It compares two teams, each in the hands of the study's own pilots.
            return self.plays_live(*self.players) and len(design["teams"]) > 1
        contenders = len(self.players.keys() - self.abilities.barred)
        if "sides" in design:
            contenders = min(contenders, max(len(side["entrants"]) for side in design["sides"]))
        return self.plays_live(*names) and contenders >= min(2, len(self.protocol["game"]["seats"]))

    @cached_property
    def shown(self) -> set[int]:
        """The matches that a page shows without running the game, as lines of the records."""
        lines = {*self.abilities.drawn_lines(len(self.records))} if self.abilities.drawn else set()
        # Only a rules file decides by points, and only its traces are drawn from format 3.
        if self.catalog and (
            self.protocol["format"] < 3 or self.protocol["game"]["outcome"] == "points"
        ):
            lines |= {entry["match"] for entry in self.catalog["matches"]}
        return lines

    @property
    def shows_first_match(self) -> bool:
        """Whether the catalog's first match shows without running the game."""
        entries = self.catalog["matches"] if self.catalog else []
        return bool(entries) and entries[0]["match"] in self.shown

    @property
    def fingerprint(self) -> str | None:
        text = self.files.get(formats.SIGNATURE)
        return parse_signature(text).fingerprint if text else None


Study: TypeAlias = StudyOf[Any, Any]
"""For code that serves every kind of study, and leaves the design alone."""


async def read_study(source: Source, name: str) -> Study:
    """Read a study for its pages.

    Pass only evidence that has verified to `records`: this checks hashes again, and no more.
    """
    folder = f"{EVIDENCE}/{name}"
    sums = await source.read(f"{folder}/{formats.SUMS}", MAX_SUMS_BYTES) or b""
    listed = parse_sums(sums)
    prefix = study_prefix(listed)
    hashes = {
        f"{folder}/{path.removeprefix(prefix)}" if path.startswith(prefix) else path: digest
        for path, digest in listed.items()
    }
    files, sizes = {formats.SUMS: sums}, {f"{folder}/{formats.SUMS}": len(sums)}
    for path, digest in hashes.items():
        data = await source.read(path, MAX_FILE_BYTES)
        if data is None or sha256(data) != digest:
            raise InputError(f"{path} changed while it was being read. Try again.")
        sizes[path], own = len(data), path.removeprefix(f"{folder}/")
        if own != path and not own.startswith(_BULK):
            files[own] = data
    if signature := await _signature(source, f"{folder}/{formats.SIGNATURE}"):
        files[formats.SIGNATURE] = signature
        sizes[f"{folder}/{formats.SIGNATURE}"] = len(signature)
    run = await _run(source, f"{folder}/{formats.RUN}")
    thinking, errors = run.get("thinking", {}), run.get("errors", ())
    return StudyOf(name, hashes, files, sizes, thinking=thinking, errors=errors)


async def _run(source: Source, path: str) -> Mapping[str, Any]:
    try:
        run = parse_json(await source.read(path, MAX_FILE_BYTES) or b"")
    except FormatError:
        return {}
    return {} if schema_problem("run", run) else run


async def _signature(source: Source, path: str) -> bytes | None:
    try:
        return parse_signature(await source.read(path, MAX_SIGNATURE_BYTES) or b"").text
    except FormatError:
        # Verification has refused a bad one, so this is nothing, or a host's page for nothing.
        return None
