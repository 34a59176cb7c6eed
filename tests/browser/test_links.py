"""A number's link gives that number."""

import re
from collections import defaultdict
from itertools import chain
from urllib.parse import parse_qs, unquote, urljoin, urlsplit

import html5lib
import pytest

from tests.support.showcase import SMALL_IMPORT, bring, whole_showcase
from tests.support.sites import build, words

NUMBER = r"[−+]?\d[\d,]*(?:\.\d+)?"
VISIT = """return arguments[0].map((query) => {
  history.replaceState(null, "", `?${query}`);
  if (location.search.slice(1) !== query) throw new Error(`${query} was not opened`);
  dispatchEvent(new PopStateEvent("popstate"));
  const read = (selector) => document.querySelector(`matchproof-matches ${selector}`)?.textContent;
  return [`${read("figcaption")} ${read(".totals")}`, Boolean(read(".caveat"))];
})"""


def value(number):
    return float(number.replace("−", "-").replace(",", ""))


def gives(said, number):
    """To the digits that either shows."""

    def slack(one):
        return 0.5 * 10 ** -len(one.partition(".")[2]) if "." in one or one is number else 0

    found = re.findall(rf"(?<![\w.-]){NUMBER}", said)
    # A suite gives a share as a fraction.
    found += [f"{value(one) / 100:.4f}" for one in re.findall(rf"({NUMBER})%", said)]
    return any(
        abs(value(one) - value(number)) < max(slack(one), slack(number)) + 1e-4 for one in found
    )


def linked_numbers(folder):
    """By list of matches, and then by query, the numbers of each link that leads there."""
    found = defaultdict(lambda: defaultdict(set))
    for file in (folder / "studies").rglob("index.html"):
        here = "/" + file.relative_to(folder).as_posix()
        for markup in re.findall(r'<a [^>]*href="[^"]*matches/[^"]*".*?</a>', file.read_text()):
            (link,) = html5lib.parseFragment(markup, namespaceHTMLElements=False)
            target = urlsplit(urljoin(here, link.get("href")))
            text = words(link.find("b") if link.find("b") is not None else link)
            numbers = (
                text.split(" – ") if " – " in text else re.findall(rf"^{NUMBER}(?![\w-])", text)
            )
            found[target.path[1:]][target.query].update(numbers)
    return found


def check_links(page, site):
    """How many numbers their lists give, and how many they explain instead."""
    given, explained, wrong = 0, 0, []
    for path, queries in linked_numbers(site.folder).items():
        asked = sorted(query for query in queries if queries[query])
        # Leads grow with the square of the field, so a large one's are sampled.
        leads = [query for query in asked if "less=" in query]
        asked = [query for query in asked if "less=" not in query] + leads[:: len(leads) // 60 + 1]
        page.open(site.url + path)
        page.find("matchproof-matches figcaption [role=status]")
        batches = (page.run(VISIT, asked[at : at + 50]) for at in range(0, len(asked), 50))
        for query, (said, caveat) in zip(asked, chain(*batches), strict=True):
            assert caveat or parse_qs(query).get("note") in (None, ["points"])
            for number in queries[query]:
                if not (caveat or gives(said, number)):
                    wrong.append((unquote(path), query, number, said))
                given, explained = given + (not caveat), explained + caveat
    assert not wrong, wrong[:20]
    return given, explained


@pytest.mark.exhaustive
def test_every_link_of_the_showcase_gives_its_number(chromium, serve, tmp_path_factory):
    site = serve(whole_showcase(tmp_path_factory.getbasetemp()).folder)
    given, explained = check_links(chromium, site)
    assert given > explained > 0
    panel = whole_showcase(tmp_path_factory.getbasetemp()).table("studies/drop7-actor", "rankers")
    chromium.open(f"{site.url}studies/drop7-actor/positions/")
    for name, top, *_ in panel[1:]:
        chromium.wait_text(".overall li", f"{name} values most has the best label in {top}")
    chromium.open(f"{site.url}studies/drop7/watch/?sort-catalog=Points")
    chromium.find("#figure-catalog th[aria-sort]")
    points = [*map(value, chromium.texts("#figure-catalog td:nth-child(2)"))]
    assert points == sorted(points) != sorted(points, key=str)


def test_an_arenas_links_give_their_numbers(chromium, serve, small):
    given, _ = check_links(chromium, serve(small.folder))
    assert given > 50
    assert not gives("Score 53.0%", "53.2")


def test_an_imports_list_says_why_its_totals_can_differ(chromium, serve, project, monkeypatch):
    bring(project, "main", SMALL_IMPORT, monkeypatch)
    chromium.open(f"{serve(build(project).folder).url}studies/main/matches/?player=ada")
    chromium.wait_text(".totals", "Score 57.1% (58.3% if each opponent weighs the same)")
    chromium.wait_text(".caveat", "weighs each block")
    assert not chromium.violations()
