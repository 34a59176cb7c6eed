import os

import pytest
from hypothesis import HealthCheck, settings

import matchproof  # noqa: F401  (turns onnxruntime's telemetry off before any test imports it)
from tests.support.projects import Project

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project" / "evidence").mkdir(parents=True)
    return Project(tmp_path / "project")
