import functools

import pytest
from hypothesis import HealthCheck, settings

import inkplane as ip
from desktop import virtual_screen
from inkplane.gpu import context
from inkplane.gpu.device import DEFAULT_LIMITS
from support import RENDERERS, missing

TINY_LIMITS = {
    "max-texture-dimension-2d": 128,
    "max-compute-workgroups-per-dimension": 3,
}

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_outside_choice_of_renderer(monkeypatch):
    monkeypatch.delenv("INKPLANE_RENDERER", raising=False)


@pytest.fixture
def gpu(monkeypatch):
    """Makes the GPU the default renderer, and gives its context."""
    try:
        shared = context.shared_context()
    except ip.InkplaneError as error:
        missing(f"{error}; the Debian package mesa-vulkan-drivers gives a software one")
    monkeypatch.setenv("INKPLANE_RENDERER", "gpu")
    return shared


@functools.cache
def _tiny_context(buffer_bytes):
    sizes = dict.fromkeys(("max-buffer-size", "max-storage-buffer-binding-size"), buffer_bytes)
    return context.Context(context.adapter(), DEFAULT_LIMITS | TINY_LIMITS | sizes)


@pytest.fixture
def tiny_buffer_bytes():
    return 2**17


@pytest.fixture
def tiny_gpu(gpu, monkeypatch, tiny_buffer_bytes):
    """The same on a device so small that every limit splits the work: pages of 16 points, 2 tiles at a time."""
    tiny = _tiny_context(tiny_buffer_bytes)
    tiny.pages.page_points = 16
    monkeypatch.setattr(context, "_shared", tiny)
    return tiny


@pytest.fixture(params=RENDERERS)
def renderer(request):
    """Runs a test once for each renderer, by making it the default."""
    if request.param != "cpu":
        request.getfixturevalue(request.param)
    return request.param


@pytest.fixture(scope="module")
def screen():
    with virtual_screen() as environment:
        yield environment
