"""The frame loop with no display, and the demos."""

import signal

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

import inkplane as ip
from inkplane.cli.demo import DEMOS
from inkplane.cli.main import main
from oracle import Stroke
from reference import assert_close, build, expected
from support import python


def count_frames(path, stop_at=None, **options):
    """Frame n is the gray of level 4n."""
    seen = []
    for frame in ip.frames(33, 21, to=path, **options):
        frame.surface.clear(ip.rgb(*[4 * frame.index] * 3))
        seen.append((frame.index, frame.time, frame.dt, frame.fps))
        if frame.index == stop_at:
            break
    return seen


def gif_frames(path):
    with Image.open(path) as gif:
        return [
            (frame.convert("L").getpixel((5, 5)) // 4, frame.info["duration"]) for frame in ImageSequence.Iterator(gif)
        ]


@pytest.mark.parametrize(("fps", "stride"), [(60, 2), (None, 2), (50, 1), (24, 1)])
def test_a_gif_keeps_true_time(fps, stride, tmp_path):
    rate = fps or 60
    assert count_frames(tmp_path / "a.gif", fps=fps, seconds=1) == [(n, n / rate, 1 / rate, rate) for n in range(rate)]
    indices, durations = zip(*gif_frames(tmp_path / "a.gif"), strict=True)
    assert indices == tuple(range(0, rate, stride))
    assert sum(durations) == 1000
    assert min(durations) >= 20


def test_a_gif_of_few_colors_is_exact(tmp_path):
    ramp, picture = np.dstack([[np.arange(256, dtype=np.uint8)]] * 3), ip.Picture()
    picture.sprites(ip.Image(ramp), [(128, 0.5)])
    for frame in ip.frames(256, 1, to=tmp_path / "a.gif", seconds=0.01):
        frame.surface.draw(picture)
    with Image.open(tmp_path / "a.gif") as gif:
        assert_close(gif.convert("RGB"), ramp, 0)


def test_an_mp4_has_every_frame_even_at_an_odd_size(tmp_path):
    count_frames(tmp_path / "a.mp4", fps=30, seconds=1)
    with av.open(tmp_path / "a.mp4") as video:
        frames = [(frame.time, frame.to_ndarray(format="rgb24")[5, 5, 0]) for frame in video.decode()]
    assert_close([time for time, _ in frames], np.arange(30) / 30, 1e-6)
    assert_close([gray for _, gray in frames], np.arange(30) * 4, 3)


def test_break_finishes_the_file(tmp_path):
    count_frames(tmp_path / "a.gif", 3, fps=10, seconds=100)
    count_frames(tmp_path / "a.png", 3, seconds=100)
    assert gif_frames(tmp_path / "a.gif") == [(n, 100) for n in range(4)]
    with Image.open(tmp_path / "a.png") as image:
        assert image.getpixel((0, 0)) == (12, 12, 12, 255)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_loop_still_held_at_exit_is_finished(tmp_path):
    python(
        "-c", "import inkplane as ip\nloop = ip.frames(9, 9, to='a.gif', seconds=9)\nfor _ in loop: break", cwd=tmp_path
    )
    assert len(gif_frames(tmp_path / "a.gif")) == 1


def test_ctrl_c_ends_the_loop_after_the_frame(tmp_path):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    for frame in ip.frames(9, 9, fps=10, to=tmp_path / "a.gif", seconds=100):
        if frame.index == 2:
            signal.raise_signal(signal.SIGINT)
    assert signal.signal(signal.SIGINT, previous) is signal.default_int_handler
    assert sum(duration for _, duration in gif_frames(tmp_path / "a.gif")) == 300


@pytest.mark.parametrize("scale", [3, 0.5, (0.5, 1)])
def test_render_scale_changes_the_pixels_drawn_but_not_the_picture(scale, tmp_path):
    disc = [Stroke([(25, 18)], 24)]
    for frame in ip.frames(60, 40, render_scale=scale, to=tmp_path / "a.png", seconds=0.01):
        frame.surface.draw(build(disc))
        assert frame.surface.size == (60, 40)
        assert frame.surface.pixels().shape[1::-1] == tuple(np.multiply((60, 40), scale))
    with Image.open(tmp_path / "a.png") as image:
        assert np.abs(np.asarray(image) - expected(disc, (60, 40)))[..., 3].mean() < (0.3 if scale == 3 else 5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": "a.avi", "seconds": 1}, r"\.gif"),
        ({"to": "a.gif"}, "seconds"),
        ({"fps": 0}, "fps"),
        ({"render_scale": -1}, "render_scale"),
    ],
)
def test_bad_arguments_are_refused_at_the_call(options, message):
    with pytest.raises(ValueError, match=message):
        ip.frames(9, 9, **options)


def test_a_bad_path_is_refused_before_the_first_frame(tmp_path):
    with pytest.raises(ip.InkplaneError, match="nowhere"):
        next(ip.frames(9, 9, to=tmp_path / "nowhere" / "a.gif", seconds=1))


@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_is_listed_and_draws(name, tmp_path, capsys):
    assert main(["demo"]) == 0
    assert name in capsys.readouterr().out
    assert main(["demo", name, "-o", str(tmp_path / "a.png"), "--seconds", "0.2"]) == 0
    with Image.open(tmp_path / "a.png") as image:
        assert len(image.getcolors(10**6)) > 100
    assert main(["demo", "nonesuch"]) == 2
