import pytest

from matchproof.games.draws import mix
from matchproof.games.drop7 import dual, panel, rules, search
from matchproof.games.strata import future
from tests.games.drop7 import plain

MIDGAME = plain.parse("..6..../.75..1./#+#6.##/#######")
DOOMED = plain.parse("/".join(["###.###", *["#######"] * 6]))


def upright(board):
    return board if search.canonical(plain.grid(board)) == plain.grid(board) else board[::-1]


def seed(position, column):
    return search.seed_of((plain.grid(position[0]), *position[1:]), column)


def seven_outcomes(position, column):
    for chance in (future(seed(position, column), number, 7) for number in range(7)):
        reveals = [rules.reveal(chance, 0, ordinal) for ordinal in range(20, -1, -1)]
        board, clock, points, over = plain.play(*position, column, reveals.pop)
        following = (upright(board), rules.deal(chance, 1), clock)
        yield points, -2_500_000 if over else plain.fair_value(*following), over, following


def best_plan(root, position, columns, scenario, step, horizon):
    """Reward less penalty along every path, with no beam."""
    totals = []
    for column in columns:
        outcomes = list(seven_outcomes(position, column))
        salt = mix(seed(root, 0) ^ mix(seed(position, column) + step))
        points, value, over, following = outcomes[(scenario + salt) % 7]
        penalty = points + value - sum(outcome[0] + outcome[1] for outcome in outcomes) / 7
        if not over and step + 1 < horizon:
            later = [x for x in range(7) if len(following[0][x]) < 7]
            value = best_plan(root, following, later, scenario, step + 1, horizon)
        totals.append(points - penalty + value)
    return max(totals)


@pytest.mark.parametrize(("board", "clock"), [(MIDGAME, 2), (DOOMED, 1)])
def test_b0_is_the_best_penalised_plan_averaged_over_scenarios(board, clock):
    root = (upright(board), 4, clock)
    memory = panel.B0.fresh_memory({"horizon": 2, "beam": 8})
    dual.measure(plain.observation(*root), b"", 0.5, memory)
    plans = [best_plan(root, root, [3], scenario, 0, 2) for scenario in range(7)]
    expected = [sum(plans) / 7, sum(plans[::2]) / 4, sum(plans[1::2]) / 3]
    assert [values[3] for values in panel.valuation(panel.B0, memory)] == pytest.approx(expected)


def test_the_beam_keeps_the_best_distinct_positions_and_ties_prefer_raw_points():
    beam, here = [], ((0, 0, 0, 0, 0), 1, 1)
    for promise, raw, disc in [(5, 0, 1), (7, 0, 2), (6, 0, 1), (4, 0, 2), (1, 0, 3), (6, 9, 4)]:
        dual._offer(beam, (promise, raw, 0.0, False, (here[0], disc, 1)), 3)
    assert [(path[0], path[4][1]) for path in beam] == [(7, 2), (6, 4), (6, 1)]


def test_mirror_images_share_one_canonical_observation():
    images = [plain.observation(board, 4, 2) for board in (MIDGAME, MIDGAME[::-1])]
    assert panel.canonical(images[0]) == panel.canonical(images[1])
    assert panel.canonical(images[0]) in images


def test_the_leaf_is_the_fair_evaluator():
    state = [0] * rules.STATE_SIZE
    rules.restore(plain.observation(MIDGAME, 4, 2), state)
    assert panel.leaf(state) == pytest.approx(plain.fair_value(MIDGAME, 4, 2))


def test_actor_features_describe_the_column_and_hash_the_rest():
    found = panel.features(plain.observation(MIDGAME, 4, 2), 1)
    assert found[:4] == [(3, 2 / 3), (4, 17 / 49), (5, 4 / 7), (6, 3 / 7)]
    assert sum(64 <= slot < 1024 for slot, _ in found) == 7 + 17
