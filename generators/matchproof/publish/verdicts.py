"""What `verify` prints."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from matchproof.pages.tables import Cell, Column, Table, amount, rounded
from matchproof.verify.findings import VERDICTS, Report, overall
from matchproof.verify.fresh import Retrial

PAGES = "the site's pages"
_TITLES = {
    "verified": "Verified",
    "reproduced": "Reproduced: some matches go otherwise here, and the conclusions are the same",
    "consistent": "Consistent, but not fully audited",
    "partial": "Partly checked: nothing is wrong so far, but something is left open",
    "failed": "Not verified",
}
_HOLDS = {
    **{name: name for name in VERDICTS},
    "verified": "yes",
    "partial": "in part",
    "failed": "NO",
}
_UNCLAIMED_NAMED, _OWN_SHOWN = 3, 20
_PAGES_HOLD = {**_HOLDS, "partial": "not checked"}


def verdict_tables(
    reports: Sequence[Report], retrials: Mapping[str, Retrial], stated: Mapping[str, Table]
) -> list[Table]:
    counts = [Column(name, rounded) for name in ("Matches", "Audited", "Decisions", "Near ties")]
    rows: list[Sequence[Cell]] = [
        (
            *(report.study, _HOLDS[report.verdict], report.depth_reached or "none"),
            *(report.matches, report.audited, report.decisions, report.tolerated),
        )
        if report.study != PAGES
        else (
            PAGES,
            _PAGES_HOLD[report.verdict],
            *[None] * 5,
        )
        for report in reports
    ]
    alone = sum(report.study != PAGES for report in reports) == 1
    notes = [note for report in reports for note in _notes(report, len(reports) > 1, alone)]
    columns = [Column("Study"), Column("Holds"), Column("Depth passed"), *counts]
    return [
        Table("verdict", _title(reports), columns, rows, notes),
        *(_own_table(report) for report in reports if report.own),
        *(
            replace(table, title=f"{study} states: {table.title}")
            for study, table in stated.items()
        ),
        *(_fresh_table(study, retrial) for study, retrial in retrials.items()),
    ]


def _title(reports: Sequence[Report]) -> str:
    """The first line. For a study that claims no full audit, it says what was never claimed."""
    verdict = overall(reports)
    if verdict != "consistent":
        return _TITLES[verdict]
    unclaimed = [*dict.fromkeys(item.what for report in reports for item in report.open)]
    if rest := len(unclaimed[_UNCLAIMED_NAMED:]):
        unclaimed[_UNCLAIMED_NAMED:] = [f"{rest:,} more are listed below."]
    return f"{_TITLES[verdict]}. {' '.join(unclaimed)}"


def _notes(report: Report, named: bool, alone: bool) -> list[str]:
    notes = [f"{finding.code}: {finding.message}" for finding in report.findings]
    if unlisted := report.counts.total() - len(report.findings):
        notes.append(f"{unlisted:,} more findings are not listed.")
    if not report.findings:
        notes += [f"Left open: {item.words}" for item in report.open]
    if report.doubted:
        notes.append(_played_again(report))
    notes += report.notes
    if report.signed_by:
        notes.append(f"Signed by the key {report.signed_by}.")
    if report.protocol and alone:
        notes += [f"Protocol:   {report.protocol}", f"SHA256SUMS: {report.sums}"][
            : 1 + bool(report.sums)
        ]
    return [f"{report.study}: {note}" for note in notes] if named else notes


def _played_again(report: Report) -> str:
    again = (
        f"{report.doubted:,} of the matches did not repeat exactly, so the verifier played them "
        "again from their seeds."
    )
    if not report.differing:
        return f"{again} Each came out as published."
    return (
        f"{again} Of those, {report.differing:,} came out differently. That can happen in an "
        "honest study, since machines differ in rounding and speed."
    )


def _own_share(report: Report) -> str:
    """How much of the verifier's column is its own. A panel replaces labels, and no matches."""
    if not report.doubted:
        return (
            f"Only {report.differing:,} of the labels and rankings behind these estimates are the "
            "verifier's own. The rest are as published."
        )
    if report.doubted >= report.matches:
        return "Every match behind these estimates was played here."
    return (
        f"{report.doubted:,} of the {report.matches:,} matches behind these estimates were played "
        f"here. The other {report.matches - report.doubted:,} keep their published results."
    )


def _own_table(report: Report) -> Table:
    label = "Played here" if report.doubted >= report.matches else "Partly played here"
    title = f"{report.study}, {label.lower()}"
    if report.own_headline:
        title += f": {report.own_headline}"
    # Only a visitor's experiment has no SHA256SUMS, and its figures are not the site's.
    stated = "Published" if report.sums else "In the file"
    columns = [Column("Estimate"), Column(label, amount), Column(stated, amount)]
    changed_first = sorted(report.own, key=lambda one: one.own == one.published)
    rows = [(one.name, one.own, one.published) for one in changed_first[:_OWN_SHOWN]]
    more = f"The first {_OWN_SHOWN} of {len(report.own):,} estimates. --format json has them all."
    notes = [_own_share(report), *([more] if report.own[_OWN_SHOWN:] else [])]
    return Table("own", title, columns, rows, notes)


def _fresh_table(study: str, retrial: Retrial) -> Table:
    verdict = (
        f"{len(retrial.broken)} of the scores and differences move by more than chance explains."
        if retrial.broken
        else "Every score and difference holds, allowing for the noise of both runs."
    )
    return Table(
        "fresh",
        f"{study} on {retrial.seeds} fresh seeds",
        [Column("Player"), Column("Published", amount), Column("Fresh", amount), Column("Holds")],
        [
            (gap.what, gap.published, gap.fresh, "yes" if gap.holds else "NO")
            for gap in retrial.scores
        ],
        [verdict, f"Repeat these seeds with --sample-seed {retrial.seed}."],
    )
