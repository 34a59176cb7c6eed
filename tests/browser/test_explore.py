"""The result pages, as a reader meets them."""

from urllib.parse import quote

import pytest
from selenium.webdriver import ActionChains, Keys

from matchproof.api.build import build_site
from matchproof.api.import_ import import_results
from tests.support.projects import REPOSITORY
from tests.support.sites import AWKWARD, TITLE, sample_site

MAIN, ODD = "studies/main/", quote("studies/odd #1/")
READY = "matchproof-sortable button"
NAMES = "#figure-ranking tbody th"


@pytest.fixture
def built(tmp_path_factory):
    return sample_site(tmp_path_factory.getbasetemp())


@pytest.fixture
def site(built, serve):
    return serve(built.folder)


def press(page, *keys):
    ActionChains(page.driver).send_keys(*keys).perform()


def settle(page):
    """Until every element on the page is defined and has had its data."""
    page.wait(lambda: not page.all(":not(:defined)"), "its elements")
    page.wait(lambda: not page.all("slot:only-child, matchproof-matches p[role=status]"), "data")


def test_the_showcases_first_view_is_light_and_loads_no_runtime(chromium, serve, tmp_path):
    site = serve(build_site(REPOSITORY, out=tmp_path / "site", studies=["volleyball"])["out"])
    chromium.open(site.url)
    chromium.wait(lambda: any("/traces/" in path for path in site.requests), "a trace")
    settle(chromium)
    assert site.compressed_bytes() <= 150_000
    assert not [path for path in site.requests if path.endswith((".wasm", ".onnx", ".zip", ".whl"))]
    assert "evidence/volleyball/SHA256SUMS" not in site.requests, "it grows with the matches"
    ranking, match = (chromium.find(one).rect for one in ("#figure-ranking", "matchproof-match"))
    # A notice about the ranking stands above it, beside the match.
    assert chromium.find(".beside > div > :first-child").rect["y"] == match["y"] < 450
    assert ranking["y"] < 600
    assert ranking["x"] + ranking["width"] < match["x"]
    chromium.open(f"{site.url}manual/tutorial/first-site/")
    chromium.find(".md-code__button")
    assert chromium.violations() == []


def test_the_finding_and_the_tables_read_without_javascript(chromium, site, built):
    chromium.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        chromium.open(site.url)
        seen = chromium.driver.find_element("css selector", "main").text
        chromium.driver.find_element("css selector", ".grid td a").click()
        opened = chromium.driver.find_element("css selector", ":target").text
    finally:
        chromium.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
    assert not [path for path in site.requests if path.endswith(".json")]
    assert "players" in seen.splitlines()[1]
    for row in built.project.json("analysis.json")["ranking"]:
        assert f"{row['name']}\n{row['score']['value']:.1%}" in seen.replace(" ", "\n")
    assert "Seed 4" in opened


def test_a_sorted_table_is_restored_from_its_address(chromium, site):
    chromium.open(site.url)
    published = chromium.texts(NAMES)
    button = "#figure-ranking th:nth-child(2) button"
    chromium.click(button)
    chromium.click(button)
    chromium.open(chromium.driver.current_url)
    chromium.find("th[aria-sort=descending]")
    assert chromium.texts(NAMES) == sorted(published, reverse=True) != published
    chromium.click(button)
    assert chromium.texts(NAMES) == published


def test_the_heat_map_works_by_keyboard_and_its_open_cell_is_restored(page, site):
    page.open(f"{site.url}{MAIN}matchups/")
    names = page.texts(".grid tbody th")
    page.run("arguments[0].focus()", page.find(".grid a[tabindex='0']"))
    press(page, Keys.ARROW_DOWN, Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ENTER)
    # It starts at the second column, and steps over the empty diagonal.
    heading = f"{names[2]} against {names[4]}"
    page.wait_text(".matchup h3", heading)
    assert len(page.all(".grid a:not([tabindex='-1'])")) == 1
    page.open(page.driver.current_url)
    page.wait_text(".matchup h3", heading)
    page.click(".matchup .notes a")
    page.wait_text("figcaption", f"8 matches: {names[2]} won")


def test_a_score_leads_to_the_matches_behind_it(chromium, site, built):
    leader = built.project.json("analysis.json")["ranking"][0]
    chromium.open(site.url)
    chromium.click("#figure-ranking td.number a")
    told = "won {wins}, drew {draws}, lost {losses}".format(**leader)
    chromium.wait_text("figcaption", f"64 matches: {leader['name']} {told}")
    chromium.click("figure button:enabled")
    chromium.open(chromium.driver.current_url)
    chromium.wait_text("figure", "Page 2 of 2")
    assert len(chromium.all("tbody tr")) == 14
    chromium.set("[name=opponent]", "random")
    chromium.set("[name=seed]", 3)
    lines = [
        line
        for line, record in enumerate(built.project.records())
        if record["seed"] == 3 and set(record["seats"]) == {leader["name"], "random"}
    ]
    assert chromium.texts("tbody th") == [f"Watch {line}" for line in lines]


def test_changed_records_replace_the_list_with_the_reason(chromium, site):
    path = "evidence/main/matches.jsonl"
    site.overrides[path] = site.answer(path).replace(b'"result":0', b'"result":1', 1)
    chromium.open(f"{site.url}{MAIN}matches/")
    chromium.wait_text("[role=alert]", "fails its hash check")
    assert not chromium.all("table")


def test_awkward_names_stay_text_and_the_policy_stops_a_script(chromium, site):
    chromium.open(f"{site.url}{ODD}matches/")
    chromium.find("[name=player]")
    assert chromium.texts("[name=player] option")[1:] == AWKWARD
    path = "studies/odd #1/index.html"
    site.overrides[path] = site.answer(path).replace(
        b"<main", b"<script>document.title=1</script><main"
    )
    chromium.open(f"{site.url}{ODD}")
    chromium.find(READY)
    assert chromium.driver.title.startswith(TITLE)


def test_the_embed_snippet_shows_the_ranking_in_another_page(chromium, site, serve, tmp_path):
    chromium.open(f"{site.url}{MAIN}")
    (tmp_path / "index.html").write_text(chromium.wait_text("matchproof-address code", site.url))
    published = chromium.texts(NAMES)
    chromium.open(serve(tmp_path).url)
    chromium.driver.switch_to.frame(0)
    chromium.find(READY)
    assert chromium.texts(NAMES) == published
    assert not chromium.all("nav")


def test_a_large_heat_map_can_be_narrowed_and_seen_whole(chromium, serve, project, monkeypatch):
    monkeypatch.chdir(project.root)
    games = (f"p{one},p{other},1\n" for one in range(40) for other in range(one))
    import_results(
        project.add("a.csv", f"player_a,player_b,result\n{''.join(games)}").root / "a.csv",
        name="main",
    )
    chromium.resize(380)
    chromium.open(f"{serve(build_site(project.root)['out']).url}{MAIN}matchups/")
    chromium.click("[name=whole]")
    assert chromium.run(
        "const g = document.querySelector('.grid'); return g.scrollWidth <= g.clientWidth"
    )
    chromium.click("[name=whole]")
    chromium.set("[name=rows]", "p17")
    chromium.set("[name=columns]", "p2")
    chromium.open(chromium.driver.current_url)
    chromium.find("[name=rows]")
    assert chromium.texts(".grid tr:not([hidden]) td:not([hidden]) a") == [*["0"] * 10, "100"]


@pytest.mark.parametrize(
    ("path", "scheme", "width"),
    [
        ("", "light", 1280),
        ("", "dark", 380),
        (ODD, "light", 380),
        ("studies/solo/", "dark", 380),
        (f"{MAIN}players/a1-100/", "dark", 380),
        (f"{MAIN}matches/", "light", 380),
        (f"{MAIN}method/", "light", 380),
        ("studies/", "dark", 380),
        ("how-it-works/", "light", 380),
        ("notes/", "light", 1280),
        ("notes/", "dark", 380),
    ],
)
def test_pages_fit_the_screen_and_axe_finds_nothing(chromium, site, path, scheme, width):
    chromium.resize(width)
    chromium.prefer(color_scheme=scheme, reduced_motion="reduce")
    chromium.open(site.url + path)
    settle(chromium)
    paper = chromium.run("return getComputedStyle(document.body).backgroundColor")
    assert (int(paper.partition("(")[2].partition(",")[0]) < 128) == (scheme == "dark")
    assert not chromium.overflows()
    assert chromium.violations() == []
