import numpy as np
import pytest
from scipy import stats

import matchproof
from matchproof.verify.fresh import compare_runs
from tests.support.networks import random_model


def test_one_score_gets_the_p_value_of_an_exact_permutation_test():
    published, fresh = [0.9, 0.7, 0.8, 0.6], [0.5, 0.65, 0.4, 0.75, 0.3, 0.55]
    pooled = np.mean(published + fresh)
    exact = stats.permutation_test(
        (published, fresh), lambda old, new: abs(np.mean(old) - pooled), alternative="greater"
    )
    (gap,) = compare_runs({"a": published}, {"a": fresh}, seed=1)
    assert gap.p_value == pytest.approx(exact.pvalue, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("scores", ["arena", "jackpots", "constant"])
def test_at_most_five_percent_of_honest_studies_are_flagged(scores):
    chance = np.random.default_rng(1)
    strengths = np.linspace(0.02, 0.98, 8)[:, None]

    def run(blocks):
        table = {
            "arena": lambda: chance.binomial(14, strengths, (8, blocks)) / 14,
            "jackpots": lambda: chance.lognormal(12 + strengths, 1.5, (8, blocks)),
            "constant": lambda: np.tile(strengths, blocks),
        }[scores]()
        return dict(zip("abcdefgh", table.tolist(), strict=True))

    flagged = [any(not gap.holds for gap in compare_runs(run(10), run(30), n)) for n in range(300)]
    assert np.mean(flagged) <= 0.05


@pytest.mark.slow
def test_seeds_picked_to_flatter_a_player_are_flagged_and_plain_ones_are_not(project):
    project.add("models/c.onnx", random_model(0)).configure(seeds=300).run()
    totals = {}
    for record in project.records():
        if "b" in record["seats"]:
            score = record["result"] if record["seats"][0] == "b" else 1 - record["result"]
            totals[record["seed"]] = totals.get(record["seed"], 0) + score

    def verdict(seeds):
        project.configure(seeds=seeds).run(overwrite=True)
        return matchproof.verify_study(project.study, fresh=40, sample_seed=1, workers=1)

    plain, picked = verdict(10), verdict(sorted(totals, key=totals.get)[-10:])
    assert (plain.ok, plain["fresh"]["holds"]) == (True, True)
    assert (picked.ok, picked["depth_reached"]) == (False, "full")
    assert {finding["code"] for finding in picked["findings"]} == {"fresh.differs"}
    assert "b" in [gap["what"] for gap in picked["fresh"]["broken"]]
