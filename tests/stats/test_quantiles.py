import json
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from pytest import approx
from scipy import stats

from matchproof.browser.quantiles import SiteQuantiles
from matchproof.errors import InputError
from matchproof.stats.elo import elo
from matchproof.stats.native import NativeQuantiles
from matchproof.stats.profile import profiles
from matchproof.stats.quantiles import RecordedQuantiles, TableQuantiles
from matchproof.stats.ranking import rank_arena
from matchproof.stats.solo import compare, summarise
from matchproof.stats.tally import tally
from tests.stats.arenas import QUANTILES, quick, ragged_arenas


def analyse(matches, quantiles):
    results, score = tally(*matches), matches[-1]
    return [
        asdict(rank_arena(results, [0, 1], quantiles)),
        elo(results, 0, quantiles),
        summarise(score, quantiles),
        compare(score, score[::-1], quantiles),
        profiles(*matches, [0, 1]),
    ]


def test_quantiles_match_printed_tables():
    assert QUANTILES.t(0.975, 2) == approx(4.30265, abs=5e-6)
    assert QUANTILES.studentized_range(0.95, 2, 10) == approx(3.151, abs=5e-4)
    assert QUANTILES.studentized_range(0.95, 3, 9) == approx(3.948, abs=1e-3)


@quick
@given(ragged_arenas())
def test_a_recorded_table_repeats_an_analysis_in_plain_finite_numbers(matches):
    recorder = RecordedQuantiles(QUANTILES)
    native = analyse(matches, recorder)
    table = TableQuantiles(json.loads(json.dumps(recorder.table)))
    assert json.dumps(analyse(matches, table)) == json.dumps(native, allow_nan=False)
    assert "np." not in repr(native)


@pytest.mark.parametrize("df", [4.0, 2.9411764705882355, 2.00390625, 3.12345675])
def test_last_bit_differences_still_hit_the_table(df):
    recorder = RecordedQuantiles(QUANTILES)
    value = recorder.t(0.975, df)
    for nearby in np.nextafter(df, [0, 100]):
        assert TableQuantiles(recorder.table).t(0.975, nearby) == value


def test_a_miss_names_the_quantile():
    with pytest.raises(InputError, match=r"studentized_range\(0.95,3,9\)"):
        TableQuantiles({}).studentized_range(0.95, 3, 9)


def test_importing_every_module_loads_no_scipy():
    program = """
import importlib, pkgutil, sys, matchproof.stats as package
for module in pkgutil.iter_modules(package.__path__, "matchproof.stats."):
    importlib.import_module(module.name)
assert "scipy" not in sys.modules
sys.modules["matchproof.stats.native"].NativeQuantiles().studentized_range(0.95, 3, 9)
assert "scipy.stats" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("df", [1, 1.4, 3.7, 30, 100_000])
def test_a_browser_works_out_the_quantiles_that_its_table_lacks(df):
    browser, native = SiteQuantiles({}), NativeQuantiles()
    for probability in (0.025, 0.975, 0.99999):
        assert browser.t(probability, df) == pytest.approx(native.t(probability, df), rel=1e-5)
    expected = native.studentized_range(0.95, 12, df)
    assert browser.studentized_range(0.95, 12, df) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("groups", [3, 18, 1000])
@pytest.mark.parametrize("df", [1, 2, 39, 4999, 99_999, 100_000])
def test_the_studentised_range_is_scipys_as_stored_analyses_hold_it(groups, df):
    expected = stats.studentized_range.ppf(0.95, groups, df)
    assert QUANTILES.studentized_range(0.95, groups, df) == pytest.approx(expected, rel=2e-10)
