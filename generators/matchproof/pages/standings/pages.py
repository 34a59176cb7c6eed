"""The pages of two-seat results, for any kind whose analysis is a `Standings`."""

import math
from dataclasses import replace
from functools import partial
from statistics import fmean

from matchproof.pages import links
from matchproof.pages.benches import side_of
from matchproof.pages.copies import first_place_falls
from matchproof.pages.kind import Headline
from matchproof.pages.markup import Link, Text, counted, listed, player_link
from matchproof.pages.measures import HEADINGS, disagreement, rank_range, shown_as
from matchproof.pages.planning import settling
from matchproof.pages.standings.duel import Duel, duel_of
from matchproof.pages.standings.matchup_view import (
    Ranked,
    heat_map,
    in_words,
    matchups_of,
    score_in_words,
    seed_blocks,
    spread,
    tally_words,
)
from matchproof.pages.standings.tables import (
    FIELD,
    PROFILE,
    RATED_COUNTS,
    REPEATED,
    contrary,
    copies_notes,
    cycle_table,
    duel_notes,
    matchup_table,
    profile_measure,
    profile_notes,
    profile_values,
    ranking_table,
    rating_table,
    schedule_limits,
)
from matchproof.pages.table_view import Plot, TableView, player_view
from matchproof.pages.tables import Column, OfDrawing, Table, interval_columns, percent, signed
from matchproof.stats.interval import NOISE, are_level
from matchproof.studies.matchups import Matchup, score_of
from matchproof.studies.results import measure_of, other_measure, seat_results
from matchproof.studies.standings import Standing, Standings, missing_pairings

_PALE_BAR = OfDrawing(
    "It is the pale bar: if that reaches the dashed line, the evidence cannot separate the two."
)
TABS = {"matchups": "Matchups", "second_opinions": "Second opinions"}
_MOST_NAMED = 30


def _fresh_seeds(study: Ranked, first: str, second: str) -> list[Link]:
    if not study.experiments_with(first, second):
        return []
    return [Link("Test it on fresh seeds", links.experiment(first, second))]


def headline(study: Ranked) -> Headline:
    """The clearest upset; else how many players the evidence cannot separate."""
    analysis, rank_by = study.analysis, measure_of(study.analysis)
    if missing := missing_pairings(analysis):
        met, count = len(analysis["matchups"]), len(analysis["ranking"])
        return Headline(
            f"These results cannot rank all {count} players: "
            f"{met:,} of {met + missing:,} pairings met.",
            "Elo and the direct matchups are what such a schedule supports.",
        )
    if analysis["upsets"]:
        return _upset(study, analysis)
    ranking = analysis["ranking"]
    leader, count = ranking[0], len(ranking)
    rival = next(iter(matchups_of(study, leader["name"])))
    actions = _fresh_seeds(study, leader["name"], rival)
    about_leader = partial(Headline, actions=actions, subject=leader["name"])
    score = Link(in_words(leader["score"], rank_by), links.matches(leader["name"]))
    duel = duel_of(analysis)
    if duel and leader["score"]["low"] is not None:
        return about_leader(*_duel_finding(study, duel, score))
    if count == 1:
        own = score_in_words(leader["score"]["value"], rank_by)
        sentence = f"{leader['name']} scores {own} against the rest."
        return about_leader(sentence, ["It is the only ranked player, at ", score, "."])
    if leader["score"]["low"] is None and analysis["critical_value"] is None:
        repeats = all(matchup["repeats"] for matchup in analysis["matchups"])
        why = REPEATED if repeats else "One block of games gives no interval. More seeds would."
        if not repeats and study.summary["blocks"] > 1:
            why = "Their points did not vary from seed to seed, which gives no interval."
        return about_leader(f"This evidence cannot separate any of the {count} players.", why)
    pairs = (
        f"The evidence separates {analysis['separated_pairs']:,} of "
        f"{counted(analysis['ranked_pairs'], 'pair')} of players, with 95% confidence."
    )
    tied = [row["name"] for row in ranking if row["best_rank"] == 1]
    if tied[1:]:
        sentence = f"The evidence cannot say which of the top {len(tied)} players is best."
        if tied != [row["name"] for row in ranking[: len(tied)]] or len(tied) == count:
            sentence = f"The evidence cannot say which of {len(tied)} players is best."
        who: Text = [listed(map(player_link, tied), 6), " could each be first. "]
        place = "shares first place" if are_level(leader["score"], ranking[1]["score"]) else "leads"
        detail: Text = [who, f"{leader['name']} {place} at ", score, ". ", pairs, _settling(study)]
        return about_leader(sentence, detail)
    detail = ["It scores ", score, ".", *([" ", pairs, _settling(study)] if count > 2 else [])]
    trailing = contrary(analysis, leader["name"])
    if trailing:
        ahead, direct = trailing[0]["second"], _direct(study, trailing[0])
        return about_leader(
            f"{leader['name']} scores most against this field, yet trails {ahead} head to head.",
            [detail, " Against ", player_link(ahead), " it scores ", direct, "."],
        )
    return about_leader(_lead_in_words(analysis), detail)


def _lead_in_words(analysis: Standings) -> str:
    """Of a leader that no other player could displace."""
    ranking, rank_by = analysis["ranking"], measure_of(analysis)
    leader, count = ranking[0]["name"], len(ranking)
    if first_place_falls(analysis.get("copies"), ranking):
        return f"{leader} scores most against this field, but its lead rests on copies."
    for ahead, behind in analysis.get("disagreements", ()):
        if ahead == leader:
            return f"{leader} leads by {rank_by}, yet trails {behind} by {other_measure(rank_by)}."
    if count == 2 and not analysis["matchups"][1:]:
        return f"{leader} is clearly stronger than {ranking[1]['name']}."
    if count == 2:
        return f"{leader} clearly scores more than {ranking[1]['name']} against this field."
    if ranking[0]["worst_rank"] == 1:
        return f"{leader} clearly scores most against this field, of {count} players."
    return f"{leader} is the only one of {count} players that could be first."


def _duel_finding(study: Ranked, duel: Duel, score: Link) -> tuple[str, Text]:
    analysis, first, second = study.analysis, duel.matchup["first"], duel.matchup["second"]
    own = analysis["ranking"][0]["score"]
    side = side_of(own, 0.5)
    if analysis["ranking"][1:]:
        side = int(analysis["ranking"][0]["worst_rank"] == 1)
    finding = {
        1: "and is clearly stronger",
        0: "which is no clear lead",
        -1: "and is clearly weaker",
    }[side]
    if not side and own["value"] <= 0.5 + NOISE:
        finding = "and the evidence cannot separate them"
    if analysis.get("disagreements"):
        finding = "yet takes fewer points"
    detail: list[Text] = ["Score ", score, f", from {tally_words(duel.matchup)}. ", duel.in_words()]
    if side and not side_of(own, 0.5):
        detail.append(" The lead is clear by the band, which is padded less than these intervals.")
    sentence = f"{first} scores {percent(own['value'])} against {second}, {finding}."
    return sentence, [*detail, _settling(study)]


def _direct(study: Ranked, matchup: Matchup) -> Link:
    words = in_words(score_of(matchup), measure_of(study.analysis))
    return Link(words, links.matchup(matchup["first"], matchup["second"]))


def _settling(study: Ranked) -> str:
    """Imported games come in no seeds that more could be played on."""
    ranking, blocks = study.analysis["ranking"], study.summary["blocks"]
    if not ranking[1:] or study.played_elsewhere:
        return ""
    first, second = ranking[:2]
    gap = first["score"]["value"] - second["score"]["value"]
    return settling(first["name"], second["name"], gap, first["band"][1], blocks, len(ranking))


def _upset(study: Ranked, analysis: Standings) -> Headline:
    higher, lower = analysis["upsets"][0]["higher"], analysis["upsets"][0]["lower"]
    matchup, count = matchups_of(study, higher)[lower], len(analysis["upsets"])
    picked = f"the clearest of {count:,} upsets" if count > 1 else "the only upset"
    detail: Text = [
        *(player_link(higher), " scores "),
        _direct(study, matchup),
        *(" against ", player_link(lower), f": {tally_words(matchup)}. This is {picked} among "),
        f"{counted(analysis['ranked_matchups'], 'pairing')}, picked after seeing them all. ",
        FIELD,
    ]
    sentence = f"{higher} ranks above {lower}, yet loses to it head to head."
    return Headline(sentence, detail, _fresh_seeds(study, higher, lower), higher)


def ranking_view(study: Ranked) -> TableView:
    analysis = study.analysis
    if missing_pairings(analysis):
        ratings = rating_table("Ratings", analysis)
        notes = [note for note in ratings.notes if note not in copies_notes(analysis)]
        ratings = replace(ratings, notes=[*notes, *schedule_limits(analysis)])
        return player_view(ratings, Plot("Elo", reference=0), RATED_COUNTS)
    table = ranking_table("Ranking", analysis)
    # The page says these in its headline, or in notices.
    elsewhere = [*duel_notes(analysis), *copies_notes(analysis)]
    if pairs := analysis.get("disagreements"):
        elsewhere.append(disagreement(measure_of(analysis), pairs))
    notes, leader = [note for note in table.notes if note not in elsewhere], None
    if analysis["critical_value"] and table.rows[1:]:
        leader = analysis["ranking"][0]["score"]["value"]
        settling_it = _settling(study).strip() if analysis["upsets"] else ""
        notes[2:2] = filter(None, [_PALE_BAR, settling_it])
    else:
        del notes[1]
    plot = Plot(HEADINGS[measure_of(analysis)], reference=leader, band="Band", label=1)
    return player_view(replace(table, notes=notes), plot, ("Wins", "Draws", "Losses", "Forfeits"))


def cycles_view(analysis: Standings) -> TableView:
    table = cycle_table(analysis)
    targets = {
        column.heading: [links.matchup(ring[at], ring[(at + 1) % 3]) for ring in analysis["cycles"]]
        for at, column in enumerate(table.columns)
    }
    return TableView(table, targets=targets)


def opponents_view(study: Ranked, name: str) -> TableView:
    met, key = matchups_of(study, name), f"matchups-of-{links.slug(name)}"
    sections = [f"#{links.versus(other)}" for other in met]
    plot = Plot("Score", reference=0.5, span=(0, 1), label=1)
    if measure_of(study.analysis) == "points":
        plot = Plot("Points", label=1)
    return TableView(
        replace(matchup_table(list(met.values())), key=key, title=f"{name} against each opponent"),
        plot,
        {"Opponent": sections, plot.value: sections},
        ("Player", "Pairs", "Wins", "Draws", "Losses", "Mean margin", "Distinct games"),
    )


def contrary_opponents(study: Ranked, name: str) -> dict[str, str]:
    """What to say beside each of a player's matchups that points against the ranking."""
    return {
        one["second"] if one["first"] == name else one["first"]: (
            f"{one['first']} ranks higher because it scores more against this field. "
            f"Head to head it trails {one['second']}."
        )
        for one in contrary(study.analysis, name)
    }


def profiles_view(study: Ranked, table: Table) -> TableView:
    rows = [_profile_links(study, str(row[0])) for row in table.rows]
    targets = {heading: [row[key] for row in rows] for key, heading in PROFILE.items()}
    return TableView(table, targets={**player_view(table).targets, **targets})


def profile_view(study: Ranked, standing: Standing) -> TableView:
    name, values = standing["name"], profile_values(study.analysis, standing)
    measure = profile_measure(study.analysis)
    heading = HEADINGS[measure]
    table = Table(
        f"profile-of-{links.slug(name)}",
        f"Profile of {name}",
        [Column("View"), Column(heading, shown_as(measure))],
        [row for row in zip(PROFILE.values(), values, strict=True) if row[1] is not None],
        profile_notes(study.analysis),
    )
    behind = _profile_links(study, name)
    shown = (key for key, value in zip(PROFILE, values, strict=True) if value is not None)
    targets = {heading: [behind[key] for key in shown]}
    return TableView(table, Plot(heading, span=(0, 1) if measure == "wins" else ()), targets)


def leads_view(analysis: Standings, standing: Standing) -> TableView | None:
    rank_by = measure_of(analysis)
    most = math.inf if rank_by == "points" else 1
    rows = [
        (other["name"], gap, max(gap - width, -most), min(gap + width, most))
        for other, width in zip(analysis["ranking"], standing["band"], strict=True)
        for gap in [standing["score"]["value"] - other["score"]["value"]]
        if width is not None and other is not standing
    ]
    table = Table(
        f"band-of-{links.slug(standing['name'])}",
        f"The lead of {standing['name']} in the ranking, over each player",
        [Column("Player"), *interval_columns("Lead", signed(shown_as(rank_by)))],
        rows,
        ["The simultaneous band: these all hold at once, with 95% confidence."],
    )
    view = player_view(table, Plot("Lead", reference=0))
    leads = [links.matches(standing["name"], less=row[0]) for row in rows]
    return replace(view, targets={**view.targets, "Lead": leads}) if rows else None


HELPERS = (
    *(ranking_view, heat_map, cycles_view, opponents_view, profile_view, leads_view),
    *(profiles_view, copies_notes, contrary_opponents),
    *(matchups_of, seed_blocks, in_words, spread, tally_words, rank_range, missing_pairings),
    *(measure_of, other_measure, shown_as, score_of, score_in_words, disagreement),
)


def _profile_links(study: Ranked, name: str) -> dict[str, str]:
    """The link to the matches behind each figure of a profile, by the figure's key."""
    by_opponent: dict[str, list[float]] = {}
    by_seat: dict[int, dict[str, list[float]]] = {}
    by_seed: dict[int, dict[str, list[float]]] = {}
    by_points = profile_measure(study.analysis) == "points"
    for line in study.lines[name]:
        record = study.records[line]
        seat = record["seats"].index(name)
        result = study.counted_points[line][seat] if by_points else seat_results(record)[seat]
        own = by_opponent, by_seat.setdefault(seat, {}), by_seed.setdefault(record["seed"], {})
        for results in own:
            results.setdefault(record["seats"][1 - seat], []).append(result)

    def worst(parts: dict[int, dict[str, list[float]]]) -> int | None:
        return min(parts, key=lambda key: fmean(map(fmean, parts[key].values())), default=None)

    others = [row["name"] for row in study.analysis["ranking"] if row["name"] != name]
    top = others[: math.ceil(len(others) / 4)]
    hardest = min(by_opponent, key=lambda other: fmean(by_opponent[other]), default=None)
    named = len(top) <= _MOST_NAMED and "rank_by" not in study.analysis
    matches = partial(links.matches, name, note="points" if by_points else None)
    return {
        "against_ranked": matches(field="ranked"),
        "against_baselines": matches(field="baselines"),
        "against_top_quarter": matches("\n".join(top))
        if named
        else matches(field="ranked", note="statistic"),
        "worst_opponent": matches(hardest),
        "weaker_side": matches(seat=worst(by_seat)),
        "worst_block": matches(seed=worst(by_seed)),
    }
