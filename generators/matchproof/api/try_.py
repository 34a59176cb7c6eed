"""`matchproof try`: the check of one entry, at home and on a pull request."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from matchproof.api.result import Result
from matchproof.engine.match import FAULT_WORDS
from matchproof.engine.workers.confinement import CannotConfineError
from matchproof.errors import InputError
from matchproof.games.seats import find_seats
from matchproof.kinds import find_kind
from matchproof.pages.markdown import markdown_table, markdown_text
from matchproof.pages.markup import counted
from matchproof.pages.tables import Cell, Column, Table, amount, printable, rounded
from matchproof.store.files import project_root
from matchproof.store.formats import SETTINGS
from matchproof.store.records import Played
from matchproof.studies.entry_trial import EntryTrial
from matchproof.studies.freeze import corpus_of, open_game
from matchproof.studies.keys import check_keys
from matchproof.studies.pull_request import RuleError, changed_place, copy_with_change
from matchproof.studies.refusals import public_message, reason_of
from matchproof.studies.results import seat_results
from matchproof.studies.secret import draw_secret, drawn_seeds
from matchproof.studies.stored import read_settings, stored_in
from matchproof.studies.submissions import Submission, entry_patterns, find_submissions

_SEEDS = 5
_COLUMNS = [
    *(Column("File"), Column("Seat"), Column("Matches", rounded)),
    *(Column("Won", rounded), Column("Mean points", amount), Column("Forfeits", rounded)),
]


class EntryReport(Result):
    def __init__(
        self, place: str, verdict: str, problems: Sequence[str], rows: Sequence[Sequence[Cell]] = ()
    ) -> None:
        notes = [*problems]
        if rows:
            notes.append("Every other seat played at random. These matches count for nothing.")
        table = Table("trial", verdict, _COLUMNS if rows else [], rows, notes)
        played = [
            dict(zip(("file", "seat", "matches", "won", "points", "forfeits"), row, strict=True))
            for row in rows
        ]
        data = {"ok": not problems, "entry": place, "problems": [*problems], "played": played}
        super().__init__(data, [table], not problems)

    def __repr__(self) -> str:
        (table,) = self._tables
        if table.rows:
            return super().__repr__()
        return "".join(f"{printable(line)}\n" for line in (table.title, *table.notes))

    def markdown(self) -> str:
        (table,) = self._tables
        parts = [
            f"### {markdown_text(table.title)}",
            *([markdown_table(table)] if table.rows else []),
        ]
        return "\n\n".join([*parts, *map(markdown_text, table.notes)]) + "\n"


def try_entry(
    entry: str | Path | None = None,
    *,
    commit: str | None = None,
    author: str | None = None,
    unconfined: bool = False,
) -> EntryReport:
    """Check one entry to a class or a leaderboard, and play it against random. Nothing is stored.

    Call it from inside the project. The entry is loaded, confined and timed as its study would.

    Args:
        entry: The entrant's folder or file.
        commit: In place of `entry`, a git commit or branch. Merging it must change one entrant's
            folder and nothing else. That entry is then tried, under the rules that HEAD has.
        author: With `commit`, the GitHub login that the folder must be named after.
        unconfined: Run the entry with your own rights, as on a system that cannot confine it.

    Returns:
        A result that lists the `problems`, and is true if there are none. A forfeit is one.

    Raises:
        InputError: No study of the project takes an entry from that place.

    Example:
        ```python
        import contextlib

        matchproof.init_project("board", game="connect_four", leaderboard=True)
        with contextlib.chdir("board"):
            assert matchproof.try_entry("submissions/example")
        ```
    """
    if (entry is None) == (commit is None) or (author and not commit):
        raise InputError(
            "Name an entry's folder, as in `matchproof try submissions/NAME`. For a pull request, "
            "give --commit instead, and --author with it."
        )
    root = project_root(Path())
    studies = dict(_studies_with_entrants(root))
    patterns = [pattern for own in studies.values() for pattern in entry_patterns(root, own)]
    if not patterns:
        raise InputError(
            f"No study under {root / 'evidence'} takes entries. Run this inside the project of the "
            "class or the leaderboard."
        )
    if commit is None:
        return _try_place(
            root, studies, _place_of(root, Path(entry or ""), studies, patterns), unconfined
        )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as spare:
        try:
            place = changed_place(root, commit, patterns, author)
            copy = copy_with_change(root, commit, place, Path(spare).resolve())
        except RuleError as error:
            return EntryReport("", "This change cannot be accepted", [str(error)])
        if not (copy / place).exists():
            return EntryReport(place, f"{place} is withdrawn", [])
        for folder in studies:
            if (stored := stored_in(folder)) and "closed" in stored.protocol:
                closed = f"{stored.protocol['title']} is closed, and takes no more entries."
                return EntryReport(place, "This change cannot be accepted", [closed])
        return _try_place(copy, studies, place, unconfined)


def _studies_with_entrants(root: Path) -> Iterator[tuple[Path, Mapping[str, Any]]]:
    for file in sorted(root.glob(f"evidence/[!.]*/{SETTINGS}")):
        label = file.relative_to(root).as_posix()
        settings = read_settings(file.parent, label)
        check_keys(find_kind, settings, label)
        if entry_patterns(root, settings):
            yield file.parent, settings


def _place_of(
    root: Path, entry: Path, studies: Mapping[Path, Mapping[str, Any]], patterns: Sequence[str]
) -> str:
    given = entry.expanduser().absolute()
    wanted = given.parent.resolve() / given.name
    for submission in (one for own in studies.values() for one in find_submissions(root, own)):
        if wanted in (root / submission.place, root / submission.file):
            return submission.place
    raise InputError(
        f"There is no entry at {entry}. Entries lie at {' or '.join(dict.fromkeys(patterns))}."
    )


def _try_place(
    root: Path, studies: Mapping[Path, Mapping[str, Any]], place: str, unconfined: bool
) -> EntryReport:
    problems, rows = list[str](), list[Sequence[Cell]]()
    for settings in studies.values():
        if not (own := [one for one in find_submissions(root, settings) if one.place == place]):
            continue
        game = open_game(settings, root)
        trial = EntryTrial(root, settings, game, corpus_of(settings, game, root), draw_secret())
        for submission in own:
            if unconfined and submission.file.endswith(".py"):
                submission = submission._replace(request={**submission.request, "confined": False})
            try:
                entry = trial.enter(submission, _first_seat(trial, submission))
            except CannotConfineError:
                raise InputError(
                    "This machine cannot confine an entry. If you wrote it yourself, add "
                    "--unconfined. It then runs with your rights."
                ) from None
            except Exception as error:
                problems.append(reason_of(root, error))
                continue
            played = trial.play(entry, drawn_seeds(trial.secret, _SEEDS))
            rows += _rows(submission, game.entry["seats"], played)
            problems += _troubles(root, submission.name, played)
    if not (rows or problems):
        problems.append(f"{place} is no entry that a study takes.")
    verdict = "is ready to hand in" if not problems else "needs mending" if rows else "cannot play"
    return EntryReport(place, f"{place} {verdict}", problems, rows)


def _first_seat(trial: EntryTrial, submission: Submission) -> int:
    """That of the side whose pattern matches the entry, where the study has sides."""
    for name, side in trial.settings.get("sides", {}).items():
        if any(one.file == submission.file for one in find_submissions(trial.root, side)):
            return find_seats(trial.game.entry, side["seats"][0], f"The side {name}")[0]
    return 0


def _rows(
    submission: Submission, seats: Sequence[str], played: Sequence[Played]
) -> Iterator[Sequence[Cell]]:
    for seat, label in enumerate(seats):
        if own := [one.record for one in played if one.record["seats"][seat] == submission.name]:
            forfeits = sum(bool("forfeits" in one and one["forfeits"][seat]) for one in own)
            won = sum(seat_results(one)[seat] == 1 for one in own) if len(seats) == 2 else None
            points = sum(one["points"][seat] for one in own) / len(own)
            yield submission.file, label, len(own), won, points, forfeits


def _troubles(root: Path, name: str, played: Sequence[Played]) -> Iterator[str]:
    counts = Counter[tuple[str, str]]()
    for record, _, trouble, _ in played:
        faults = dict(zip(record["seats"], record.get("forfeits", ()), strict=False))
        if (fault := faults.get(name)) or record["ending"] == "failed":
            counts[FAULT_WORDS[fault] if fault else "failed", public_message(root, trouble)] += 1
    for (words, message), count in counts.most_common(5):
        yield f"It {words} in {counted(count, 'match', 'matches')}" + (
            f": {message}" if message else "."
        )
