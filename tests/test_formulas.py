"""Formulas, beside resvg's picture of what the library itself writes."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
import resvg_py
from PIL import Image

import inkplane as ip
from inkplane.text.formulas import _library
from reference import assert_close, coverage, drawn
from test_export import assert_like_the_png
from test_paths import made

SCHOOL = [
    r"x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}",
    r"a^2 + b^2 = c^2",
    r"\int_0^\pi \sin x \, dx = 2",
    r"\sum_{k=1}^{n} k = \frac{n(n+1)}{2}",
    r"\lim_{h \to 0} \frac{f(x+h) - f(x)}{h}",
    r"e^{i\pi} + 1 = 0",
    r"\binom{n}{k} = \frac{n!}{k!\,(n-k)!}",
    r"{\begin{pmatrix} a & b \\ c & d \end{pmatrix}}^{-1}",
    r"|x| = \begin{cases} x & \text{if } x \geq 0 \\ -x & \text{otherwise} \end{cases}",
    r"\sqrt[3]{27} = 3, \quad \log_2 8 = 3",
    r"\vec{F} = m \vec{a}",
    r"F = G \frac{m_1 m_2}{r^2}",
    r"T = 2\pi \sqrt{\frac{l}{g}}",
    r"\gamma = \frac{1}{\sqrt{1 - v^2/c^2}}",
    r"\nabla \times \mathbf{E} = -\frac{\partial \mathbf{B}}{\partial t}",
    r"g = 9.81\ \mathrm{m/s^2}, \ 90^\circ, \ 50\%",
    r"{}^{14}_{6}\mathrm{C} \to {}^{14}_{7}\mathrm{N} + e^-",
    r"\overline{AB} \perp \overline{CD}, \ x \in \mathbb{R}",
    r"\left( 1 + \frac{1}{n} \right)^n \approx \boxed{e}",
    r"\begin{aligned} 2x + 3 &= 7 \\ x &= 2 \end{aligned}",
]


@pytest.mark.parametrize("tex", SCHOOL)
def test_a_formula_is_what_the_library_sets(tex):
    svg = _library().Latex(tex, size=16, margin=0).svgxml()
    left, top, width, height = map(float, svg.get("viewBox").split())
    size = np.ceil([4 * width + 8, 4 * height + 8]).astype(int)
    svg.attrib |= {
        "width": f"{size[0]}",
        "height": f"{size[1]}",
        "viewBox": f"{left - 1} {top - 1} {size[0] / 4} {size[1] / 4}",
    }
    data = resvg_py.svg_to_bytes(svg_string=ElementTree.tostring(svg, "unicode"))
    theirs = np.asarray(Image.open(io.BytesIO(bytes(data))))[..., 3] / 255
    ours = coverage(made("formula", tex, (4 - 4 * left, 4 - 4 * top), size=64), size.tolist())
    assert np.abs(ours - theirs).sum() < 0.08 * theirs.sum()


def test_a_matrix_takes_a_power():
    assert made("formula", SCHOOL[7][1:].replace("}}", "}"), (0, 0)).bounds == made("formula", SCHOOL[7], (0, 0)).bounds


def test_alignment_angle_and_color(renderer):
    tex = r"\frac{\textcolor{red}{\blacksquare}}{\blacksquare}"
    left, top, right, bottom = made("formula", tex, (0, 0), size=40).bounds
    assert top < -20 and bottom > 20 and 0 <= left < 8
    middle = made("formula", tex, (50, 50), size=40, align="center", valign="middle", angle=90, color="blue")
    assert_close(np.reshape(middle.bounds, (2, 2)).mean(axis=0), 50, 5)
    assert_close(np.ptp(np.reshape(middle.bounds, (2, 2)), axis=0), (bottom - top, right - left), 1e-6)
    assert drawn(middle, (100, 100))[50, [22, 78]].tolist() == [[0, 0, 255, 255], [255, 0, 0, 255]]


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
def test_it_is_shapes_in_a_file(suffix, tmp_path):
    assert_like_the_png(made("formula", SCHOOL[0], (5, 50), size=24), suffix, tmp_path, (0, 0, 240, 80), 2)
    assert not any(
        word in (tmp_path / f"a{suffix}").read_bytes() for word in (b"<text", b"<image", b"/Image", b"FontFile")
    )


@pytest.mark.parametrize(
    ("tex", "place"),
    [
        (r"a + \frak1 + \foo{x}", 14),
        (r"x^{2 + \frac{1}{2}", 3),
        ("a}", 2),
        ("x^2^3 + 1", 4),
        (r"1 + {\frac{a}} + 2", 14),
        (r"\left( a", 1),
        (r"a \begin{nothing} \end{nothing}", 3),
        ("$x$", 1),
        ("50% of x", 3),
        ("a + 你", 5),
        ("x^", 2),
        (r"\def\a{\a\a}\a", 1),
    ],
)
def test_a_fault_is_named_by_its_place(tex, place):
    with pytest.raises(ValueError, match=f"at character {place},"):
        (picture := ip.Picture()).formula(tex, (0, 0))
    assert picture.bounds is None


def test_random_tokens_are_drawn_or_refused():
    tokens = (
        "\\frac \\sqrt { } ^ _ x 2 \\left( \\right) & \\\\ \\text{a} \\hat \\over \\color{red} \\hspace [ ] ' \\not"
    )
    rng, drew = np.random.default_rng(0), 0
    for _ in range(200):
        try:
            drew += coverage(made("formula", " ".join(rng.choice(tokens.split(), 4)), (9, 30)), (60, 60)).any()
        except ValueError as error:
            assert "at character" in str(error)
    assert drew > 10
