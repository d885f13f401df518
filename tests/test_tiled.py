"""Flat maps, beside Tiled's own rasteriser."""

import os
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import PIL.Image
import pytest

import inkplane as ip
from inkplane.cli.main import main
from inkplane.mode7 import Camera, Ground, TileMap
from support import need_tool, sample

pytestmark = pytest.mark.kernels
CELLS = "1,2,3,0,4,2147483649,1073741826,3,4,1,0,2,3,3,1,4,2,0,1,2"
LAYER = '<layer name="a" width="5" height="4" {}><data encoding="csv">' + CELLS + "</data></layer>"
PLAIN = LAYER.format("")
OBJECTS = """<objectgroup name="o" opacity="0.5"><object id="1" gid="2" x="40" y="50" width="32" height="24"/>
<object id="2" gid="2147483651" x="64" y="20" width="32" height="24" rotation="90"/></objectgroup>"""
IMAGE = '<imagelayer name="i" offsetx="{}" offsety="6" {}><image source="sheet.png"/></imagelayer>'
HEXAGONS = 'orientation="hexagonal" hexsidelength="8" staggeraxis="{}" staggerindex="{}"'
MADE = {
    "tints": (
        'orientation="orthogonal"',
        '<group tintcolor="#80ff40">' + LAYER.format('tintcolor="#ff8080"') + "</group>",
    ),
    "offset": (
        'orientation="orthogonal" renderorder="left-up"',
        PLAIN + LAYER.format('offsetx="-7" offsety="5" opacity="0.5"'),
    ),
    "images": ('orientation="orthogonal"', IMAGE.format(-9, "") + PLAIN + IMAGE.format(70, 'opacity="0.5"')),
    "objects": ('orientation="orthogonal"', PLAIN + OBJECTS),
    "isometric": ('orientation="isometric"', PLAIN + OBJECTS),
    "staggered x": ('orientation="staggered" staggeraxis="x" staggerindex="even"', PLAIN),
    "staggered y": ('orientation="staggered" staggeraxis="y" staggerindex="odd"', PLAIN),
    "hexagonal x": (HEXAGONS.format("x", "odd"), PLAIN),
    "hexagonal y": (HEXAGONS.format("y", "even"), PLAIN),
}
REAL = [
    "desert/desert.tmx",
    "forest/forest.tmx",
    "hexagonal/hexagonal-mini.tmx",
    "infinite/maps/orthogonal/infinite_embedded.tmx",
    "outside/orthogonal-outside.tmx",
    "platformer/tiled_maps/test_map_7.json",
]


def write_map(folder, kind, body, tileset="", tiles=""):
    """Its cells are 32 by 16, and its four tiles 32 by 24, with clear corners."""
    sheet = np.random.default_rng(0).integers(0, 256, (6, 32, 4), np.uint8).repeat(4, 0).repeat(4, 1)
    sheet[..., 3] = 255 * (np.abs(np.arange(128) % 32 - 15.5) < 4 + np.arange(24)[:, None])
    PIL.Image.fromarray(sheet).save(folder / "sheet.png")
    (folder / "map.tmx").write_text(
        f'<map version="1.8" {kind} width="5" height="4" tilewidth="32" tileheight="16">'
        f'<tileset firstgid="1" name="s" tilewidth="32" tileheight="24" tilecount="4" columns="4" {tileset}>'
        f'<image source="sheet.png" width="128" height="24"/>{tiles}</tileset>{body}</map>'
    )
    return folder / "map.tmx"


def beside_tiled(path, folder):
    """How far each pixel is from Tiled's, in levels."""
    need_tool("tmxrasterizer", "tiled")
    command = "tmxrasterizer", path, folder / "theirs.png"
    subprocess.run(command, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, check=True, capture_output=True)
    assert main(["render", str(path), "--flat", "--background", "transparent", "-o", str(folder / "ours.png")]) == 0
    ours, theirs = (
        PIL.Image.open(folder / name).convert("RGBA").convert("RGBa") for name in ("ours.png", "theirs.png")
    )
    if "imagelayer" in path.read_text():  # Tiled 1.8 leaves more empty room for their offsets than later ones
        theirs = theirs.crop((0, 0, *np.maximum(ours.size, theirs.getbbox()[2:])))
    assert ours.size == theirs.size
    assert np.asarray(theirs)[..., 3].mean() > 10
    return np.abs(np.asarray(ours, int) - np.asarray(theirs)).max(axis=2)


def give_each_tile_an_image(path):
    """Tiled 1.8 cannot cut a tile out of an image. The original is checked against this copy."""
    before, tileset = ip.render(TileMap.load(path.with_suffix(".tmx"), objects=True)), ElementTree.parse(path)
    for tile in tileset.iter("tile"):
        x, y, width, height = (int(tile.attrib.pop(name)) for name in ("x", "y", "width", "height"))
        image, name = tile.find("image"), f"{tile.get('id')}.png"
        PIL.Image.open(path.with_name(image.get("source"))).crop((x, y, x + width, y + height)).save(
            path.with_name(name)
        )
        image.attrib = {"source": name, "width": str(width), "height": str(height)}
    tileset.write(path)
    assert np.array_equal(before, ip.render(TileMap.load(path.with_suffix(".tmx"), objects=True)))


def remove_shapes(path):
    """Tiled draws its editor's markers for them, and a game would not."""
    tree = ElementTree.parse(path)
    for group in tree.iter("objectgroup"):
        group[:] = [each for each in group if each.get("gid")]
    tree.write(path)


@pytest.mark.parametrize("name", MADE)
def test_made_maps_look_as_in_tiled(name, tmp_path):
    assert beside_tiled(write_map(tmp_path, *MADE[name]), tmp_path).max() <= 3


@pytest.mark.parametrize("name", REAL)
def test_real_maps_look_as_in_tiled(name, tmp_path):
    folder = name.partition("/")[0]
    shutil.copytree(sample(f"scenes/tiled/{folder}"), tmp_path / folder, copy_function=shutil.copyfile)
    if folder == "forest":
        give_each_tile_an_image(tmp_path / "forest/forest.tsx")
    if folder == "outside":
        remove_shapes(tmp_path / name)
    assert (beside_tiled(tmp_path / name, tmp_path) > 3).mean() < 0.01


@pytest.mark.parametrize("name", ["isometric", "staggered x", "hexagonal y", "images"])
def test_from_straight_above_the_ground_is_the_flat_map(name, tmp_path):
    tiles = TileMap.load(write_map(tmp_path, *MADE[name]))
    flat = ip.render(tiles, (64, 32), view=ip.View((48, 24)))
    camera = Camera((48, 24), height=16, yaw=-90, pitch=90, fov=90)
    ground = ip.render(Ground(tiles, camera, smooth=False, edge="nothing"), (64, 32))
    assert len(np.unique(flat)) > 20
    assert np.abs(ground.astype(int) - flat).max() <= 2


@pytest.mark.parametrize("name", ["isometric", "staggered x", "staggered y", "hexagonal x", "hexagonal y"])
def test_a_point_finds_the_cell_whose_tile_is_drawn_there(name, tmp_path):
    tiles = TileMap.load(write_map(tmp_path, *MADE[name]))
    for column, row in ((1, 1), (2, 1), (3, 2)):
        tiles.set_tile(*np.indices((5, 4)), 0)
        tiles.set_tile(column, row, 3)
        ys, xs = ip.render(tiles, (200, 200), view=ip.View((100, 100)), background="transparent")[..., 3].nonzero()
        x, y = xs.max() + 1 - 16, ys.max() + 1 - 8
        assert [tiles.tile_at(x + dx, y + dy) for dx, dy in ((0, 0), (14, 7), (-14, -7))] == [3, 0, 0]


def test_objects_inherit_lists_are_read_and_the_rest_is_warned_of(tmp_path):
    coin = '<tile id="1" type="coin"><properties><property name="value" type="int" value="5"/></properties></tile>'
    waves = '<property name="waves" type="list"><item type="int" value="3"/><item value="a"/></property>'
    body = f"<properties>{waves}</properties>" + IMAGE.format(0, "") + LAYER.format('mode="multiply"') + OBJECTS
    with pytest.warns(ip.InkplaneWarning, match="blend mode of 'a'"):
        tiles = TileMap.load(write_map(tmp_path, 'orientation="orthogonal"', body, tiles=coin))
    assert (tiles.objects[0].kind, tiles.objects[0].properties) == ("coin", {"value": 5})
    assert (tiles.properties, [layer.name for layer in tiles.layers]) == ({"waves": [3, "a"]}, ["a"])
    with pytest.warns(ip.InkplaneWarning, match="objects=True"):
        TileMap.load(write_map(tmp_path, 'orientation="orthogonal"', OBJECTS))


def test_a_tile_may_be_drawn_at_the_size_of_its_cell(tmp_path):
    tiles = TileMap.load(write_map(tmp_path, 'orientation="orthogonal"', PLAIN, 'tilerendersize="grid"'))
    alpha = ip.render(tiles, (160, 64), view=ip.View((80, 32)), background="transparent")[..., 3]
    assert not alpha[:16, 96:128].any()  # an empty cell, over which the tile below would reach
    assert alpha[16:32, 112].all()


def test_a_region_implies_flat_and_a_pdf_shows_it_too(tmp_path):
    need_tool("pdftoppm", "poppler-utils")
    path = str(write_map(tmp_path, *MADE["objects"]))
    assert main(["render", path, "--flat", "-o", str(tmp_path / "whole.png")]) == 0
    for name in ("part.png", "part.pdf"):
        assert main(["render", path, "--region", "10,20,90,60", "-o", str(tmp_path / name)]) == 0
    subprocess.run(["pdftoppm", "-r", "384", "-png", "-singlefile", "part.pdf", "pdf"], cwd=tmp_path, check=True)
    whole, part, pdf = (PIL.Image.open(tmp_path / f"{name}.png").convert("RGB") for name in ("whole", "part", "pdf"))
    assert np.array_equal(part, whole.crop((10, 20, 90, 60)))
    assert np.abs(np.asarray(pdf.reduce(32), int) - part.reduce(8)).mean() < 4
