"""Layers with effects, beside SciPy's Gaussian and the W3C's formulas; and in SVG and PDF, beside other programs."""

import pickle
import subprocess

import numpy as np
import pypdfium2
import pytest
from scipy import ndimage

import inkplane as ip
from foreign import milton
from inkplane.document.view.viewport import Viewport
from inkplane.items.effects import BLENDS
from inkplane.surface.effects import making
from reference import assert_close, drawn
from support import load_quietly, need_tool, too_big_for_a_tiny_gpu
from test_export import assert_like_the_png, pixels_of
from test_paths import made

pytestmark = pytest.mark.kernels

SIZE = 150, 110
ALL = 0, 0, *SIZE


def scatter(picture, reach=0, seed=0):
    """Much of it lies out of view. It has fine stripes, which a careless blur turns into bands."""
    rng = np.random.default_rng(seed)
    places, scale = rng.uniform(-reach, np.add(SIZE, reach), (40, 2)), 1 + reach / 60
    picture.discs(places, radius=rng.uniform(2, 20, 40) * scale, color=rng.random((40, 4)))
    picture.rects([(x, 20, x + 4, 70) for x in range(0, 150, 9)], color="white")
    picture.rect((-2, 80, 60, 200), color="blue")
    picture.text("Blur", (70, 100), size=30)


def layered(add, *arguments, **effects):
    with (picture := ip.Picture()).layer(**effects):
        add(picture, *arguments)
    return picture


def blurred(add, deviation, *arguments, offset=(0, 0)):
    margin = int(4 * deviation) + 1
    view = ip.View(np.divide(SIZE, 2) - offset)
    sharp = drawn(layered(add, *arguments), np.add(SIZE, 2 * margin).tolist(), view, renderer="cpu").astype("f4")
    sharp = ndimage.gaussian_filter1d(sharp, deviation, axis=0)[margin:-margin]
    return ndimage.gaussian_filter1d(sharp, deviation, axis=1)[:, margin:-margin]


def over(top, bottom):
    return top + bottom * (1 - top[..., 3:] / 255)


@pytest.mark.parametrize("deviation", [0.5, 1, 2.5, 3.99, 4, 7.9, 8, 21, 64, 200])
def test_a_blur_is_scipys(deviation):
    wanted = blurred(scatter, deviation, 3 * deviation)
    assert wanted.max() > 30
    assert_close(drawn(layered(scatter, 3 * deviation, blur=deviation), SIZE), wanted, 3)


@pytest.mark.parametrize(("zoom", "angle", "scale"), [(1, 0, 1), (3, 25, (2, 1)), (100, 0, 1), (10_000, 0, 1)])
@too_big_for_a_tiny_gpu
def test_a_blurred_edge_is_the_error_function_in_any_view(renderer, zoom, angle, scale):
    from scipy.special import ndtr

    picture = layered(lambda own: own.rect((0, -900, 900, 900)), blur=2)
    surface, view = ip.Surface(*SIZE, scale=scale), ip.View((1, 0), zoom, angle)
    surface.draw(picture, view)
    alphas = surface.pixels()[..., 3]
    places = (np.stack(np.indices(alphas.shape)[::-1], axis=-1).reshape(-1, 2) + 0.5) / scale
    assert_close(alphas.ravel(), 255 * ndtr(view.to_canvas(places, SIZE)[:, 0] / 2), 3)


@pytest.mark.parametrize("erases", [False, True])
@too_big_for_a_tiny_gpu
def test_a_shadow_lies_under_its_layer_and_fades_with_it(renderer, erases):
    def card(picture):
        picture.rect((20, 20, 90, 70), radius=9, color=(1, 0.5, 0, 0.8))
        picture.stroke([(0, 0), (60, 90)], width=9, erase=erases)

    shadow = blurred(card, 5, offset=(9, 6))[..., 3:] * (0, 0, 0.6, 0.6)
    picture = layered(card, opacity=0.7, shadow=ip.Shadow((9, 6), 5, (0, 0, 1, 0.6)))
    assert_close(drawn(picture, SIZE), 0.7 * over(drawn(layered(card), SIZE), shadow), 3)


@too_big_for_a_tiny_gpu
def test_effects_come_in_their_order(renderer):
    mask, clip = made("disc", (70, 50), radius=55, color=(1, 0, 0, 0.8)), (30, 0, 150, 90)
    picture = layered(scatter, blur=3, shadow=ip.Shadow((5, 8), 4, "red"), clip=clip, mask=mask, opacity=0.9)
    mask.clear()  # the layer has its own copy
    wanted = over(blurred(scatter, 3), blurred(scatter, 5, offset=(5, 8))[..., 3:] * (1, 0, 0, 1))
    shares = drawn(layered(lambda own: own.disc((70, 50), radius=55), clip=clip), SIZE)[..., 3:] / 255
    assert_close(drawn(picture, SIZE), wanted * shares * 0.8 * 0.9, 3)
    assert_close(drawn(pickle.loads(pickle.dumps(picture)), SIZE), drawn([picture], SIZE), 0)


def luminosity(color):
    return color @ [[0.3], [0.59], [0.11]]


def with_luminosity(color, wanted):
    color = color + wanted - luminosity(color)
    low, high = color.min(axis=-1, keepdims=True), color.max(axis=-1, keepdims=True)
    color = np.where(low < 0, wanted + (color - wanted) * wanted / (wanted - low), color)
    return np.where(high > 1, wanted + (color - wanted) * (1 - wanted) / (high - wanted), color)


def with_saturation(color, other):
    return np.nan_to_num(
        (color - color.min(-1, keepdims=True)) * np.ptp(other, -1, keepdims=True) / np.ptp(color, -1, keepdims=True)
    )


FORMULAS = {
    "normal": lambda b, s: s,
    "multiply": lambda b, s: b * s,
    "screen": lambda b, s: b + s - b * s,
    "overlay": lambda b, s: FORMULAS["hard-light"](s, b),
    "darken": np.minimum,
    "lighten": np.maximum,
    "color-dodge": lambda b, s: np.where(b == 0, 0, np.minimum(1, b / (1 - s))),
    "color-burn": lambda b, s: np.where(b == 1, 1, 1 - np.minimum(1, (1 - b) / s)),
    "hard-light": lambda b, s: np.where(s <= 0.5, b * 2 * s, FORMULAS["screen"](b, 2 * s - 1)),
    "soft-light": lambda b, s: np.where(
        s <= 0.5,
        b - (1 - 2 * s) * b * (1 - b),
        b + (2 * s - 1) * (np.where(b <= 0.25, ((16 * b - 12) * b + 4) * b, np.sqrt(b)) - b),
    ),
    "difference": lambda b, s: abs(b - s),
    "exclusion": lambda b, s: b + s - 2 * b * s,
    "hue": lambda b, s: with_luminosity(with_saturation(s, b), luminosity(b)),
    "saturation": lambda b, s: with_luminosity(with_saturation(b, s), luminosity(b)),
    "color": lambda b, s: with_luminosity(s, luminosity(b)),
    "luminosity": lambda b, s: with_luminosity(b, luminosity(s)),
}


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("blend", BLENDS)
@too_big_for_a_tiny_gpu
def test_each_blend_is_the_w3cs(renderer, blend, earlier):
    """With `earlier`, the ground is on the surface from another draw. Levels and alphas premultiply exactly."""
    rng = np.random.default_rng(0)
    ground, source = np.concatenate(
        [rng.integers(0, 18, (2, 40, 40, 3)) * 15, rng.choice([0, 85, 170, 255, 255], (2, 40, 40, 1))], 3
    )
    surface, picture = ip.Surface(40, 40), made("sprite", ip.Image(ground.astype("u1")), (20, 20))
    if earlier:
        surface.draw(picture)
        picture.clear()
    with picture.layer(0.8, blend=blend):
        picture.sprite(ip.Image(source.astype("u1")), (20, 20))
    surface.draw(picture)
    (b, under), (s, alpha) = np.split(ground / 255, [3], 2), np.split(source / 255 * (1, 1, 1, 0.8), [3], 2)
    if blend == "add":
        wanted = np.minimum(np.dstack([s * alpha + b * under, alpha + under]), 1)
    else:
        with np.errstate(all="ignore"):
            mixed = (1 - under) * s + under * FORMULAS[blend](b, s)
        wanted = np.dstack([alpha * mixed + (1 - alpha) * under * b, alpha + (1 - alpha) * under])
    assert_close(surface.pixels(format="bgra_premultiplied")[..., [2, 1, 0, 3]], 255 * wanted, 2)


def test_items_blend_only_inside_a_layer_that_is_drawn_apart():
    picture = made("rect", ALL, color="red")
    with picture.layer(blend="normal"):
        picture.rect(ALL, color="blue", blend="multiply")
    assert drawn(picture, SIZE)[9, 9].tolist() == [0, 0, 255, 255]


def cards(picture, count=30, **effects):
    """Every kind of item, in layers small enough to share a sheet."""
    rng, image = np.random.default_rng(1), ip.Image(np.random.default_rng(2).random((5, 5, 3)))
    for x, y in rng.uniform(-10, SIZE, (count, 2)):
        with picture.layer(**effects), picture.transform(offset=(x, y), angle=x):
            picture.rect((0, 0, 25, 15), color=ip.Gradient.linear((0, 0), (25, 0), ["red", "gold"]))
            picture.disc((9, 9), radius=6, color=ip.Pattern(image), edge="white")
            picture.shapes([(0, 0), (5, 0), (0, 5)], [(18, 3)], color="blue", units="screen")
            picture.text("ab", (2, 12), size=9, halo="white")
            picture.stroke([(-99, 7), (99, 7)], erase=True) if x > 100 else picture.sprite(image, (20, 12))


@pytest.mark.parametrize("view", [None, ip.View((60, 50), 1.7, 30)])
def test_layers_on_one_sheet_are_as_they_are_alone(view):
    cards(apart := ip.Picture(), blend="normal")
    cards(plain := ip.Picture())
    assert_close(drawn(apart, SIZE, view), drawn(plain, SIZE, view), 4)


def everything(picture):
    scatter(picture, seed=3)
    with picture.layer(blur=6, blend="difference", opacity=0.8):
        scatter(picture, 20)
    cards(picture, 9, shadow=ip.Shadow())
    with picture.layer(mask=layered(scatter, 0, 5, blur=2)), picture.layer(blend="hue"):
        picture.rect((50, 0, 400, 400), color="lime")


@too_big_for_a_tiny_gpu
def test_budgeted_rows_threads_and_bands_show_no_seam(renderer, tmp_path):
    everything(picture := ip.Picture())
    surfaces = [ip.Surface(*SIZE, threads=threads) for threads in (1, 3)]
    for surface in surfaces:
        surface.draw(made("disc", (70, 50), radius=60, color="teal"))
    surfaces[0].draw(picture)
    surfaces[1].draw(picture, ip.View((0, 0)), budget_ms=0)
    assert [surfaces[1].draw(picture, budget_ms=0) for _ in range(4)] == [False] * 3 + [True]
    assert_close(*[surface.pixels(format="bgra_premultiplied") for surface in surfaces], 3)
    whole, part = drawn(picture, SIZE), drawn(picture, (150, 30), ip.View((75, 52)))
    assert_close(part, whole[37:67], 4)


@pytest.mark.parametrize(
    ("effects", "step"), [({"blur": 4}, 0.37), ({"shadow": ip.Shadow()}, 0.37), ({"blend": "hue"}, 1)]
)
def test_a_layer_is_not_drawn_again_under_a_pan_or_beside_a_change(monkeypatch, effects, step):
    added, add = [], making.Batch.add
    monkeypatch.setattr(making.Batch, "add", lambda *arguments: added.append(1) or add(*arguments))
    picture, surface = layered(scatter, 300, **effects), ip.Surface(*SIZE)
    for turn in range(20):
        surface.clear()
        surface.draw([made("disc", (turn, -99)), picture], view := ip.View((75 + turn * step, 55)))
    assert len(added) == 2  # the second has a margin
    assert_close(surface.pixels(format="bgra_premultiplied")[..., [2, 1, 0, 3]], drawn(picture, SIZE, view), 3)
    added.clear()
    surface.draw(layered(scatter, **effects), ip.View((9000, 0)))
    assert not added


@pytest.mark.parametrize("changed", [{"color": "red"}, {"blend": "add"}, {"radius": 9}, {"edge": "red"}])
def test_any_change_inside_draws_it_again(changed):
    surface, picture = ip.Surface(*SIZE), ip.Picture()
    for options in ({}, changed):
        picture.clear()
        with picture.layer(blur=2):
            picture.rects([(9, 9, 50, 50), (30, 30, 70, 70)], **{"color": "#468"} | options)
        surface.clear()
        surface.draw(picture)
    assert_close(surface.pixels(format="bgra_premultiplied")[..., [2, 1, 0, 3]], drawn(picture, SIZE), 0)


def test_bounds_and_transforms():
    def box(picture):
        picture.rect((0, 0, 10, 10))

    assert layered(box, blur=2).bounds == (-6, -6, 16, 16)
    assert layered(box, blur=2, clip=(12, -99, 99, 99)).bounds == (12, -6, 16, 16)
    assert layered(box, shadow=ip.Shadow((20, 0), 1)).bounds == (0, -3, 33, 13)
    assert layered(box, mask=made("rect", (5, 5, 99, 99))).bounds == (5, 5, 10, 10)
    assert layered(box, mask=ip.Picture()).bounds is layered(lambda _: None, blur=3).bounds is None
    with (picture := ip.Picture()).transform(angle=90, scale=2):
        layered(box, shadow=ip.Shadow((20, 0), 1)).add_to(picture, ip.View(), SIZE)
    assert picture.bounds == pytest.approx((-26, 0, 6, 66))


def test_effects_nest_64_deep_and_outlast_a_clear():
    from contextlib import ExitStack

    picture, mask = ip.Picture(), made("rect", ALL)
    with ExitStack() as stack:
        for depth in range(64):
            effects = {"shadow": ip.Shadow((0.1, 0), 0, "#f001")}, {"mask": mask}, {"blend": "screen", "blur": 0.1}
            stack.enter_context(picture.layer(**effects[depth % 3]))
        picture.clear()
        picture.rect((10, 10, 40, 40), color="blue")
        with pytest.raises(ValueError, match="64"), picture.layer(blur=1):
            pass
    assert drawn(picture, SIZE)[20, [20, 99]].tolist() == [[0, 0, 255, 255], [0, 0, 0, 0]]


@pytest.mark.parametrize("zoom", [1e-140, 1e-9, 1, 1e9, 1e140])
@pytest.mark.parametrize("size", [0, 1e-300, 1e9, 1e199])
def test_extreme_numbers_draw_what_lies_over_them(zoom, size):
    picture = layered(scatter, blur=size, shadow=ip.Shadow((size, 0), size), mask=made("disc", (0, 0), radius=1e99))
    picture.disc((0, 0), radius=9, color="red", units="screen")
    assert drawn(picture, (20, 20), ip.View((0, 0), zoom, 9))[10, 10].tolist() == [255, 0, 0, 255]


@pytest.mark.parametrize(
    ("effects", "error"),
    [
        ({"blur": -1}, ValueError),
        ({"blur": np.nan}, ValueError),
        ({"blend": "x"}, ValueError),
        ({"mask": 3}, TypeError),
        ({"shadow": 3}, TypeError),
    ],
)
def test_a_wrong_effect_is_named(effects, error):
    with pytest.raises(error, match=next(iter(effects))):
        ip.Picture().layer(**effects)


def shapes(picture):
    picture.rects([(20, 20, 90, 70), (60, 50, 130, 95)], radius=9, color=["orange", "#06c9"])


EXPORTED = [
    {"blur": 4},
    {"shadow": ip.Shadow((4, 6), 3, "#800c"), "opacity": 0.8},
    {"shadow": ip.Shadow(), "clip": ip.Path().arc((70, 55), 50, 0, 360)},
    {"mask": made("disc", (60, 50), radius=40, color=ip.Gradient.radial((60, 50), 40, ["black", "#0000"]))},
    {"blend": "difference", "opacity": 0.7, "clip": (30, 0, 120, 110), "blur": 1.5},
    *[{"blend": blend} for blend in BLENDS[2:]],
]


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
@pytest.mark.parametrize("effects", EXPORTED, ids=lambda effects: effects.get("blend") or "-".join(effects))
def test_svg_and_pdf_agree_with_the_png(effects, suffix, tmp_path):
    picture = made("rects", [(0, 0, 150, 60), (0, 60, 150, 110)], color=["#4a8", "#d6b"])
    with picture.layer(**effects):
        shapes(picture)
    for name in ("a.png", f"a{suffix}"):
        ip.export(picture, tmp_path / name, region=ALL, scale=2)
    if suffix == ".pdf" and effects.get("blend") in ("hue", "saturation"):  # which poppler 22 gets wrong
        with pypdfium2.PdfDocument(tmp_path / "a.pdf") as read:
            theirs = np.asarray(read[0].render(96 / 72 - 1e-6).to_pil().convert("RGB"))
    else:
        theirs = pixels_of(tmp_path / f"a{suffix}")
    assert np.percentile(np.abs(theirs - pixels_of(tmp_path / "a.png")), 96) <= 4
    if suffix == ".svg" and "clip" not in effects:
        assert b"<image" not in (tmp_path / "a.svg").read_bytes()


def words_in(picture, path):
    ip.export(picture, path, region=ALL)
    if path.suffix == ".svg":
        return path.read_text()
    need_tool("pdftotext", "poppler-utils")
    return subprocess.check_output(["pdftotext", path, "-"], text=True)


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
def test_words_that_are_blurred_masked_or_outside_are_not_in_the_file(suffix, tmp_path):
    picture = layered(lambda own: own.text("blurred", (5, 20)), blur=3)
    with picture.layer(shadow=ip.Shadow()):
        picture.texts(["shown", "outside"], [(5, 40), (5, 130)])
    with picture.layer(mask=made("discs", [(25, 60), (140, 100)], radius=25)):
        picture.texts(["kept", "masked"], [(10, 65), (10, 105)])
    with picture.layer(blend="darken", clip=[(75, 0), (150, 0), (150, 75)]):
        picture.texts(["near", "cut"], [(115, 20), (80, 65)])
    read = words_in(picture, tmp_path / f"a{suffix}")
    assert [word for word in ("blurred", "shown", "outside", "kept", "masked", "near", "cut") if word in read] == [
        "shown",
        "kept",
        "near",
    ]
    assert pixels_of(tmp_path / f"a{suffix}")[15, 20].max() < 240


def test_a_blurred_formula_is_a_picture_in_svg(tmp_path):
    text = words_in(layered(lambda own: own.formula("x=2", (9, 30)), blur=3), tmp_path / "a.svg")
    assert "<image" in text and "<path" not in text


def test_blends_in_a_faded_layer_are_the_same_in_pdf(tmp_path):
    picture = made("rect", (0, 0, 150, 60), color="#4a8")
    with picture.layer(0.6):
        picture.rects([(20, 20, 90, 70), (60, 40, 130, 95)], color=["orange", "#69f"], blend="multiply")
    assert_like_the_png(picture, ".pdf", tmp_path, ALL, 1)


def board():
    document = ip.Document()
    document.layers[0].polygon([(0, 0), (150, 0), (150, 60), (0, 60)], color="#4a8")
    top = document.add_layer()
    top.polygon([(20, 20), (90, 20), (90, 90), (20, 90)], color="orange")
    top.text("secret", (95, 90))
    top.blur, top.blend = 4, "difference"
    return document


def test_a_documents_layers_blur_and_blend_with_history(tmp_path):
    document, picture = board(), made("rect", (0, 0, 150, 60), color="#4a8")
    with picture.layer(blur=4, blend="difference"):
        picture.rect((20, 20, 90, 90), color="orange")
        picture.text("secret", (95, 90))
    assert_close(ip.render(document, SIZE, view=ip.View((75, 55))), ip.render(picture, SIZE), 1)
    assert_close(document.bounds, picture.bounds, 1e-3)
    document.save_as(tmp_path / "a.inkplane")
    document.close()
    with ip.Document(tmp_path / "a.inkplane") as again:
        assert (again.layers[1].blur, again.layers[1].blend) == (4, "difference")
        again.undo(), again.undo()
        assert (again.layers[1].blur, again.layers[1].blend) == (0, None)
        with pytest.raises(ValueError, match="blend"):
            again.layers[1].blend = "erase"


def test_a_viewport_redraws_all_that_a_blur_reaches():
    document, view = board(), ip.View((75, 55), 2)
    document.layers[1].blur, viewport = 15, Viewport(document, 300, 220)
    viewport.update(view)
    document.layers[1].stroke([(120, 30), (125, 30)], width=20, color="white")
    viewport.update(view := ip.View((95, 55), 2))
    assert_close(viewport.surface.pixels(), ip.render([document], (300, 220), view=view), 3)


@pytest.mark.filterwarnings("ignore::inkplane.InkplaneWarning")
@pytest.mark.parametrize("suffix", [".svg", ".pdf", ".inkplane", ".xopp"])
def test_a_blurred_layer_in_every_export(suffix, tmp_path):
    """It hides nothing beneath it, and what lies just under a cover still blurs out."""
    document, path = board(), tmp_path / f"a{suffix}"
    document.layers[1].blend = None
    document.layers[0].text("under", (25, 80), size=12)
    document.layers[1].text("deep", (125, 25), size=6)
    document.add_layer().polygon([(93, 70), (150, 70), (150, 95), (93, 95)], color="red")
    document.layers[2].polygon([(100, -9), (170, -9), (170, 45), (100, 45)], color="red")
    if suffix in (".svg", ".pdf"):
        assert [word in words_in(document, path) for word in ("under", "secret")] == [True, False]
        assert_like_the_png(document, suffix, tmp_path, ALL, 2)
        return
    ip.export(document, path)
    copy = ip.load(path)
    texts = {copy.item(id).text for id in copy.find((0, 0), radius=999, kinds="text")}
    assert texts == ({"under", "secret"} if suffix == ".inkplane" else {"under"})
    if suffix == ".inkplane":
        assert_close(*[ip.render(each, SIZE, view=ip.View((75, 55))) for each in (copy, document)], 2)


def test_miltons_blur_comes_in(tmp_path):
    (tmp_path / "a.mlt").write_bytes(milton(9, blurred=True))
    assert [layer.blur for layer in load_quietly(tmp_path / "a.mlt").layers] == [0, 9, 0]


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
def test_a_layer_of_copies_of_which_nothing_shows_is_exported(suffix, tmp_path):
    with (picture := ip.Picture()).layer(blend="hue"):
        picture.shapes([(0, 0), (9, 0), (0, 9)], [(-30, 20), (170, 20)], color="red")
    picture.rect((60, 40, 90, 70), color="blue")
    assert_like_the_png(picture, suffix, tmp_path, ALL, 1)
