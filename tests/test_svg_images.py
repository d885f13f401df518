"""SVG pictures as images: in sprites, patterns, documents and the command, and in the files that they go out in."""

import subprocess

import numpy as np
import PIL.Image
import pytest

import inkplane as ip
from inkplane.cli.main import main
from inkplane.images.svg import Svg
from reference import assert_close, coverage, drawn
from support import need_tool, sample
from test_export import assert_like_the_png, pixels_of
from test_paths import made

DISC = '<circle cx="5" cy="5" r="4"/>'
LOGO = """<!-- secret comment --><title>secret title</title><metadata><a>secret</a></metadata>
<script>secret()</script><style>.gone {display: none} circle.round {fill: url(#secret-id)} .secret {fill: red}</style>
<defs><linearGradient id="secret-id"><stop stop-color="red"/><stop offset="1" stop-color="blue"/></linearGradient>
<path id="unused" d="M77 77H78"/><rect id="used" width="2" height="2"/></defs>
<text class="gone">secret</text><g opacity="0"><path d="M77 77"/></g><g visibility="hidden"><text>secret</text></g>
<text style="fill: none">secret</text>
<a href="https://secret.example"><circle class="round" cx="5" cy="5" r="4" onclick="secret()" data-by="secret"/></a>
<use href="#used"/>"""


@pytest.fixture
def svg(tmp_path):
    def write(body, head='viewBox="0 0 10 10"', encoding="utf-8"):
        (path := tmp_path / "logo.svg").write_text(
            f'<svg xmlns="http://www.w3.org/2000/svg" {head}>{body}</svg>', encoding
        )
        return path

    return write


@pytest.mark.parametrize("way", ["scale", "zoom", "transform", "pattern", "document"])
def test_it_is_sharp_however_it_is_enlarged(svg, way):
    image, view = ip.Image(svg(DISC)), ip.View((5, 5), 20) if way == "zoom" else None
    thing = made("sprite", image, (100, 100), scale=20) if way == "scale" else made("sprite", image, (5, 5))
    if way == "transform":
        with (outer := ip.Picture()).transform(scale=20):
            thing.add_to(outer, ip.View(), (1, 1))
        thing = outer
    elif way == "pattern":
        thing = made("rect", (0, 0, 200, 200), color=ip.Pattern(image, scale=20))
    elif way == "document":
        (thing := ip.Document()).layers[0].image(svg(DISC), (0, 0, 200, 200))
    wanted = ip.render(made("disc", (100, 100), radius=80), (200, 200))
    assert image.size == (10, 10)
    assert_close(ip.render(thing, (200, 200), view=view), wanted, 70)


def test_each_octave_is_drawn_once_and_only_for_what_is_in_view(svg, monkeypatch):
    image, sizes, draw = ip.Image(svg(DISC)), [], Svg.drawn
    monkeypatch.setattr(Svg, "drawn", lambda own, *size: sizes.append(size[0]) or draw(own, *size))
    for zoom in np.linspace(1, 7, 20):
        drawn(made("sprite", image, (0, 0)), (40, 40), ip.View((0, 0), zoom))
    drawn(made("sprite", image, (0, 0)), (40, 40), ip.View((99, 0), 200))
    assert sizes == [20, 40, 80]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_reads_no_other_file(svg, tmp_path, encoding):
    PIL.Image.new("RGB", (4, 4), "red").save(other := tmp_path / "other.png")
    with pytest.warns(ip.InkplaneWarning, match="outside the file"):
        body = "".join(f'<image href="{name}" width="10" height="10"/>' for name in (other, "other.png"))
        image = ip.Image(svg(body + '<rect width="1" height="1"/>', encoding=encoding))
    assert coverage(made("sprite", image, (5, 5)), (10, 10)).sum() == 1


@pytest.mark.parametrize(
    ("body", "head"),
    [
        ("<g>", 'viewBox="0 0 1 1"'),
        ("", 'width="1e9" height="1"'),
        ("", ""),
        ("<g>" * 9999 + "</g>" * 9999, 'viewBox="0 0 1 1"'),
    ],
    ids=range(4),
)
def test_a_damaged_one_is_an_error_that_names_it(svg, body, head):
    with pytest.raises(ip.InkplaneError, match=r"logo\.svg"):
        ip.Image(svg(body, head))


@pytest.mark.parametrize("in_document", [False, True])
def test_it_goes_out_as_vectors_with_nothing_hidden(svg, tmp_path, in_document):
    thing = made("sprites", ip.Image(svg(LOGO)), [(50, 50), (150, 50)], scale=9, angle=[0, 30])
    if in_document:
        (thing := ip.Document()).layers[0].image(svg(LOGO), (10, 10, 190, 90))
        ip.export(thing, tmp_path / "a.inkplane")
        copy = ip.load(tmp_path / "a.inkplane")
        assert b"circle" in copy.item(0).data and b"secret" not in copy.item(0).data
        assert_close(ip.render(copy, (200, 100)), ip.render(thing, (200, 100)), 2)
    assert_like_the_png(thing, ".svg", tmp_path, (-20, -20, 220, 120))
    text = (tmp_path / "a.svg").read_text()
    assert [word in text for word in ("<circle", "secret", "M77", "<image")] == [True, False, False, False]
    assert_like_the_png(thing, ".pdf", tmp_path, (-20, -20, 220, 120), 2)


def test_one_that_is_cut_goes_out_as_pixels(svg, tmp_path):
    ip.export(made("sprite", ip.Image(svg(LOGO)), (50, 50), scale=9), tmp_path / "a.svg", region=(0, 0, 40, 99))
    assert "<circle" not in (text := (tmp_path / "a.svg").read_text()) and "<image" in text


@pytest.mark.parametrize("name", ["flag-br", "flag-es", "flag-kr", "flag-mx", "flag-pt", "material_design_icons"])
def test_real_files_look_as_chromium_draws_them(name, tmp_path):
    need_tool("chromium", "chromium")
    path = sample(f"vector/svg/{name}.svg")
    assert main(["render", str(path), "-o", str(tmp_path / "ours.png"), "--width", "600"]) == 0
    ours = PIL.Image.open(tmp_path / "ours.png").convert("RGB")
    (tmp_path / "a.html").write_text(f'<body style="margin: 0"><img src="{path.as_uri()}" width="600">')
    flags = [
        "--headless",
        "--no-sandbox",
        "--hide-scrollbars",
        f"--user-data-dir={tmp_path}/profile",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    shot = [
        f"--screenshot={tmp_path}/theirs.png",
        f"--window-size=800,{ours.height + 300}",
        (tmp_path / "a.html").as_uri(),
    ]
    subprocess.run(["chromium", *flags, *shot], check=True, capture_output=True, timeout=120)
    theirs = PIL.Image.open(tmp_path / "theirs.png").convert("RGB").crop((0, 0, *ours.size))
    assert np.abs(np.asarray(ours.reduce(6), float) - np.asarray(theirs.reduce(6))).mean() < 3
    assert main(["render", str(path), "-o", str(tmp_path / "a.svg"), "--width", "600"]) == 0
    assert b"<image" not in (tmp_path / "a.svg").read_bytes()
    assert np.abs(pixels_of(tmp_path / "a.svg")[: ours.height - 1] - np.asarray(ours)[:-1]).mean() < 10
