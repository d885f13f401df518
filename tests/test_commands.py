"""Single calls, layers, transforms and pictures in pictures, which all wait as commands; path data; and ellipses."""

import contextlib
import pickle

import numpy as np
import pytest
import svg.path

import inkplane as ip
from support import assert_no_garbage, items_of, mutations

pytestmark = pytest.mark.kernels
SIZE = 120, 90
IMAGE = ip.Image(np.random.default_rng(0).integers(0, 256, (24, 20, 4), np.uint8))
FORMS = {
    "tuples": lambda values: tuple(map(tuple, values.tolist()) if values.ndim == 2 else values.tolist()),
    "lists": np.ndarray.tolist,
    "arrays": np.asarray,
    "float32": lambda values: values.astype(np.float32),
    "scalars": lambda values: [tuple(row) for row in values] if values.ndim == 2 else tuple(values),
    "strided": lambda values: values.repeat(2, axis=-1)[..., ::2],
}
PENS = [{}, {"cap": "butt", "join": "miter"}, {"softness": 1}, {"closed": True}, {"units": "screen", "blend": "add"}]
PENS += [{"dash": [5, 2], "dash_offset": 3, "cap": "square"}, {"dash": np.array([3.0, 4])}]
NOWHERE = np.full((5, 2), np.nan)


def drawn(picture, **options):
    return ip.render(picture, SIZE, **options).astype(int)


def add_one(single, bulk, rng, form):
    """The bulk call has a second item, which is nowhere, so that it writes its own rows."""
    points, pen, size = rng.integers(0, 360, (5, 2)) / 4, PENS[rng.integers(len(PENS))], int(rng.integers(1, 9))
    a, b, c, d, _ = points
    color = ["teal", form(np.array([1, 0.5, 0, 0.75])), np.uint8([9, 99, 200]), None][rng.integers(4)]
    color = ip.Gradient.radial(form(a), 40, ["red", (0, 0, 1, 0.5)], [0.25, 1]) if color is None else color
    path, empty = ip.Path().move_to(form(a)).quad_to(form(b), form(c)).close().arc(form(d), 20, 9, 200), ip.Path()
    match rng.integers(11):
        case 0:
            single.disc(form(a), radius=size, color=color)
            bulk.discs([a, NOWHERE[0]], radius=size, color=color)
        case 1:
            single.line(form(a), form(b), width=size, color=color, **pen)
            bulk.lines([a, NOWHERE[0]], [b, NOWHERE[0]], width=size, color=color, **pen)
        case 2:
            single.rect(form(np.r_[a, b]), radius=size - 1, color=color, blend="multiply")
            bulk.rects([np.r_[a, b], [np.nan] * 4], radius=size - 1, color=color, blend="multiply")
        case 3:
            single.ellipse(form(a), form(b / 4), angle=size * 10, color=color)
            bulk.ellipses([a, NOWHERE[0]], b / 4, angle=size * 10, color=color)
        case 4:
            single.stroke(form(points), width=size, color=color, **pen)
            bulk.strokes([points, NOWHERE], width=size, color=color, **pen)
        case 5:
            widths, tints = np.arange(5.0) + size, rng.integers(0, 5, (5, 4)) / 4
            single.stroke(form(points), width=form(widths), color=form(tints), erase=size > 6)
            bulk.strokes([points, NOWHERE], width=[widths] * 2, color=np.array([tints] * 2), erase=size > 6)
        case 6:
            single.stroke(path, width=size, color=color, **pen)
            bulk.strokes([path, empty], width=size, color=color, **pen)
        case 7:
            single.polygon(path, color=color, rule="evenodd")
            bulk.polygons([path, empty], color=color, rule="evenodd")
        case 8:
            rings = np.r_[points, NOWHERE[:1], points[:3] / 2]
            single.polygon(form(rings), color=color)
            bulk.polygons([rings, NOWHERE], color=color)
        case 9:
            single.sprite(IMAGE, form(a), angle=size, scale=form(np.array([0.25, -1.5])))
            bulk.sprites(IMAGE, [a, NOWHERE[0]], angle=size, scale=[(0.25, -1.5)])
        case 10:
            single.text("Zürich", form(a), size=size + 8, halo="gold")
            bulk.texts(["Zürich"], [a], size=size + 8, halo="gold")


def add_nested(single, bulk, rng, form, depth=3):
    for _ in range(4):
        if not depth or rng.random() < 0.5:
            add_one(single, bulk, rng, form)
            continue
        offset, angle, opacity = rng.integers(-9, 9, 2) * 1.0, int(rng.integers(-20, 20)), rng.choice([1, 0.5])
        clip = [np.array([8.0, 9, 99, 70]), np.array([(0, 0), (130, 9), (50, 99.0)])][rng.integers(2)]
        with contextlib.ExitStack() as blocks:
            for picture, own in ((single, form), (bulk, np.ma.asarray)):
                blocks.enter_context(picture.transform(offset=own(offset), angle=angle, scale=(0.75, 1.25)))
                blocks.enter_context(picture.layer(opacity, clip=own(clip)))
            add_nested(single, bulk, rng, form, depth - 1)


@pytest.mark.parametrize("form", FORMS)
def test_any_mix_of_single_calls_draws_as_bulk_calls_do(form):
    for seed in range(12):
        single, bulk = ip.Picture(), ip.Picture()
        add_nested(single, bulk, np.random.default_rng(seed), FORMS[form])
        assert single.bounds == pytest.approx(bulk.bounds)
        assert abs(drawn(single) - drawn(bulk)).max() <= 1 < np.ptp(drawn(bulk))


@pytest.mark.parametrize("seed", range(6))
def test_pictures_added_many_times_over_draw_as_their_calls_do(seed):
    parts, whole, direct = [ip.Picture(), ip.Picture()], ip.Picture(), ip.Picture()
    for turn in range(7):
        if turn in (0, 1, 4):  # so that it has changed since it was last added
            parts[turn % 2].clear()
            add_nested(parts[turn % 2], ip.Picture(), np.random.default_rng([seed, turn]), np.asarray, 1)
        placed = {"offset": (9 * turn, 5 * turn), "angle": 5 * turn, "scale": 1 - turn / 10}
        with whole.transform(**placed), whole.layer(0.9), direct.transform(**placed), direct.layer(0.9):
            parts[turn % 2].add_to(whole, ip.View(), SIZE)
            own = np.random.default_rng([seed, 1 if turn % 2 else turn // 4 * 4])
            add_nested(direct, ip.Picture(), own, np.asarray, 1)
    parts[0].clear()
    assert abs(drawn(whole) - drawn(direct)).max() <= 1 < np.ptp(drawn(direct))
    assert (drawn(pickle.loads(pickle.dumps(whole))) == drawn(whole)).all()


def test_a_call_that_a_transform_overflows_raises_and_adds_nothing():
    (picture := ip.Picture()).disc((1, 1))
    (far := ip.Picture()).disc((1e280, 0))
    calls = [
        lambda: picture.disc((1e280, 0)),
        lambda: picture.stroke(ip.Path("M0 0L1e280 0")),
        lambda: picture.polygon(np.array([(0, 0), (1e280, 0), (9, 9)] * 9)),
        lambda: picture.rect((0, 0, 9, 9), color=ip.Gradient.radial((1e280, 0), 9, ["red", "blue"])),
        lambda: picture.layer(clip=(0, 0, 1e280, 9)).__enter__(),
        *[lambda: far.add_to(picture, ip.View(), SIZE)] * 3,
    ]
    with picture.transform(scale=1e40):
        for call in calls:
            with pytest.raises(ValueError, match="largest numbers"):
                call()
    picture.disc((3, 1))
    assert (picture.bounds, items_of(picture).layers.tolist()) == ((0, 0, 4, 2), [0, 0])


def test_many_commands_keep_their_order_their_layers_and_their_transforms():
    picture, count = ip.Picture(), 20_000
    for index in range(count):
        with picture.transform(offset=(index, 0)), picture.layer(clip=(0, 0, 1, 1)):
            picture.disc((0, index))
    items = items_of(picture)
    assert (items.points[5::6] == np.arange(count)[:, None]).all()
    assert (items.layers == np.arange(1, count + 1).repeat(2)).all() and not items.parents.any()


def test_steady_frames_of_commands_make_no_garbage():
    picture, part, surface = ip.Picture(), ip.Picture(), ip.Surface(*SIZE, renderer="cpu")
    part.disc((0, 0))

    def frame():
        picture.clear()
        for x in range(20):
            with picture.transform(offset=(x, 0), angle=x), picture.layer(clip=(0, 0, 9, 9)):
                picture.rect((0, 0, 9, 9), radius=2, color=ip.Gradient.linear((0, 0), (9, 0), ["red", "blue"]))
                picture.stroke(ip.Path().arc((0, 0), 9, 0, 99), dash=[1, 2], dash_offset=x)
                part.add_to(picture, None, SIZE)
        surface.draw(picture)

    assert_no_garbage(frame, most_bytes=128 * 1024)  # the commands that wait


@pytest.mark.parametrize("tiny_buffer_bytes", [2**20])
def test_layers_clips_and_transforms_nest_64_deep(renderer, tiny_buffer_bytes):
    picture = ip.Picture()
    picture.rect((0, 0, *SIZE), color=(1, 1, 0))
    with contextlib.ExitStack() as blocks:
        for _ in range(64):
            blocks.enter_context(picture.transform(offset=(1, 0)))
            blocks.enter_context(picture.layer(0.99, clip=(0, 0, 200, 80)))
            picture.rect((-200, 10, 200, 20), color="blue")
        picture.rect((-200, 30, 200, 58), color="black")
        picture.rect((-200, 75, 200, 99), color="black")
        picture.stroke([(0, 50), (99, 50)], width=8, erase=True)
        picture.rect((-200, 60, 200, 70), color="red", blend="multiply")
    pixels, left = drawn(picture), 255 * (1 - 0.99**64)
    assert (
        abs(pixels[40, 90] - (left, left, 0, 255)).max() <= 1 and abs(pixels[65, 90] - (255, left, 0, 255)).max() <= 1
    )
    assert abs(pixels[15, 90] - (2.55, 2.55, 252.45, 255)).max() <= 1
    assert [pixels[place].tolist() for place in ((40, 62), (85, 90), (50, 90))] == [[255, 255, 0, 255]] * 3


@pytest.mark.parametrize("angle", [0, 30, 90])
def test_an_ellipse_holds_the_points_that_its_equation_does(angle, renderer):
    (picture := ip.Picture()).ellipse((60, 45), (40, 15), angle=angle)
    x, y = np.meshgrid(*[(np.arange(8 * side) + 0.5) / 8 - side / 2 for side in SIZE])
    own = (x + 1j * y) * np.exp(-1j * np.radians(angle))
    inside = ((own.real / 40) ** 2 + (own.imag / 15) ** 2 < 1).reshape(90, 8, 120, 8).mean(axis=(1, 3))
    assert abs(drawn(picture)[..., 0] - 255 * (1 - inside)).max() < 32
    across, down = abs(np.array([40 * np.cos(np.radians(angle)), 15 * np.sin(np.radians(angle))]))
    assert picture.bounds[2] == pytest.approx(60 + np.hypot(across, down), abs=1e-3)


@pytest.mark.parametrize(
    ("name", "wrong"), [("radii", (-1, 2)), ("radii", (1, 2, 3)), ("angle", np.nan), ("center", (np.inf, 0))]
)
def test_a_wrong_ellipse_is_named(name, wrong):
    with pytest.raises(ValueError, match=name):
        (picture := ip.Picture()).ellipse(**{"center": (0, 0), "radii": (1, 2), name: wrong})
    assert picture.bounds is None


def random_path_data(rng):
    def number(low=-40):
        return rng.choice(["{:.0f}", "{:.2f}", "{:.3e}", "{!r}"]).format(float(rng.uniform(low, 60)))

    words = [f"M{number()},{number()}"]
    for letter in rng.choice(list("mlhvcsqtazMLHVCSQTAZ"), 8):
        count = {"h": 1, "v": 1, "c": 6, "s": 4, "q": 4, "z": 0}.get(letter.lower(), 2)
        words.append(letter)
        for _ in range(rng.integers(1, 3)):
            if letter in "aA":
                words += [number(1), number(1), number(), *map(str, rng.integers(0, 2, 2))]
            words += [number() for _ in range(count)]
    return " ".join(words)


def test_path_data_is_read_as_another_reader_reads_it():
    for seed in range(60):
        data, ours, theirs = random_path_data(np.random.default_rng(seed)), ip.Picture(), ip.Picture()
        ours.stroke(ip.Path(data), width=3)
        for segment in svg.path.parse_path(data):
            if not isinstance(segment, svg.path.Move):
                places = np.array([segment.point(share) for share in np.linspace(0, 1, 120)])
                theirs.stroke(np.c_[places.real, places.imag], width=3)
        assert ours.bounds == pytest.approx(theirs.bounds, abs=0.3), data
        view = ip.View.fit(theirs.bounds, SIZE)
        assert (abs(drawn(ours, view=view) - drawn(theirs, view=view)) > 130).mean() < 1e-3, data


@pytest.mark.parametrize("text", ["0.1", "-.5e-3", "+7.", "123456.789012345", "1E22", "00012", "1e-300", "9" * 40])
def test_numbers_in_path_data_are_read_as_python_reads_them(text):
    (picture := ip.Picture()).stroke(ip.Path(f"M0 0H{text}"))
    assert items_of(picture).points[1, 0] == pytest.approx(
        float(text), rel=5e-16 * (len(text) > 20 or "300" in text), abs=0
    )


def test_a_path_goes_on_from_its_data_and_needs_no_gaps_in_it():
    ours, theirs = ip.Picture(), ip.Picture()
    ours.stroke(ip.Path("M1-2.5.5.5a9 9 0 014 4").line_to((30, 30)).close())
    theirs.stroke(ip.Path("M 1 -2.5 L 0.5 0.5 A 9 9 0 0 1 4.5 4.5 L 30 30 Z"))
    assert np.array_equal(items_of(ours).points, items_of(theirs).points, equal_nan=True)


def test_damaged_path_data_is_drawn_or_refused():
    refused = 0
    for data in mutations(random_path_data(np.random.default_rng(0)).encode(), 400):
        try:
            path = ip.Path(data.decode("latin-1"))
        except ValueError as error:
            refused += "data" in str(error)
        else:
            (picture := ip.Picture()).polygon(path)
            assert not np.isinf(items_of(picture).points).any()
    assert 100 < refused < 400
