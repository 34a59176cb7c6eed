"""How a page prints a column of numbers, and a long list of players."""

import re

import pytest

from matchproof.pages.cautions import summed_up
from matchproof.pages.downloads import Downloads
from matchproof.pages.table_view import TableView
from matchproof.pages.tables import Column, Table, amount, signed


@pytest.mark.parametrize(
    ("show", "values", "printed"),
    [
        (amount, [-87.9, -79, -101.9], ["−87.9", "−79.0", "−101.9"]),
        (signed(amount), [2.25, -3, 0], ["+2.25", "−3.00", "0.00"]),
        (amount, [1200, 7], ["1,200", "7"]),
        # Elsewhere these read 127.3 and 73.72, so neither may gain or lose a digit.
        (amount, [127.31, 73.72], ["127.3", "73.72"]),
    ],
)
def test_a_column_has_even_decimals_where_that_changes_no_number(show, values, printed):
    rows = [["a", value] for value in values]
    table = Table("scores", "Scores", [Column("Player"), Column("Score", show)], rows)
    page = TableView(table).render(Downloads("", ""))
    assert re.findall(r'<td class="number"[^>]*>(.*?)</td>', page) == printed


@pytest.mark.parametrize(
    ("count", "words"), [(3, None), (4, "4 players"), (5, "the 5 players of ppo"), (6, "6 players")]
)
def test_a_method_stands_for_players_only_if_they_are_all_of_its_own(count, words):
    entries = [{"name": f"ppo_seed{at}-final_model", "method": "ppo"} for at in range(5)]
    entries.append({"name": "undeclared"})
    assert summed_up([one["name"] for one in entries[:count]], entries) == words
