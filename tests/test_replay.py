"""A document's history as a film."""

import av
import numpy as np
import PIL.Image
import pytest

import inkplane as ip
from inkplane.document.replay import Replay
from inkplane.document.view.viewport import Viewport
from inkplane.formats.film.clip import Mp4
from support import ROOT

SIZE, VIEW = (200, 100), ip.View((100, 50))


@pytest.fixture
def clock(monkeypatch):
    now = [1000.0]
    monkeypatch.setattr("inkplane.document.model.history.time", type("Clock", (), {"time": lambda: now[0]}))
    return now


def shown(replay, viewport, seconds):
    viewport.show_draft(*replay.seek(seconds))
    viewport.update(VIEW)
    return viewport.surface.pixels()


def reach(pixels, row):
    """How far the ink in a row goes."""
    return int((pixels[row, :, 0] < 128).sum())


def frames_of(path):
    with av.open(str(path)) as film:
        return [frame.to_ndarray(format="rgb24") for frame in film.decode(video=0)]


def test_the_pace_is_true_and_long_pauses_are_cut(clock):
    document = ip.Document()
    for row, pause in ((20, 0), (40, 0.5), (60, 3600)):
        clock[0] += pause + 2
        document.layers[0].stroke([(0, row), (50, row), (200, row)], times=[0, 1, 2])
    replay = Replay(document)
    viewport = Viewport(replay.document, *SIZE)
    assert replay.duration == 2 + 2.5 + 3
    for seconds, wanted in (
        (0.5, [25, 0, 0]),
        (7, [200, 200, 125]),
        (2.4, [200, 0, 0]),
        (4, [200, 125, 0]),
        (0, [0] * 3),
    ):
        pixels = shown(replay, viewport, seconds)
        assert [reach(pixels, row) for row in (20, 40, 60)] == pytest.approx(wanted, abs=1)
    assert (len(document.layers[0]), document.redo()) == (3, False)


@pytest.mark.kernels
def test_scrubbing_in_any_order_shows_each_step_as_it_was(clock):
    document, rng, pictures = ip.Document(), np.random.default_rng(0), []
    layer = document.layers[0]
    steps = [
        lambda: layer.stroke(rng.uniform(0, 100, (3, 2)), width=5, times=[0, 0, 0]),
        lambda: document.transform(layer.items[::2], offset=(9, 2), angle=3),
        lambda: document.delete(layer.items[:1]),
        lambda: document.recolor(layer.items[-2:], rng.random(3)),
        lambda: setattr(document, "background", rng.random(3)),
        lambda: (layer.stroke([(0, 0), (200, 100)]), document.undo(), steps[0]()),
    ]
    for kind in [0, 0, 0, *rng.integers(0, len(steps), 30)]:
        clock[0] += 9
        steps[kind]()
        pictures.append(ip.render(document, SIZE, view=VIEW))
    assert (pictures[2] != pictures[2][0, -1]).any()  # the first three steps draw
    replay = Replay(document)
    viewport = Viewport(replay.document, *SIZE)
    for step in rng.permutation(len(pictures)):  # each but the first follows a pause that was cut to a second
        assert (shown(replay, viewport, step + 0.5) == pictures[step]).all()


def test_a_version_1_history_plays_at_an_even_pace():
    replay = Replay(ip.load(ROOT / "tests" / "data" / "version-1.inkplane"))
    counts = [replay.seek(seconds) and len(replay.document.find()) for seconds in np.linspace(0, replay.duration, 50)]
    assert counts[0] == 0 and counts[-1] == 3 and 1 < replay.duration < 3


@pytest.mark.parametrize("suffix", ["mp4", "gif"])
def test_a_film_shows_the_drawing_being_made(suffix, tmp_path):
    document, path = ip.Document(), tmp_path / f"lesson.{suffix}"
    document.layers[0].stroke([(0, 50), (200, 50)], width=9, times=[0, 4])
    ip.export(document, path, region=(0, 0, *SIZE), speed=2)
    with av.open(str(path)) as film:
        frames = [(frame.time, reach(frame.to_ndarray(format="rgb24"), 50)) for frame in film.decode(video=0)]
        assert film.duration / 1e6 == pytest.approx(3, abs=0.1)
    assert len(frames) > 20
    assert [ink for _, ink in frames] == pytest.approx([min(100 * time + 4, 200) for time, _ in frames], abs=5)


def test_the_view_follows_the_work(tmp_path):
    document = ip.Document()
    for left, color in ((0, "red"), (1e6, "blue")):
        document.layers[0].strokes([[(left + x, 0), (left + x, 30)] for x in range(0, 100, 20)], width=8, color=color)
    ip.export(document, tmp_path / "a.mp4", size=(160, 90))
    frames = np.array(frames_of(tmp_path / "a.mp4")).astype(int)
    reds, blues = ((sign * (frames[..., 0] - frames[..., 2]) > 100).sum(axis=(1, 2)) for sign in (1, -1))
    assert reds[20] > 100 and blues[20] == reds[-1] == 0 and blues[-1] > 100


@pytest.mark.parametrize(
    ("options", "name"), [({"speed": 0}, "speed"), ({"speed": 1e-9}, "speed"), ({"size": (9e9, 1)}, "size")]
)
def test_a_bad_option_is_named_and_writes_nothing(options, name, tmp_path):
    document = ip.Document()
    document.layers[0].stroke([(0, 0)])
    with pytest.raises(ValueError, match=name):
        ip.export(document, tmp_path / "a.gif", **options)
    ip.export(ip.Document(), tmp_path / "empty.gif")
    assert [each.name for each in tmp_path.iterdir()] == ["empty.gif"]


@pytest.mark.parametrize("size", [(64, 48), (1280, 720)])
def test_an_mp4_says_what_its_colors_mean(size, tmp_path):
    with open(tmp_path / "a.mp4", "wb") as file:
        clip, image = Mp4(file, size, 30), PIL.Image.new("RGBA", size, (0, 200, 0, 255))
        clip.add(0, image)
        clip.finish(1, image)
    with av.open(str(tmp_path / "a.mp4")) as film:
        frame = next(film.decode(video=0))
    luma = 16 + 219 * 0.7152 * 200 / 255  # by BT.709
    assert (frame.colorspace, frame.to_ndarray()[9, 9]) == (1, pytest.approx(luma, abs=1))
