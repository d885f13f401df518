import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_outside_choice_of_renderer(monkeypatch):
    monkeypatch.delenv("INKPLANE_RENDERER", raising=False)


@pytest.fixture(params=["cpu"])
def renderer(request, monkeypatch):
    """Runs a test once for each renderer, by making it the default."""
    monkeypatch.setenv("INKPLANE_RENDERER", request.param)
    return request.param
