"""Compares the verifier's own results with the published ones, and says where they disagree."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from matchproof.stats.interval import NOISE, Interval
from matchproof.store.formats import Protocol
from matchproof.studies.claims import Lead, ahead
from matchproof.studies.kind import Kind
from matchproof.verify.findings import Beside, Report
from matchproof.verify.measure_names import Place, measure_in_words

BORDERLINE = "That is borderline, and matches in doubt decide it."
ASK_FOR_MORE = "Verify it on the kind of machine that played it, or ask its author for more seeds."
_MOST_NOTED = 10
# Tables show these beside the mean, with no interval.
_PLAIN_AVERAGES = ("median", "interquartile_mean")


def conclusions(kind: Kind, protocol: Protocol, analysis: Any) -> set[str]:
    """All that an analysis clearly shows, in words that follow "the results show that"."""
    return {*kind.analysis.claims(analysis), *_clear_leads(kind.analysis.leads(protocol, analysis))}


def compare_results(
    report: Report, kind: Kind, protocol: Protocol, published: Any, own: Any
) -> None:
    """Hold two analyses of one study to the same conclusions, both ways, and to the same order."""
    theirs, ours = (conclusions(kind, protocol, one) for one in (published, own))
    _compare(report, theirs, ours, _all_changes(kind, protocol, published, own))


def compare_leads(report: Report, published: Sequence[Lead], own: Sequence[Lead]) -> None:
    """The same, for a result that is no more than these leads."""
    changes = [*_turned_leads(published, own)]
    _compare(report, {*_clear_leads(published)}, {*_clear_leads(own)}, changes)


def _compare(report: Report, theirs: set[str], ours: set[str], changes: Sequence[str]) -> None:
    """Report where the published conclusions and the verifier's own differ.

    After drift the two are separate samples, so a change of order is only noted.
    """
    for only, whose in ((theirs - ours, "published"), (ours - theirs, "verifier's own")):
        if only:
            leave_borderline(report, f"Only the {whose} results show that {_first_of(only)}.")
    if report.drifted:
        _note_each(report, "The order changes: {}. Chance can explain that.", changes)
    elif changes:
        leave_borderline(report, f"The order changes: {changes[0]}.")
        _note_each(report, "The order also changes: {}.", changes[1:])


def _note_each(report: Report, sentence: str, items: Sequence[str]) -> None:
    for item in items[:_MOST_NOTED]:
        report.note(sentence.format(item))
    if rest := items[_MOST_NOTED:]:
        report.note(sentence.format(f"{rest[0]} (and {len(rest) - 1:,} more)"))


def leave_borderline(report: Report, what: str) -> None:
    """Leave open a conclusion that the verifier's own matches turn."""
    report.leave_open(what, BORDERLINE, ASK_FOR_MORE, "chance" if report.drifted else "unchecked")


def show_beside(
    report: Report, published: Mapping[str, Interval], own: Mapping[str, Interval]
) -> None:
    """Put the verifier's estimates in the report, each with the published one."""
    report.own += [
        Beside(name, published[name]["value"], estimate["value"])
        for name, estimate in own.items()
        if name in published
    ]


def compare_analyses(
    report: Report, kind: Kind, protocol: Protocol, published: Any, todays: Any
) -> None:
    """Hold an older analysis to today's, so that a publisher gains nothing by naming one."""
    stated, found = (conclusions(kind, protocol, one) for one in (published, todays))
    _compare_versions(report, protocol, stated, found)
    changes = _all_changes(kind, protocol, published, todays)
    _note_each(report, "Today's analysis changes the order: {}.", changes)


def compare_older_leads(
    report: Report, protocol: Protocol, published: Sequence[Lead], todays: Sequence[Lead]
) -> None:
    """The same, for a result that is no more than these leads."""
    _compare_versions(report, protocol, {*_clear_leads(published)}, {*_clear_leads(todays)})


def _compare_versions(
    report: Report, protocol: Protocol, stated: set[str], found: set[str]
) -> None:
    if denied := stated - found:
        report.leave_open(
            f"Today's analysis does not show that {_first_of(denied)}.",
            f"The study uses analysis {protocol['analysis_version']}, whose intervals are "
            "narrower than its matches support.",
            "Ask its author to bring it up to date, with `matchproof run --extend`.",
        )
    if gained := found - stated:
        report.note(f"Today's analysis also shows that {_first_of(gained)}.")


def changed_orders(published: Any, own: Any) -> Iterator[str]:
    """Say which neighbours in a published ranking the verifier's analysis orders otherwise.

    The main tables come first, and the top of each.
    """
    ours = dict(_columns(own))
    for place, stated in sorted(_columns(published), key=lambda column: len(column[0])):
        found = ours.get(place, {})
        names = sorted(stated.keys() & found.keys(), key=lambda name: (-stated[name], name))
        for upper, lower in pairwise(names):
            gaps = (one[upper] - one[lower] for one in (stated, found))
            if change := _change(upper, lower, *gaps):
                yield f"by {measure_in_words(place, published)}, {change}"


def _all_changes(kind: Kind, protocol: Protocol, published: Any, own: Any) -> list[str]:
    theirs, ours = (kind.analysis.leads(protocol, one) for one in (published, own))
    return [*changed_orders(published, own), *_turned_leads(theirs, ours)]


def _clear_leads(leads: Iterable[Lead]) -> Iterator[str]:
    for first, second, estimate, even, where in leads:
        yield from (_at(where, claim) for claim in ahead(first, second, estimate, even))


def _turned_leads(published: Iterable[Lead], own: Iterable[Lead]) -> Iterator[str]:
    gaps: dict[tuple[str, str, str], float] = {}
    for first, second, estimate, even, where in own:
        # Which of the two is named first can depend on the results.
        gaps[where, second, first] = even - estimate["value"]
        gaps[where, first, second] = estimate["value"] - even
    for first, second, estimate, even, where in published:
        stated = estimate["value"] - even
        if change := _change(first, second, stated, gaps.get((where, first, second), stated)):
            yield _at(where or "one against the other", change)


def _at(where: str, words: str) -> str:
    return f"{where}, {words}" if where else words


def _change(first: str, second: str, stated: float, found: float) -> str | None:
    before, after = _relation(stated), _relation(found)
    if before == after:
        return None
    return f"{first} is {after} {second} here, and {before} it as published"


def _columns(part: Any, place: Place = ()) -> Iterator[tuple[Place, dict[str, float]]]:
    """Everything that an analysis can rank by: each estimate that a list's named rows have."""
    if isinstance(part, dict):
        for key, value in part.items():
            yield from _columns(value, (*place, key))
    elif isinstance(part, list):
        columns: dict[Place, dict[str, float]] = {}
        for at, row in enumerate(part):
            if isinstance(row, dict) and "name" in row:
                for within, value in _estimates(row, place):
                    columns.setdefault(within, {})[row["name"]] = value
            elif isinstance(row, dict) and {"row", "column"} <= row.keys():
                for within, value in _estimates(row, (*place, row["column"])):
                    columns.setdefault(within, {})[row["row"]] = value
            else:
                yield from _columns(row, (*place, at))
        yield from columns.items()


def _estimates(part: Any, place: Place) -> Iterator[tuple[Place, float]]:
    """However deep in a row they lie, such as a score on one task or against one opponent."""
    if isinstance(part, dict) and part.keys() == Interval.__required_keys__:
        yield place, part["value"]
    elif isinstance(part, int | float) and place[-1] in _PLAIN_AVERAGES:
        yield place, part
    elif isinstance(part, dict):
        for key, value in part.items():
            yield from _estimates(value, (*place, key))
    elif isinstance(part, list):
        for at, item in enumerate(part):
            label = item.get("name", item.get("step", at)) if isinstance(item, dict) else at
            yield from _estimates(item, (*place, label))


def _relation(gap: float) -> str:
    if abs(gap) <= NOISE:
        return "level with"
    return "above" if gap > 0 else "below"


def _first_of(claims: set[str]) -> str:
    """A lead of one player over another says more than a range of ranks, so it comes first."""
    first = min(claims, key=lambda claim: (" among the best " in claim, claim))
    return f"{first} (and {len(claims) - 1:,} more)" if len(claims) > 1 else first
