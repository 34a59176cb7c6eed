"""The benchmarks take too long for the tests to run, but they must not fall behind the code."""

import subprocess
import sys

import pytest

from tests.benchmarks.__main__ import ALL
from tests.support.projects import REPOSITORY


@pytest.mark.slow
def test_every_benchmark_can_be_imported():
    program = "; ".join(f"import tests.benchmarks.{name}" for name in ALL)
    subprocess.run([sys.executable, "-c", program], check=True, cwd=REPOSITORY)
