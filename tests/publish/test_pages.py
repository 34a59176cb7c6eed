import csv
import json
import re
from urllib.parse import parse_qs, unquote, urljoin, urlsplit
from xml.etree import ElementTree

import pytest

from matchproof.kinds import find_kind
from matchproof.pages.cautions import cautions
from matchproof.pages.markup import join
from matchproof.pages.standings import pages as standings_pages
from matchproof.pages.study import Study
from matchproof.stats.native import NativeQuantiles
from matchproof.studies.kind import analyse_study
from tests.support.projects import command
from tests.support.sites import words

pytestmark = pytest.mark.slow


def made_up(site, names, first_wins, seeds=10, **changes):
    """An arena whose results are given by a function, under the sample's protocol."""
    protocol = {
        **site.project.json("protocol.json"),
        "players": [
            {"name": name, "kind": "random", "mode": "sampled", "parameters": {"own": name}}
            for name in names
        ],
        "seeds": list(range(1, seeds + 1)),
        "design": {"ranked": list(names), "baselines": [], "anchor": None},
        **changes,
    }
    records = [
        {
            "seed": slot.seed,
            "seats": slot.seats,
            "ending": "rules",
            "actions": str(line),
            "steps": 1,
            "decisions": [1, 0],
            "result": result,
            "points": [result, 1 - result],
        }
        for line, slot in enumerate(find_kind("arena").design.schedule(protocol))
        for result in [first_wins(*slot.seats)]
    ]
    analysis = analyse_study(
        find_kind(protocol["kind"]), protocol, "0" * 64, records, NativeQuantiles()
    )
    files = {"protocol.json": protocol, "analysis.json": analysis}
    return Study("x", {}, {name: json.dumps(value).encode() for name, value in files.items()}, {})


def by_alphabet(first, second):
    return float(first < second)


def plain(text):
    return " ".join(re.sub("<[^>]*>", "", join(text)).split())


def test_the_headline_is_an_upset_with_its_interval_and_the_pairings_it_was_picked_from(site):
    def but_e_beats_a(first, second):
        return float((first < second) != ({first, second} == {"a", "e"}))

    headline = standings_pages.headline(made_up(site, "abcde", but_e_beats_a))
    assert headline.sentence == "a ranks above e, yet loses to it head to head."
    # The padded interval of 20–0 is [0.64558, 1].
    assert "0.0% (95% interval 0.0% to 35.4%)" in plain(headline.detail)
    assert "0 wins, 0 draws and 20 losses" in plain(headline.detail)
    assert "the only upset among 10 pairings" in plain(headline.detail)


@pytest.mark.parametrize(
    ("first_wins", "seeds", "sentence"),
    [
        (by_alphabet, 30, "a clearly scores most against this field, of 3 players."),
        (lambda *_: 0.5, 10, "The evidence cannot say which of 3 players is best."),
        (
            lambda *seats: by_alphabet(*seats) if "c" in seats else 0.5,
            30,
            "The evidence cannot say which of the top 2 players is best.",
        ),
        (by_alphabet, 1, "This evidence cannot separate any of the 3 players."),
    ],
)
def test_without_an_upset_the_headline_says_how_many_cannot_be_separated(
    site, first_wins, seeds, sentence
):
    assert standings_pages.headline(made_up(site, "abc", first_wins, seeds)).sentence == sentence


def entrant(**settings):
    return {"name": "a", "kind": "onnx", "mode": "sampled", "model": {}, **settings}


@pytest.mark.parametrize(
    ("player", "told"),
    [
        (entrant(mode="greedy"), "a plays with greedy choices (always the top one, while other"),
        (entrant(temperature=3), "a plays with temperature 3"),
        (entrant(epsilon=0.25), "a plays with a random action 25% of the time"),
        (entrant(preprocessing={"frames": 4, "action_map": [0]}), "4 stacked frames, remapped"),
        (entrant(preprocessing={"normalise": {}}), "a plays with normalised observations"),
        (entrant(kind="script", script={"repeatable": False}), "a searches against the clock"),
    ],
)
def test_whatever_could_handicap_a_player_is_pointed_out(site, player, told):
    study = made_up(site, "ab", by_alphabet, players=[player, entrant(name="b")])
    assert told in plain(cautions(study))
    assert cautions(study).count("<p") == 1


def test_earlier_protocols_are_pointed_out(site):
    earlier = [{"protocol": "abcdef" * 10 + "0123", "players": 2, "seeds": 5}]
    notice = cautions(made_up(site, "ab", by_alphabet, extends=earlier))
    assert "The author changed it once after seeing results." in plain(notice)


def test_only_a_seed_list_other_than_one_to_n_is_pointed_out(site):
    assert "They are 11 to 16, not 1 to 6" in site.text("studies/solo")
    assert not site.page("studies/main").findall(".//p[@class='notice warning']")


def results(site, player, opponent=None):
    return [
        record["result"] if record["seats"][0] == player else 1 - record["result"]
        for record in site.project.records()
        if {player, opponent or player} <= set(record["seats"])
    ]


def test_the_home_page_ranks_by_the_share_of_recorded_games_won(site):
    rows = site.table("", "ranking")[1:]
    shares = [sum(results(site, name)) / len(results(site, name)) for _, name, _ in rows]
    assert len(rows) == 8
    assert shares == sorted(shares, reverse=True)
    assert [score.split()[0] for *_, score in rows] == [f"{share:.1%}" for share in shares]


def test_the_home_page_invites_a_match_against_the_player_that_its_finding_is_about(site):
    lede = site.page().find(".//div[@class='lede']")
    (button,) = (one for one in lede.iter("a") if words(one).startswith("Play against"))
    (rival,) = parse_qs(urlsplit(button.get("href")).query)["b"]
    assert words(button) == f"Play against {rival}"
    upset = words(lede.find(".//h1")).partition(" ranks above ")
    assert rival == (upset[0] if upset[1] else site.table("", "ranking")[1][1])


def test_each_cell_of_the_heat_map_is_the_rows_score_and_leads_to_its_matches(site):
    head, *rows = site.page("studies/main/matchups").find(".//table").iter("tr")
    records, checked = site.project.records(), 0
    for row in rows:
        for column, cell in zip(head[1:], row[1:], strict=True):
            if (link := cell.find("a")) is None:
                assert words(column) == words(row[0])
                continue
            own = results(site, words(row[0]), words(column))
            assert abs(float(words(cell)) - 100 * sum(own) / len(own)) <= 0.5
            target = urlsplit(urljoin("/studies/main/matchups/", link.get("href")))
            section = site.page(target.path[1:]).find(f".//*[@id='{target.fragment}']")
            games = [one for one in section.iter("a") if one.get("class")]
            lines = [int(parse_qs(urlsplit(one.get("href")).query)["match"][0]) for one in games]
            assert [set(records[line]["seats"]) for line in lines] == [
                {words(row[0]), words(column)}
            ] * 8
            told = [{"W": 1, "D": 0.5, "L": 0}[words(one)[0]] for one in games]
            assert [result for _, result in sorted(zip(lines, told, strict=True))] == own
            checked += 1
    assert checked == 8 * 8


def test_the_solo_page_plots_the_difference_on_every_seed(site):
    lines = (site.project.root / "evidence/solo/matches.jsonl").read_text().splitlines()
    points = {(one["seats"][0], one["seed"]): one["points"][0] for one in map(json.loads, lines)}
    figure = site.page("studies/solo").find(".//figure[@id='figure-differences-of-random']")
    told = [words(title) for title in figure.iter("{http://www.w3.org/2000/svg}title")]
    gaps = {seed: points["random", seed] - points["survival", seed] for seed in range(11, 17)}
    assert [text.replace("−", "-").replace("+", "") for text in told] == [
        f"Seed {seed}: {gaps[seed]:,}" for seed in sorted(gaps, key=gaps.get)
    ]


def test_the_solo_page_gives_metrics_per_match_and_per_step(site):
    lines = (site.project.root / "evidence/solo/matches.jsonl").read_text().splitlines()
    games = [one for one in map(json.loads, lines) if one["seats"] == ["survival"]]
    work = sum(one["player_metrics"][0]["work"] for one in games)
    shown = []
    for key in ("per-match", "per-step"):
        head, *rows = site.table("studies/solo", key)
        row = next(row for row in rows if row[0] == "survival")
        shown.append(float(row[head.index("work")].replace(",", "")))
    assert shown == pytest.approx([work / 6, work / sum(one["steps"] for one in games)], rel=1e-2)


def test_players_that_play_alike_get_no_interval_for_their_difference(site):
    shown = command("report", site.project.root / "evidence/solo", "--table", "differences").out
    assert re.search(r"^twin +0 +– +– ", shown, re.MULTILINE)
    assert "no variation was observed" in shown


def test_the_index_has_every_study_with_its_question_and_any_unusual_label(site):
    cards = [words(card) for card in site.page("studies").findall(".//ul[@class='cards']/li")]
    assert len(cards) == 4
    assert cards[0].startswith("Which way of training makes the strongest player?")
    assert not any("reproducible" in card for card in cards)
    assert "Next week proposal It is written down and has not been run." in cards[-1]


def test_every_link_of_every_result_page_leads_somewhere_on_the_site(site):
    pages = [site.folder, site.folder / "how-it-works"]
    pages += [page.parent for page in (site.folder / "studies").rglob("index.html")]
    for folder in pages:
        base = f"{folder.as_uri()}/"
        for element in site.page(folder).iter():
            if target := element.get("href") or element.get("src"):
                parts = urlsplit(urljoin(base, target))
                path = site.folder / unquote(parts.path)
                assert parts.scheme == "file"
                assert path.is_relative_to(site.folder)
                assert path.is_file() or (path / "index.html").is_file(), (folder, target)
                if parts.fragment:
                    assert site.page(path).find(f".//*[@id='{parts.fragment}']") is not None


def test_every_download_carries_the_protocols_hash(site):
    digest = site.project.json("analysis.json")["protocol"]
    files = list((site.folder / "studies/main/downloads").iterdir())
    assert {file.suffix for file in files} == {".csv", ".tex", ".svg"}
    for file in files:
        text = file.read_text(encoding="utf-8")
        if file.suffix == ".csv":
            assert {row["Protocol"] for row in csv.DictReader(text.splitlines())} == {digest}
        assert digest in (words(ElementTree.fromstring(text)) if file.suffix == ".svg" else text)


def test_the_method_page_tells_checked_facts_from_declared_ones(site):
    def facts(path):
        rows = site.page(path).findall(".//dl[@class='facts']/div")
        return {words(row[0]): [words(cell) for cell in row[1:]] for row in rows}

    assert facts("studies/main/method")["Seeds"] == ["1 to 4", "checked"]
    own = facts("studies/main/players/a1-200")
    assert own["Training step"] == ["200", "declared"]
    assert own["SHA-256"][0] in (site.project.study / "SHA256SUMS").read_text()


def test_of_players_that_are_level_none_is_said_to_lead(site):
    detail = plain(standings_pages.headline(made_up(site, "abc", lambda *_: 0.5)).detail)
    assert "a shares first place at 50.0%" in detail
