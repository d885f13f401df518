"""The ground, against rays that meet a plane in float64; and Tiled maps."""

import base64
import gzip
import json

import numpy as np
import PIL.Image
import pytest

import inkplane as ip
from inkplane.mode7 import Camera, Ground, TileMap, tilemap
from inkplane.mode7.tiled_files import zstd
from inkplane.pen import Stage
from reference import assert_close, drawn, premultiplied
from support import assert_no_garbage, mutations, sample, too_big_for_a_tiny_gpu

pytestmark = pytest.mark.kernels
SIZE = 150, 110
RNG = np.random.default_rng(1)
PIXELS = np.dstack([RNG.integers(0, 256, (12, 30, 3), np.uint8), np.full((12, 30), 255, np.uint8)])
H, V, D = 1 << 31, 1 << 30, 1 << 29


def rays(camera, size=SIZE):
    """Where each pixel's ray meets the ground, and how deep that is; NaN in the sky."""
    yaw, pitch = np.radians([camera.yaw, camera.pitch])
    ahead = np.array([np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), np.sin(pitch)])  # z points down
    right = np.array([-np.sin(yaw), np.cos(yaw), 0])
    y, x = (np.mgrid[: size[1], : size[0]] + 0.5 - np.reshape(size[::-1], (2, 1, 1)) / 2)[..., None]
    ray = ahead + (x * right + y * np.cross(ahead, right)) * np.tan(np.radians(camera.fov) / 2) / (size[1] / 2)
    depth = camera.height / np.where(ray[..., 2] > 0, ray[..., 2], np.nan)
    return camera.position + ray[..., :2] * depth[..., None], depth


def texels(pixels, places, edge):
    size, whole = pixels.shape[1::-1], np.floor(np.nan_to_num(places)).astype(int)
    x, y = np.moveaxis(whole % size if edge == "repeat" else whole.clip(0, np.subtract(size, 1)), -1, 0)
    shows = ~np.isnan(places[..., 0]) & ((edge != "nothing") | ((whole >= 0) & (whole < size)).all(axis=-1))
    return pixels[y, x] * shows[..., None].astype(float)


def bilinear(pixels, places, edge):
    shares = np.nan_to_num(places - 0.5) % 1
    corners = [np.array([dx, dy]) for dx in (0, 1) for dy in (0, 1)]
    return sum(
        texels(pixels, places - 0.5 + at, edge) * np.abs(1 - at - shares).prod(-1, keepdims=True) for at in corners
    )


def from_above(tiles):
    left, top, right, bottom = tiles.bounds
    camera = Camera(((left + right) / 2, (top + bottom) / 2), height=(bottom - top) / 2, yaw=-90, pitch=90, fov=90)
    return ip.render(Ground(tiles, camera, smooth=False), (right - left, bottom - top), background="transparent")


def mosaic():
    """A map of cells 6 by 4, and the image that it stands for."""
    ids = RNG.integers(1, 16, (5, 7))
    cells = PIXELS.reshape(3, 4, 5, 6, 4).transpose(0, 2, 1, 3, 4).reshape(15, 4, 6, 4)
    return TileMap(ip.Image(PIXELS), (6, 4), ids), cells[ids - 1].transpose(0, 2, 1, 3, 4).reshape(20, 42, 4)


@pytest.mark.parametrize("edge", ["repeat", "clamp", "nothing"])
@pytest.mark.parametrize("tiled", [False, True])
def test_crisp_ground_equals_rays_but_for_texel_borders(edge, tiled, renderer):
    source, pixels = mosaic() if tiled else (ip.Image(PIXELS), PIXELS)
    far = (1e9 + 0.3, -7e8) if edge == "repeat" else (35.2, 25.1)
    for camera in (Camera((-3.3, 4.2), height=5, yaw=17), Camera(far, height=9, yaw=230, pitch=70, fov=100)):
        places = rays(camera)[0]
        clear = ~(np.abs(places - np.round(places)) < 0.02).any(axis=-1)
        actual = drawn(Ground(source, camera, smooth=False, edge=edge), SIZE)
        assert_close(actual[clear], texels(pixels, places, edge)[clear], 0)
        assert clear.mean() > 0.9


@pytest.mark.parametrize("edge", ["repeat", "clamp", "nothing"])
@pytest.mark.parametrize("tiled", [False, True])
def test_smooth_ground_is_bilinear_where_it_is_enlarged(edge, tiled, renderer):
    source, pixels = mosaic() if tiled else (ip.Image(PIXELS), PIXELS)
    camera = Camera((3, -2), height=30, yaw=40, pitch=75)
    assert_close(drawn(Ground(source, camera, edge=edge), SIZE), bilinear(pixels, rays(camera)[0], edge), 1)


@too_big_for_a_tiny_gpu
@pytest.mark.parametrize("tiled", [False, True])
def test_the_distance_is_near_to_a_supersampled_one(tiled, renderer):
    pixels = (
        np.dstack([RNG.integers(0, 2, (32, 32, 3), np.uint8).repeat(2, 0).repeat(2, 1), np.ones((64, 64), np.uint8)])
        * 255
    )
    source = TileMap(ip.Image(pixels), 8, np.arange(1, 65).reshape(8, 8)) if tiled else ip.Image(pixels)
    camera = Camera((5, 9), height=60, yaw=33, pitch=31)
    truth = texels(pixels, rays(camera, (1200, 880))[0], "repeat").reshape(110, 8, 150, 8, 4).mean(axis=(1, 3))
    smooth, crisp = (
        np.abs(drawn(Ground(source, camera, smooth=each), SIZE) - truth)[:30].mean() for each in (True, False)
    )
    assert smooth < crisp / 5
    on_cpu = drawn(Ground(source, camera), SIZE, renderer="cpu")
    assert (np.abs(drawn(Ground(source, camera), SIZE) - on_cpu) > 2).mean() < 0.002


@pytest.mark.parametrize("smooth", [False, True])
def test_sky_fog_and_ink(smooth, renderer):
    camera, ink = Camera((0, 0), height=20, pitch=10), ip.Picture()
    ink.discs([(100, 90)], radius=3, color="lime")
    ground = Ground(ip.Image([[(1, 0, 0)]]), camera, smooth=smooth, sky="white", fog="blue", fog_range=(30, 90))
    fog = ((rays(camera)[1][..., None] - 30) / 60).clip(0, 1)
    wanted = np.where(np.isnan(fog), 255, (1 - fog) * (255, 0, 0, 255) + fog * (0, 0, 255, 255))
    actual, horizon = drawn([ground, ink], SIZE), int(camera.horizon(SIZE))
    assert actual[90, 100].tolist() == [0, 255, 0, 255]
    actual[85:95, 95:105], actual[horizon] = wanted[85:95, 95:105], wanted[horizon]
    assert_close(actual, wanted, 1)


def test_screen_to_map_and_back():
    camera, screen = Camera((50, 70), yaw=200), np.moveaxis(np.mgrid[:110, :150][::-1], 0, -1) + 0.5
    assert camera.to_map(screen, SIZE) == pytest.approx(rays(camera)[0], nan_ok=True)
    assert camera.to_screen(rays(camera)[0][40:], SIZE) == pytest.approx(screen[40:])
    assert np.isnan(camera.to_screen((500, 200), SIZE)).all()


def test_sprites_stand_on_their_feet_and_the_nearer_hides_the_farther(renderer):
    ground = Ground(ip.Image([[(0, 0, 0, 0)]]), Camera((0, 0), height=20, pitch=0, fov=90), smooth=False)
    ground.sprites(ip.Image([[(1, 0, 0)]]), [(55, 0), (-55, 0)], scale=16)
    ground.sprites(ip.Image([[(0, 0, 1)]]), [(110, 0)], scale=40)
    wanted = np.zeros((110, 150, 4))
    wanted[45:65, 65:85], wanted[59:75, 67:83] = (0, 0, 255, 255), (255, 0, 0, 255)
    assert_close(drawn(ground, SIZE), wanted, 0)
    ground.clear_sprites()
    assert not drawn(ground, SIZE).any()


@pytest.mark.parametrize("interlace", [False, True])
def test_a_budget_and_a_scale_end_in_the_same_pixels(interlace, renderer):
    ground = Ground(mosaic()[0], Camera((3, 4), height=6, pitch=10), sky="teal")
    surface = ip.Surface(75, 55, scale=2)
    while not surface.draw(ground, budget_ms=0.7, interlace=interlace):
        pass
    assert_close(premultiplied(surface), drawn(ground, SIZE), 1)
    with pytest.raises(ValueError, match="takes no view"):
        surface.draw(ground, ip.View())


@pytest.mark.parametrize("smooth", [False, True])
def test_no_camera_reads_outside_the_map(smooth, renderer):
    tiles = mosaic()[0]
    for edge, position in (("repeat", 1e300), ("clamp", -1e300), ("nothing", 1e12)):
        for height, pitch, fov in ((1e-6, 0, 0.001), (1e9, 1e-9, 179.99), (1, 180, 60)):
            camera = Camera((position, 1), height=height, pitch=pitch, fov=fov)
            pixels = drawn(Ground(tiles, camera, smooth=smooth, edge=edge), (40, 40))
            assert (pixels[..., :3] <= pixels[..., 3:]).all()


@pytest.mark.parametrize(
    ("name", "counts", "objects"),
    [
        ("desert/desert.tmx", [(1600, 47054)], 0),
        ("outside/orthogonal-outside.tmx", [(1395, 222518), (190, 39757)], 29),
        ("forest/forest.tmx", [(22, 22)], 13),
        ("platformer/tiled_maps/test_map_7.json", [(66, 2807)], 0),
        ("infinite/maps/orthogonal/infinite_embedded.tmx", [(150, 514)], 0),
    ],
)
def test_real_maps_have_their_counts(name, counts, objects):
    tiles = TileMap.load(sample(f"scenes/tiled/{name}"))
    assert [(np.count_nonzero(layer.tiles), (layer.tiles & 0x0FFFFFFF).sum()) for layer in tiles.layers] == counts
    assert len(tiles.objects) == objects


def test_the_desert_is_cut_from_its_sheet_by_margin_and_spacing():
    tiles = TileMap.load(sample("scenes/tiled/desert/desert.tmx"))
    with PIL.Image.open(sample("scenes/tiled/desert/tmw_desert_spacing.png")) as image:
        sheet = np.asarray(image.convert("RGBA"))
    y, x = np.mgrid[:1280, :1280]
    row, column = np.divmod(tiles.layers[0].tiles[y // 32, x // 32] - 1, 8)
    assert (from_above(tiles) == sheet[1 + 33 * row + y % 32, 1 + 33 * column + x % 32]).all()


TMX = """<?xml version="1.0"?>
<map orientation="orthogonal" width="3" height="2" tilewidth="4" tileheight="4" infinite="1">
 <tileset firstgid="1" source="old.tsx"/>
 <tileset firstgid="100" tilewidth="8" tileheight="8"><tile id="0"><image source="tall.png"/></tile></tileset>
 <layer name="low"><data encoding="{encoding}" compression="{compression}">
  <chunk x="-1" y="0" width="3" height="2">{cells}</chunk></data></layer>
 <group opacity="0.5"><layer name="high"><data>
  <chunk x="1" y="1" width="1" height="1"><tile gid="100"/></chunk></data></layer>
  <objectgroup name="things" offsetx="1">
  <object template="gate.tx" x="2" y="3"><polyline points="0,0 4,1"/></object></objectgroup>
 </group>
</map>"""
TSX = """<tileset tilewidth="4" tileheight="4"><image source="sheet.png"/>
 <tile id="1" type="water"><properties><property name="slow" type="bool" value="true"/></properties>
  <animation><frame tileid="1" duration="100"/><frame tileid="2" duration="50"/></animation></tile></tileset>"""
CELLS = np.array([(1 | H, 1 | V, 1 | D), (1 | D | H, 2, 0)], "<u4")


def write_map(folder, compression=None):
    PIL.Image.fromarray(PIXELS[:4, :12]).save(folder / "sheet.png")
    PIL.Image.new("RGB", (4, 6), "blue").save(folder / "tall.png")
    (folder / "old.tsx").write_text(TSX)
    (folder / "gate.tx").write_text('<template><object name="gate" class="goal"/></template>')
    pack = {"gzip": gzip.compress, "zstd": zstd.compress, "": bytes}.get(compression)
    cells = base64.b64encode(pack(CELLS.tobytes())).decode() if pack else ",\n".join(map(str, CELLS.flat))
    (folder / "map.tmx").write_text(
        TMX.format(encoding="base64" if pack else "csv", compression=compression or "", cells=cells)
    )
    return folder / "map.tmx"


@pytest.mark.parametrize("compression", [None, "", "gzip", "zstd"])
def test_flips_overhangs_animation_and_changes(compression, tmp_path):
    tiles, (first, second, third) = TileMap.load(write_map(tmp_path, compression)), np.split(PIXELS[:4, :12], 3, axis=1)
    rows = [first[:, ::-1], first[::-1], first.transpose(1, 0, 2)], [np.rot90(first, -1), second, 0 * first]
    wanted = np.vstack([np.hstack(row) for row in rows]).astype(float)
    wanted[2:4, 8:], wanted[4:, 8:] = (wanted[2:4, 8:] + (0, 0, 255, 255)) / 2, (0, 0, 255, 128)
    assert tiles.bounds == (-4, 0, 8, 8)
    assert_close(from_above(tiles), wanted, 1)
    tiles.time, wanted[4:, 4:8] = 0.42, third
    assert_close(from_above(tiles), wanted, 1)
    assert [tiles.tile_at(-1, 1), tiles.tile_at(5, 5), tiles.tile_at(5, 5, layer="low"), tiles.tile_at(9, 0)] == [
        1,
        100,
        0,
        0,
    ]
    assert tiles.tile_properties(2) == {"slow": True, "class": "water"}
    assert [(each.name, each.kind, each.points) for each in tiles.objects] == [("gate", "goal", [(3, 3), (7, 4)])]

    tiles.set_tile(1, 1, 0, layer="high")
    tiles.set_tile([-1, 1], 1, 3)
    wanted[:4, 8:], wanted[4:, :4], wanted[4:, 8:] = rows[0][2], third, third
    for name, call in {"tile 9": (0, 0, 9), "on the map": (2, 0, 1)}.items():
        with pytest.raises(ValueError, match=name):
            tiles.set_tile(*call)
    assert_close(from_above(tiles), wanted, 0)


def test_layers_too_varied_to_bake_together_look_the_same(monkeypatch):
    arguments = ip.Image(RNG.random((8, 32, 4))), 4, RNG.integers(0, 17, (3, 9, 9))
    together = from_above(TileMap(*arguments))
    monkeypatch.setattr(tilemap, "_MOST_TOGETHER", 500)
    apart = TileMap(*arguments)
    assert len(tilemap.planes_of(apart)) == 3
    assert_close(*(pixels[..., :3] / 255 * pixels[..., 3:] for pixels in (from_above(apart), together)), 3)


def test_refusals_name_their_cause(tmp_path):
    path = write_map(tmp_path)
    (tmp_path / "sheet.png").unlink()
    (tmp_path / "odd.json").write_text(json.dumps({"orientation": "oblique"}))
    (tmp_path / "deep.json").write_text("[" * 100_000)
    causes = {
        path: r"sheet\.png",
        tmp_path / "odd.json": "oblique",
        tmp_path / "deep.json": "nests",
    }
    for file, cause in causes.items():
        with pytest.raises(ip.InkplaneError, match=cause):
            TileMap.load(file)


@pytest.mark.parametrize("name", ["map.tmx", "old.tsx"])
def test_a_damaged_map_is_drawn_or_refused_by_name(name, tmp_path):
    path = write_map(tmp_path)
    for damaged in mutations((tmp_path / name).read_bytes(), 300):
        (tmp_path / name).write_bytes(damaged)
        try:
            ip.render(Ground(TileMap.load(path)), (8, 8))
        except ip.InkplaneError as error:
            assert "map.tmx" in str(error)


def test_a_steady_frame_makes_no_garbage():
    ground, surface = Ground(mosaic()[0], sky="teal", fog="teal"), ip.Surface(*SIZE)
    image, feet = ip.Image(PIXELS), RNG.uniform(0, 900, (20_000, 2))
    assert_no_garbage(lambda: (ground.clear_sprites(), ground.sprites(image, feet), surface.draw(ground)))


@pytest.mark.usefixtures("renderer")
def test_a_map_is_drawn_flat_and_a_stage_lies_on_the_ground():
    tileset = np.random.default_rng(0).integers(0, 256, (8, 16, 3), dtype=np.uint8)
    flat = ip.render(TileMap(ip.Image(tileset), 8, [[1, 2], [2, 1]]), (20, 20), view=ip.View((8, 8)))[..., :3]
    wanted = np.pad(np.r_[tileset, np.roll(tileset, 8, axis=1)], ((2, 2), (2, 2), (0, 0)), constant_values=255)
    assert_close(flat, wanted, 0)

    stage, overhead = Stage(40, 40), Camera((20, 20), height=20, yaw=-90, pitch=90, fov=90)
    pen = stage.sprite()
    pen.set_size(9), pen.pen_down(), pen.goto(9, 14)
    assert_close(ip.render(Ground(stage, overhead, edge="nothing"), (40, 40)), ip.render(stage, (40, 40)), 1)
