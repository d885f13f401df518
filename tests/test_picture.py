"""What a picture accepts, and what it refuses."""

import numpy as np
import pytest

import inkplane as ip
from oracle import Layer, Stroke
from reference import assert_close, build, drawn, expected

SIZE = 40, 30
PATHS = np.array([[(3, 3), (20, 9), (35, 4)], [(5, 25), (18, 14), (33, 26)]], float)
FLAT = PATHS.reshape(-1, 2)


def made(method, *arguments, **options):
    picture = ip.Picture()
    getattr(picture, method)(*arguments, **options)
    return picture


@pytest.mark.parametrize(
    ("width", "each"),
    [
        (3, [3, 3]),
        ([2, 5], [2, 5]),
        ([[2], [5]], [2, 5]),
        ([[1, 2, 6]], [[1, 2, 6]] * 2),
        ([[1, 2, 6], [4, 1, 3]], [[1, 2, 6], [4, 1, 3]]),
    ],
)
def test_widths_beside_a_block_of_points(width, each):
    assert_close(drawn(made("strokes", PATHS, width=width), SIZE), expected(map(Stroke, PATHS, each), SIZE), 1)


@pytest.mark.parametrize(("width", "each"), [([2, 9, 5], [2, 5]), ([1, 2, 6, 4, 1, 3], [[1, 2, 6], [4, 1, 3]])])
def test_widths_beside_offsets_with_an_empty_stroke(width, each):
    picture = made("strokes", FLAT, [0, 3, 3, 6], width=width)
    assert_close(drawn(picture, SIZE), expected(map(Stroke, PATHS, each), SIZE), 1)


def test_lines_and_discs_are_short_strokes():
    picture = made("lines", PATHS[:, 0], PATHS[:, 2], width=[2, 3], color=["red", "#0000ff80"])
    picture.discs(PATHS[:, 1], radius=[4, 6])
    lines = map(Stroke, PATHS[:, ::2], [2, 3], [(1, 0, 0, 1), (0, 0, 1, 128 / 255)])
    assert_close(drawn(picture, SIZE), expected([*lines, *map(Stroke, PATHS[:, 1:2], [8, 12])], SIZE), 1)


def test_a_line_with_one_end_missing_draws_nothing():
    assert made("lines", [(5, 5)], [(np.nan, 9)]).bounds is None


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "points",
    [
        FLAT.tolist(),
        FLAT.astype(np.uint8),
        FLAT.astype(">f4"),
        FLAT.astype(np.float16),
        FLAT.astype(np.longdouble),
        FLAT.astype(object),
        np.asfortranarray(FLAT),
        np.repeat(FLAT, 2, axis=0)[::2],
        read_only(FLAT),
    ],
)
def test_any_array_like_will_do(points):
    assert_close(drawn(made("stroke", points), SIZE), drawn(made("stroke", FLAT), SIZE), 0)


def test_masked_points_and_rows_of_nan_are_gaps():
    rows = np.insert(np.c_[FLAT, [2] * 6], 3, np.nan, axis=0)
    wanted = expected(map(Stroke, PATHS), SIZE)
    assert_close(drawn(made("stroke", rows[:, :2], width=rows[:, 2]), SIZE), wanted, 1)
    masked = np.ma.array(np.nan_to_num(rows[:, :2]), mask=np.isnan(rows[:, :2]))
    assert_close(drawn(made("stroke", masked), SIZE), wanted, 1)


def test_calls_copy_what_they_are_given():
    points, widths, offsets, colors = FLAT.copy(), np.full(6, 2.0), np.array([0, 3, 6]), np.float32([[0, 0, 0, 1]] * 2)
    picture = made("strokes", points, offsets, width=widths, color=colors)
    for array in (points, widths, offsets, colors):
        array[:] = 0
    assert_close(drawn(picture, SIZE), expected(map(Stroke, PATHS), SIZE), 1)


def test_empty_input_draws_nothing():
    picture = made("stroke", [])
    picture.strokes([])
    picture.strokes([], [0])
    picture.strokes([[], []])
    picture.strokes(np.empty((0, 5, 2)), width=[], color=[])
    picture.lines([], [])
    picture.discs(np.empty((0, 2)), color=np.empty((0, 3)))
    assert picture.bounds is None
    assert not drawn(picture, SIZE).any()


@pytest.mark.parametrize(
    ("color", "pixel"),
    [
        ("RebeccaPurple", (102, 51, 153, 255)),
        ("#f80", (255, 136, 0, 255)),
        ("#ff000080", (255, 0, 0, 128)),
        ("transparent", (0, 0, 0, 0)),
        ((1, 0, 1), (255, 0, 255, 255)),
        ([[0, 1, 0, 0.2]], (0, 255, 0, 51)),
        (np.uint8([1, 2, 3]), (1, 2, 3, 255)),
        (ip.rgb(10, 20, 30), (10, 20, 30, 255)),
        (np.array(["red"], object), (255, 0, 0, 255)),
    ],
)
def test_colors(color, pixel):
    assert (
        tuple(ip.render(made("discs", [(0, 0)], radius=9, color=color), (1, 1), background="transparent")[0, 0])
        == pixel
    )


def test_a_flat_array_is_one_color_and_a_list_may_mix_spellings():
    centers = [(0.5, 0.5), (1.5, 0.5), (2.5, 0.5)]
    assert ip.render(made("discs", centers, radius=0.5, color=[1, 0, 0]), (3, 1)).tolist() == [[[255, 55, 55, 255]] * 3]
    mixed = made("discs", centers, radius=0.5, color=["red", (0, 1, 0), (0, 0, 1, 1)])
    assert ip.render(mixed, (3, 1))[0, :, :3].tolist() == (55 + 200 * np.eye(3)).tolist()  # a dot covers pi / 4


@pytest.mark.parametrize(
    ("method", "arguments", "options", "message"),
    [
        ("stroke", [[(0, np.inf)]], {}, "points"),
        ("stroke", [[1, 2]], {}, "points"),
        ("stroke", [np.zeros((4, 3))], {}, "points"),
        ("stroke", ["text"], {}, "points"),
        ("stroke", [None], {}, "points"),
        ("stroke", [[(1j, 2)]], {}, "points"),
        ("stroke", [[(10**400, 2)]], {}, "points"),
        ("stroke", [FLAT], {"width": -1}, "width"),
        ("stroke", [FLAT], {"width": np.nan}, "width"),
        ("stroke", [FLAT], {"width": [1, 1, np.nan, 1, 1, 1]}, "width"),
        ("stroke", [FLAT], {"width": np.inf}, "width"),
        ("stroke", [FLAT], {"width": [1, 2]}, "width"),
        ("stroke", [FLAT], {"color": (255, 0, 0)}, r"color.*ip\.rgb"),
        ("stroke", [FLAT], {"color": (np.nan, 0, 0)}, "color"),
        ("stroke", [FLAT], {"color": "blurple"}, "color 'blurple'"),
        ("stroke", [FLAT], {"color": (1, 0)}, "color"),
        ("stroke", [FLAT], {"color": None}, "color"),
        ("strokes", [FLAT], {}, "points"),
        ("strokes", [[FLAT, [1, 2]]], {}, "points"),
        ("strokes", [PATHS], {"color": ["red"] * 3}, "color"),
        ("strokes", [PATHS], {"erase": [True] * 3}, "erase"),
        *[
            ("strokes", [FLAT, offsets], {}, "offsets")
            for offsets in ([0, 7], [0, 5], [1, 6], [0, 4, 2, 6], [0, -1, 6], [0, 2.5, 6], [0, np.nan, 6], [], [[0, 6]])
        ],
        ("lines", [FLAT, FLAT[:2]], {}, "starts and ends"),
        ("lines", [FLAT, FLAT * np.inf], {}, "ends"),
        ("discs", [PATHS], {}, "centers"),
        ("discs", [FLAT], {"radius": -1}, "radius"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(method, arguments, options, message):
    picture = made("strokes", PATHS)
    before = drawn(picture, SIZE)
    with pytest.raises(ValueError, match=message):
        getattr(picture, method)(*arguments, **options)
    assert_close(drawn(picture, SIZE), before, 0)


def test_bounds_include_width_and_leave_out_erasers():
    assert build([Stroke([(0, 0), (np.nan, 99), (10, 5)], [2, 0, 6]), Stroke([(50, 50)], erase=True)]).bounds == (
        -1,
        -1,
        13,
        8,
    )


def nested(depth):
    return [Layer(nested(depth - 1))] if depth else [Stroke(FLAT)]


def test_a_layer_past_the_deepest_is_refused_however_it_comes():
    with pytest.raises(ValueError, match="64 deep"):
        build(nested(65))
    outer = ip.Picture()
    with outer.layer(), pytest.raises(ValueError, match="64 deep"):
        build(nested(64)).add_to(outer, ip.View(), SIZE)
    assert outer.bounds is None


def test_layers_close_after_an_error_and_outlive_clear():
    picture = ip.Picture()
    with pytest.raises(KeyError), picture.layer(0.5):
        picture.discs([(9, 9)], radius=50)
        picture.clear()
        picture.stroke(PATHS[0])
        raise KeyError
    picture.stroke(PATHS[1])
    assert_close(drawn(picture, SIZE), expected([Layer([Stroke(PATHS[0])], 0.5), Stroke(PATHS[1])], SIZE), 1)


def test_a_picture_can_be_added_to_a_layer_of_itself():
    contents = [
        Layer([Stroke(PATHS[0], 9), Layer([Stroke(FLAT, 4, (1, 0, 0, 1))], 0.5)], 0.5),
        Stroke(PATHS[1], erase=True),
    ]
    picture = build(contents)
    with picture.layer(0.3):
        picture.add_to(picture, ip.View(), SIZE)
    assert_close(drawn(picture, SIZE), expected([*contents, Layer(contents, 0.3)], SIZE), 1)


def test_strokes_may_be_a_list_of_paths_of_any_lengths():
    paths, ragged, packed = [[(1, 1), (9, 2)], np.array([(3, 9), (5, 5), (9, 9)]), []], ip.Picture(), ip.Picture()
    ragged.strokes(paths, width=[1, 3, 2])
    packed.strokes(np.concatenate(paths[:2]), [0, 2, 5, 5], width=[1, 3, 2])
    pixels = ip.render(ragged, (12, 12))
    assert pixels[..., :3].min() < 128
    assert (pixels == ip.render(packed, (12, 12))).all()
