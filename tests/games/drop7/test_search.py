import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from matchproof.games.drop7 import cache, evaluation, players, rules, search
from matchproof.games.strata import future
from tests.games.drop7 import plain

SCRIPTS = {script.name: script for script in players.PLAYERS}
MIDGAME = plain.parse("..6..../.75..1./#+#6.##/#######")


def decide(name, board, disc, clock, **changes):
    script = SCRIPTS[name]
    memory = script.fresh_memory({**script.parameters, **changes})
    column = script.choose(plain.observation(board, disc, clock), b"", 0.5, memory)
    return column, memory[search.VALUES :][:7], script.read_metrics(memory)


@pytest.mark.slow
@settings(max_examples=400, deadline=None, derandomize=True)
@given(plain.boards(), st.integers(1, 7), st.integers(1, 5))
def test_evaluators_equal_the_plain_implementation(board, disc, clock):
    grid, stale_notes = plain.grid(board), [0.7] * evaluation.NOTES_SIZE
    fair = evaluation.fair_value(grid, clock, stale_notes) + evaluation.fit(grid, disc)
    assert fair == pytest.approx(plain.fair_value(board, disc, clock), abs=1e-6)
    for groups in [(1, 0, 0), (0, 1, 0), (0, 0, 1)]:
        value = evaluation.profile_value(grid, *groups, stale_notes)
        assert value == pytest.approx(plain.profile_value(board, *groups), abs=1e-6)


def exact_value(board, disc, clock, column, depth):
    total = 0
    for weight, (after, then, points, over) in plain.outcomes(board, disc, clock, column):
        if over:
            worth = -250_000
        elif depth == 1:
            worth = plain.profile_value(after, 0, 0, 0)
        else:
            columns = [x for x in range(7) if len(after[x]) < 7]
            deals = [[exact_value(after, n, then, x, 1) for x in columns] for n in range(1, 8)]
            worth = sum(map(max, deals)) / 7
        total += weight * (points + worth)
    return total


@pytest.mark.parametrize(
    ("picture", "disc", "clock", "depth"),
    [("..6..../.+5+.#./.#+#.##", 4, 3, 1), ("..3#...", 3, 2, 2), ("#....../" * 6, 5, 1, 1)],
)
def test_exact_search_weighs_every_reveal_and_disc(picture, disc, clock, depth):
    board = plain.parse(picture)
    _, values, counts = decide("survival", board, disc, clock, depth=depth, work=1e7)
    assert counts["depth"] == depth
    assert values == pytest.approx([exact_value(board, disc, clock, x, depth) for x in range(7)])


def sampled_values(board, disc, clock, depth):
    mirrored = search.canonical(plain.grid(board)) != plain.grid(board)
    board = board[::-1] if mirrored else board
    seed, values = search.seed_of((plain.grid(board), disc, clock), depth), [0.0] * 7
    for column in range(7):
        for chance in (future(seed, number, 5) for number in range(5)):
            reveals = [rules.reveal(chance, 0, ordinal) for ordinal in range(20, -1, -1)]
            after, then, points, _ = plain.play(board, disc, clock, column, reveals.pop)
            position = (after, rules.deal(chance, 1), then)
            worth = max(sampled_values(*position, 1)) if depth > 1 else plain.fair_value(*position)
            values[column] += (points + worth) / 5
    return values[::-1] if mirrored else values


@pytest.mark.slow
@pytest.mark.parametrize("depth", [1, 2])
def test_fair_search_equals_plain_recursion(depth):
    column, values, _ = decide(f"d{depth}", MIDGAME, 4, 2)
    expected = sampled_values(MIDGAME, 4, 2, depth)
    assert values == pytest.approx(expected)
    assert expected[column] == max(expected)


def test_fair_work_is_the_published_count():
    assert decide("d1", MIDGAME, 4, 2)[2]["work"] == 70
    assert decide("d2", MIDGAME, 4, 2, cache=0)[2]["work"] == 70 + 35 + 35 * 70


@settings(max_examples=30, deadline=None, derandomize=True)
@given(plain.boards(), st.integers(1, 7), st.integers(1, 5))
def test_a_mirrored_board_gets_the_mirrored_move(board, disc, clock):
    assume(board != board[::-1] and any(len(stack) < 7 for stack in board))
    column = decide("d1", board, disc, clock)[0]
    assert len(board[column]) < 7
    assert decide("d1", board[::-1], disc, clock)[0] == 6 - column


def test_ties_go_to_the_centre():
    assert decide("survival", plain.parse("#######"), 6, 5)[0] == 3


def test_a_small_cache_changes_the_work_and_not_the_values():
    board = plain.parse("..3#...")
    _, roomy, many = decide("survival", board, 3, 2, depth=2)
    _, cramped, few = decide("survival", board, 3, 2, depth=2, cache=3)
    assert roomy == cramped
    assert many["cache_hits"] > few["cache_hits"]


@pytest.mark.parametrize("budget", [{"work": 500}, {"seconds": 1e-9, "work": 1e9}])
def test_a_spent_budget_falls_back_on_a_finished_depth(budget):
    _, _, counts = decide("d4", MIDGAME, 4, 2, **budget)
    assert counts["exhausted"] == 1
    assert counts["depth"] <= 1


def test_the_fallback_is_the_move_of_the_last_finished_depth():
    assert decide("d3", MIDGAME, 4, 2, work=500)[:2] == decide("d1", MIDGAME, 4, 2)[:2]


def test_with_no_finished_depth_every_draw_is_a_four():
    board = plain.parse("..3#...")
    _, values, counts = decide("survival", board, 3, 3, work=1)
    moves = [plain.play(board, 3, 3, column, lambda: 4) for column in range(7)]
    assert values == [points + plain.profile_value(after, 0, 0, 0) for after, _, points, _ in moves]
    assert (counts["depth"], counts["depth_zero"]) == (0, 1)


@settings(deadline=None, derandomize=True)
@given(st.integers(0, 4), st.lists(st.integers(0, 7), max_size=60))
def test_the_cache_forgets_the_least_recently_used(capacity, visits):
    store, recent = cache.create(capacity), []
    for visit in visits:
        found, value = cache.get(store, (visit, 0, 0, 0, 1))
        assert found == (visit in recent)
        if found:
            assert value == visit / 2
        else:
            cache.put(store, (visit, 0, 0, 0, 1), visit / 2)
        recent = [visit, *(other for other in recent if other != visit)][:capacity]
