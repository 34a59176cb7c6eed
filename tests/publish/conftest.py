import pytest

from tests.support.sites import sample_site


@pytest.fixture
def site(tmp_path_factory):
    """Shared by many tests, so copy it before changing it."""
    return sample_site(tmp_path_factory.getbasetemp())
