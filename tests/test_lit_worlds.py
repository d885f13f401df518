"""Lit meshes and outlines, beside rays cast by brute force; and Mode 7's sheets, sky and split screens."""

import base64
import json

import numpy as np
import PIL.Image
import pytest

import inkplane as ip
from inkplane import mode7
from inkplane.demos.wireframe import knot
from inkplane.mode7 import Ground, TileMap
from inkplane.wireframe import Camera, Mesh, Wireframe

pytestmark = pytest.mark.kernels
SIZE = 120, 90
CORNERS = np.mgrid[:2, :2, :2].reshape(3, -1).T * 2.0 - 1
SQUARES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


def drawn(thing, size=SIZE):
    return ip.render(thing, size, background="transparent").astype(int)


@pytest.mark.parametrize("distance", [5, 0.6])
def test_faces_that_cut_through_each_other_are_as_rays_find_them(distance):
    rng, light = np.random.default_rng(0), np.array([1, 2, 2]) / 3
    corners, colors, eye = rng.normal(0, 0.8, (30, 3, 3)), rng.random((30, 3)), np.array([0, 0, distance])
    wire = Wireframe(
        Mesh(corners.reshape(-1, 3), np.arange(90).reshape(30, 3)), Camera(eye), fill=colors, light=light, edges="none"
    )
    y, x = (np.mgrid[:360, :480] + 0.5) / 4
    rays = np.dstack([x - 60, 45 - y, np.full_like(x, -45 / np.tan(np.pi / 8))])
    nearest, seen = np.full(x.shape, np.inf), np.zeros((*x.shape, 4))
    for (a, b, c), color in zip(corners, colors, strict=True):
        normal = np.cross(b - a, c - a) / np.linalg.norm(np.cross(b - a, c - a))
        reach = (a - eye) @ normal / (rays @ normal)
        hits = eye + reach[..., None] * rays
        is_hit = (reach > 0) & (reach < nearest)
        for start, end in ((a, b), (b, c), (c, a)):
            is_hit &= np.cross(end - start, hits - start) @ normal >= 0
        brightness = 0.3 + 0.7 * max(normal @ light * np.sign((eye - a) @ normal), 0)
        nearest[is_hit], seen[is_hit] = reach[is_hit], (*color * brightness, 1)
    wanted, ours = seen.reshape(90, 4, 120, 4, 4).mean(axis=(1, 3)) * 255, drawn(wire)
    error = np.abs(np.dstack([ours[..., :3] * ours[..., 3:] / 255, ours[..., 3]]) - wanted)
    assert error.mean() < 0.8 and error.max() < 90


@pytest.mark.parametrize("flipped", [False, True])
def test_a_triangulated_cubes_outline_is_its_own_edges(flipped):
    halves = np.r_[SQUARES[:, :3], SQUARES[:, [0, 3, 2] if flipped else [0, 2, 3]]]
    ours, theirs = (
        Wireframe(Mesh(CORNERS, halves), hidden_lines=True, edges="outline"),
        Wireframe(Mesh(CORNERS, SQUARES), hidden_lines=True),
    )
    assert np.abs(drawn(ours) - drawn(theirs)).max() <= 2
    ours.crease, middle = 100, ours.camera.to_screen((1, 1, 1), SIZE).astype(int)
    assert drawn(theirs)[middle[1], middle[0], 3] > 99 and not drawn(ours)[middle[1], middle[0], 3]
    assert drawn(ours)[..., 3].sum() > 0.5 * drawn(theirs)[..., 3].sum()


def test_faces_come_back_as_they_were_given():
    assert np.array_equal(Mesh(CORNERS, SQUARES).faces, SQUARES)
    assert Mesh(CORNERS, [(0, 1, 2), (3, 4), (1, 2, 3, 4)]).faces == [[0, 1, 2], [3, 4], [1, 2, 3, 4]]
    assert np.isnan(Camera((0, 0, 5)).to_screen([(0, 0, 9)], SIZE)).all()


def test_hidden_lines_are_judged_in_device_pixels(tmp_path):
    mesh = knot(90, 8)
    for units in (100, 600):
        wire = Wireframe(mesh, hidden_lines=True, width=units / 400)
        ip.export(wire, tmp_path / f"{units}.png", region=(0, 0, units, units), scale=600 / units)
    small, large = (np.asarray(PIL.Image.open(tmp_path / f"{units}.png").convert("L"), int) for units in (100, 600))
    assert (np.abs(small - large) > 60).mean() < 1e-4 and large.min() < 50


def test_edges_that_meet_are_one_path(tmp_path):
    angles = np.linspace(0, 2 * np.pi, 50, endpoint=False)
    ring = Mesh(np.c_[np.cos(angles), np.sin(angles), 0 * angles], [(at, (at + 1) % 50) for at in range(50)])
    for hides in (False, True):
        ip.export(Wireframe(ring, hidden_lines=hides), tmp_path / "a.svg", region=(0, 0, 600, 600))
        assert (tmp_path / "a.svg").read_text().count("<path") == 1


def chequer(**options):
    return Ground(
        ip.Image(np.random.default_rng(0).random((32, 32, 3))), mode7.Camera((5, 5), height=20, pitch=10), **options
    )


@pytest.mark.parametrize("kind", ["mesh", "ground"])
def test_a_box_shows_what_a_surface_of_its_size_would(kind, renderer):
    thing = (
        Wireframe(Mesh(CORNERS, SQUARES), Camera((1, 1, 2.5)), fill="teal") if kind == "mesh" else chequer(sky="teal")
    )
    if kind == "ground":
        thing.sprites(ip.Image(np.ones((9, 9))), [(40, 5), (40, 32)], scale=2)
    alone, thing.box = drawn(thing), (36, 20, 156, 110)  # the ground is filtered by blocks of four
    pixels = drawn(thing, (200, 150))
    assert np.abs(pixels[20:110, 36:156] - alone).mean() < 0.1
    pixels[20:110, 36:156] = 0
    assert not pixels.any()


def test_a_sprite_from_a_sheet_is_lifted_and_faded():
    ground, sheet = chequer(), ip.Image(np.repeat([[(1.0, 0, 0), (0, 0, 1)]], 8, axis=0).repeat(8, axis=1))
    ground.sprites(sheet, [(90, 5)], source=(8, 0, 16, 8), lift=35, opacity=0.5)
    above = mode7.Camera((5, 5), height=15, pitch=-10)  # the mirror image of looking up at it
    rows, columns = np.nonzero(drawn(ground)[:25, :, 3] > 60)
    assert (columns.mean() + 0.5, rows.max() + 1) == pytest.approx((60, 90 - above.to_screen((90, 5), SIZE)[1]), abs=1)
    assert drawn(ground)[round(rows.mean()), 60].tolist() == pytest.approx([0, 0, 255, 128], abs=2)


def test_a_panorama_turns_with_the_camera():
    colors = np.array([(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)], np.uint8)
    ground = chequer(sky=ip.Image(np.tile(colors.repeat(90, axis=0), (40, 1, 1))))
    for yaw, left, right in ((0, 3, 0), (90, 0, 1), (-180, 1, 2)):
        ground.camera.yaw = yaw
        pixels = drawn(ground)
        assert pixels[25, [50, 70], :3].tolist() == colors[[left, right]].tolist() and pixels[..., 3].min() == 255


def tiled_map(folder, **facts):
    y, x = np.mgrid[:16, :32] + 0.5
    PIL.Image.fromarray(np.uint8(np.dstack([x * 0] * 3 + [255 * (abs(x - 16) / 2 + abs(y - 8) < 9)]))).save(
        folder / "t.png"
    )
    tileset = {"firstgid": 1, "tilewidth": 32, "tileheight": 16, "image": "t.png"}
    plain = {
        "orientation": "orthogonal",
        "width": 5,
        "height": 3,
        "tilewidth": 32,
        "tileheight": 16,
        "tilesets": [tileset],
    }
    layers = [{"type": "tilelayer", "name": None, "width": 5, "height": 3, "data": [1] * 15}]
    (folder / "m.tmj").write_text(json.dumps(plain | {"layers": layers} | facts))
    return TileMap.load(folder / "m.tmj", objects=True)


@pytest.mark.parametrize(
    "facts", [{"orientation": "isometric"}, *[{"orientation": "staggered", "staggeraxis": axis} for axis in "xy"]]
)
def test_a_map_that_is_not_orthogonal_repeats_with_no_gaps(facts, tmp_path):
    tiles = tiled_map(tmp_path, **facts)
    ground = Ground(tiles, mode7.Camera((0, 0), height=400, pitch=90), smooth=False)
    assert tiles.layers[0].name == "" and drawn(ground)[..., 3].min() == 255
    tiles.set_tile(0, 0, 0)
    assert 0.02 < (drawn(ground)[..., 3] == 0).mean() < 0.2


def test_an_objects_opacity_and_an_image_layers_place(tmp_path):
    thing = {"gid": 1, "name": None, "x": 0, "y": 16, "opacity": 0.25}
    tiles = tiled_map(
        tmp_path,
        layers=[{"type": "objectgroup", "objects": [thing]}, {"type": "imagelayer", "x": 32, "image": "t.png"}],
    )
    assert (tiles.objects[0].name, drawn(tiles)[8, [16, 48], 3].tolist()) == ("", [64, 255])


def test_a_skinned_mesh_is_placed_by_its_joints_alone(tmp_path):
    parts = [
        np.float32([(0, 0, 0), (1, 0, 0), (0, 2, 0)]),
        np.zeros((3, 4), "u1"),
        np.float32([(1, 0, 0, 0)] * 3),
        np.diag(np.float32([100, 100, 100, 1])),
    ]
    data, starts = (
        b"".join(part.tobytes() for part in parts),
        np.cumsum([0.0] + [part.nbytes for part in parts]).tolist(),
    )
    facts = {
        "asset": {"version": "2.0"},
        "nodes": [{"scale": [0.01] * 3, "children": [1.0, 2]}, {"mesh": 0.0, "skin": 0}, {"translation": [300, 0, 0]}],
        "skins": [{"joints": [2], "inverseBindMatrices": 3}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}]}],
        "accessors": [
            {"bufferView": at, "componentType": 5121 if at == 1 else 5126, "count": 1 if at == 3 else 3.0}
            for at in range(4)
        ],
        "bufferViews": [
            {"buffer": 0, "byteOffset": at, "byteLength": part.nbytes} for at, part in zip(starts, parts, strict=False)
        ],
        "buffers": [{"uri": "data:;base64," + base64.b64encode(data).decode()}],
    }
    (tmp_path / "rig.gltf").write_text(json.dumps(facts))
    assert Mesh.load(tmp_path / "rig.gltf").vertices.max(axis=0) == pytest.approx((4, 2, 0))


@pytest.mark.parametrize(
    "options", [{"fill": ["red"] * 4}, {"light": (0, 0, 0)}, {"edges": "some"}, {"crease": 200}, {"box": (0, 0, 0, 9)}]
)
def test_a_wrong_argument_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Wireframe(Mesh(CORNERS, SQUARES), **options)
