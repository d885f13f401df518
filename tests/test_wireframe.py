"""Meshes, cameras and hidden lines, against formulas and rays."""

import base64
import itertools
import json
import re
import struct

import numpy as np
import PIL.Image
import pytest

import inkplane as ip
from inkplane import wireframe
from inkplane.cli.main import main
from inkplane.demos.wireframe import knot
from inkplane.picture.picture import builder_of
from inkplane.wireframe import Camera, Mesh, Wireframe, rotation, scaling, translation
from oracle import Stroke
from reference import assert_close, drawn, expected
from support import assert_no_garbage, mutations, sample

pytestmark = pytest.mark.kernels
SIZE = 400, 300
CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))
FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
EDGES = {
    "spot_quadrangulated.obj": 5856,
    "cornell_box.obj": 40,
    "suzanne.ply": 1005,
    "octagonal_pocket.ply": 4920,
    "teapot.stl": 1373,
    "multibody.stl": 48,
    "vehicle-truck-red.glb": 1481,
}


def cube():
    return Mesh(CORNERS, FACES)


def lines(wire, size=SIZE):
    picture = ip.Picture()
    wire.add_to(picture, ip.View(np.divide(size, 2)), size)
    with builder_of(picture).reading() as contents:
        return contents.items.points.reshape(-1, 2, 2).copy()


def length(pieces):
    return np.hypot(*np.diff(pieces, axis=1)[:, 0].T).sum()


@pytest.mark.parametrize("name", EDGES)
def test_real_meshes_have_their_edges(name, capsys):
    assert main(["info", str(sample(f"scenes/meshes/{name}")), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["edges"] == EDGES[name]


@pytest.mark.parametrize("fov", [90, 0])
def test_projection_follows_the_formula(fov, renderer):
    mesh = Mesh([(0, 0, 0), (1, 0, 0), (0, 2, -2)], [(0, 1), (0, 2)])
    wire = Wireframe(mesh, Camera((0, 0, 2), fov=fov, span=8), width=3)
    ends = [(60, 40), (40, 20)] if fov else [(50, 40), (40, 20)]
    assert_close(
        drawn(wire, (80, 80)), expected([Stroke([(40, 40), end], 3, (0, 0, 0, 1)) for end in ends], (80, 80)), 1
    )


@pytest.mark.parametrize("options", [{"hidden_lines": True}, {"cull": True}, {"hidden_lines": True, "cull": True}])
@pytest.mark.parametrize("position", [(4, 4, 4), (-5, 3, 4), (9, -2, 3)])
@pytest.mark.parametrize(("fov", "mirror"), [(45, 1), (0, 1), (45, -1)])
def test_a_cube_seen_from_a_corner_shows_nine_whole_edges(options, position, fov, mirror):
    mesh, camera = cube().placed(scaling((mirror, 1, 1))), Camera(position, fov=fov)
    far_corner = (mesh.vertices * (mirror, 1, 1) == -np.sign(position)).all(axis=1).argmax()
    wanted = lines(Wireframe(mesh, camera))[(mesh.edges != far_corner).all(axis=1)]
    assert len(wanted) == 9
    assert lines(Wireframe(mesh, camera, **options)) == pytest.approx(wanted)


def test_a_camera_inside_draws_no_stray_lines():
    wanted = [[(x, -1), (x, 1)] for x in (-1, 1)] + [[(-1, y), (1, y)] for y in (-1, 1)]
    wanted += [[(x, y), (1e3 * x, 1e3 * y)] for x in (-1, 1) for y in (-1, 1)]
    picture = ip.Picture()
    picture.strokes(np.multiply(wanted, 150 / np.tan(np.radians(60))) + (200, 150), width=1)
    for hidden_lines in (False, True):
        wire = Wireframe(cube(), Camera((0, 0, 0), target=(0, 0, -1), fov=120), hidden_lines=hidden_lines)
        assert_close(drawn(wire, SIZE), drawn(picture, SIZE), 2)


def test_a_concave_face_hides_only_what_is_behind_it():
    outline = [(3, 2), (1, 2), (1, -1), (-1, -1), (-1, 2), (-3, 2), (-3, -2), (3, -2)]  # a U
    face, line = Mesh(np.c_[outline, np.zeros(8)], [range(8)]), Mesh([(-4, 0, -1), (4, 0, -1)], [(0, 1)])
    pieces = lines(Wireframe([face, line], Camera((0, 0, 5), fov=0, span=10), hidden_lines=True))
    assert pieces[8:, :, 0] == pytest.approx(np.array([(-4, -3), (-1, 1), (3, 4)]) * 30 + 200, abs=1.5)


def test_hidden_lines_agree_with_rays():
    mesh, camera = knot(60, 8), Camera((4, 3, 9))
    everything, shown = (
        lines(Wireframe(mesh, camera), (1200, 900)),
        lines(Wireframe(mesh, camera, hidden_lines=True), (1200, 900)),
    )
    a, b, c = mesh.vertices[mesh._topology.triangles].transpose(1, 0, 2) - camera.position
    visible = np.zeros(len(everything))
    for share in (np.arange(6) + 0.5) / 6:
        rays = (1 - share, share) @ mesh.vertices[mesh.edges] - camera.position
        weights = np.stack([rays @ np.cross(u, v).T for u, v in ((a, b), (b, c), (c, a))])
        weights /= (a * np.cross(b, c)).sum(axis=1)
        visible += ~((weights > 0).all(axis=0) & (weights.sum(axis=0) > 1 + 1e-6)).any(axis=1) / 6
    assert length(shown) == pytest.approx(visible @ np.hypot(*np.diff(everything, axis=1)[:, 0].T), rel=0.03)
    assert length(shown) < 0.6 * length(everything)


@pytest.mark.parametrize("size", [(400, 300), (100, 400)])
def test_with_no_camera_it_fits(size):
    points = lines(Wireframe([cube(), cube().placed(translation((5, 0, 0)))]), size).reshape(-1, 2)
    assert ((points > 0) & (points < size)).all()
    assert np.ptp(points, axis=0).max() > 0.6 * min(size)


def test_it_refuses_a_view_but_exports(tmp_path):
    with pytest.raises(ValueError, match="takes no view"):
        ip.render(Wireframe(cube()), view=ip.View())
    ip.export(Wireframe(cube(), hidden_lines=True), tmp_path / "cube.svg")
    paths = re.findall(r'<path[^>]* d="([^"]*)"', (tmp_path / "cube.svg").read_text())
    assert (len(paths), sum(len(re.findall(r"[\d.]+", path)) // 2 - 1 for path in paths)) == (2, 9)


@pytest.mark.parametrize("scale", [0, 1e-300, 1e9, 1e300])
def test_no_size_or_wild_vertex_is_a_danger(scale):
    mesh = knot(12, 5)
    mesh.vertices[:] *= scale
    mesh.vertices[3:5] = [[np.nan], [np.inf]]
    for fov, cull in itertools.product((0, 45), (False, True)):
        assert np.isfinite(lines(Wireframe(mesh, Camera((0.1, 0, 0), fov=fov), hidden_lines=True, cull=cull))).all()


@pytest.mark.parametrize(
    ("name", "arguments", "wanted"),
    [
        ("translation", [(1, 2, 3)], [[1, 0, 0, 1], [0, 1, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]]),
        ("scaling", [2], np.diag([2, 2, 2, 1])),
        ("rotation", [(0, 0, 5), 90], [[0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]),
        ("look_at", [(0, 0, 3), (0, 0, 0)], translation((0, 0, -3))),
        ("multiply", [scaling(2), translation((1, 0, 0))], [[2, 0, 0, 2], [0, 2, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1]]),
        ("transform", [rotation((1, 1, 1), 120), [(1, 2, 3)]], [(3, 1, 2)]),
        ("cross", [(1, 0, 0), (0, 1, 0)], (0, 0, 1)),
        ("normalize", [(3, 0, 4)], (0.6, 0, 0.8)),
    ],
)
def test_helpers_overwrite_out_and_return_it(name, arguments, wanted):
    out = np.full(np.shape(wanted), np.nan)
    assert getattr(wireframe, name)(*arguments, out=out) is out
    assert out == pytest.approx(np.array(wanted))
    with pytest.raises(ValueError, match="out"):
        getattr(wireframe, name)(*arguments, out=np.zeros(7))


def ply(kind, faces):
    head = f"ply\nformat {kind} 1.0\ncomment é\nelement vertex 8\n" + "".join(f"property float {a}\n" for a in "xyz")
    head += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nproperty uchar red\nend_header\n"
    if kind == "ascii":
        return (
            head + "\n".join(" ".join(map(str, row)) for row in [*CORNERS, *((len(f), *f, 9) for f in faces)])
        ).encode()
    order = "<" if "little" in kind else ">"
    rows = [struct.pack(f"{order}B{len(face)}iB", len(face), *face, 9) for face in faces]
    return head.encode() + CORNERS.astype(f"{order}f4").tobytes() + b"".join(rows)


MIXED = [(0, 1, 3), (0, 3, 2), *FACES[1:]]
OBJ = "# é\n" + "".join(f"v {x} {y} {z} 1 # c\n" for x, y, z in CORNERS) + "vt 0 0\n"
OBJ += "".join(f"f {a + 1}/1 {b - 8}//1 \\\n{c + 1}\t{d + 1}\n" for a, b, c, d in FACES) + "l 1 8 2\n"
STL = "solid a\n" + "".join(
    "facet\n" + "".join("vertex {} {} {}\n".format(*CORNERS[k]) for k in f[:3]) for f in MIXED[:2]
)
TRIANGLE = struct.pack("<12fH", 0, 0, 0, *CORNERS[:3].flat, 0)


def gltf(mode, nodes=({"mesh": 0},), uri=None, **accessor):
    """The cube's corners, 16 bytes apart; then the index 7 and the vertex (9, 9, 9)."""
    data = np.c_[CORNERS, np.zeros(8)].astype("<f4").tobytes() + struct.pack("<I3f", 7, 9, 9, 9)
    views = [{"byteLength": 128, "byteStride": 16}, {"byteOffset": 128, "byteLength": 16}]
    facts = {
        "asset": {"version": "2.0"},
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": mode}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"} | accessor],
        "bufferViews": [view | {"buffer": 0} for view in views],
        "buffers": [{"uri": uri or "data:application/octet-stream;base64," + base64.b64encode(data).decode()}],
    }
    return json.dumps(facts).encode()


FILES = {
    "text.ply": (ply("ascii", MIXED), 13),
    "quads.ply": (ply("binary_little_endian", FACES), 12),
    "mixed.ply": (ply("binary_big_endian", MIXED), 13),
    "cube.obj": (OBJ.encode(), 14),
    "windows.OBJ": (OBJ.replace("\n", "\r\n").encode("utf-16"), 14),
    "text.stl": ((STL + "endsolid").encode(), 5),
    "binary.stl": (b"solid".ljust(80) + struct.pack("<I", 1) + TRIANGLE, 3),
    "padded.stl": (b" " * 80 + struct.pack("<I", 1) + TRIANGLE + bytes(378), 3),
    "uncounted.stl": (b" " * 80 + struct.pack("<I", 0) + TRIANGLE * 2, 3),
    "columns.ply": (ply("ascii", MIXED).replace(b" 9\n", b" 9 1 1\n").replace(b"-1\n", b"-1 7\n"), 13),
    "strips.ply": (ply("ascii", [(0, 1, 2, 3, -1, 4, 5, 6)]).replace(b"face", b"tristrips"), 8),
    "fan.gltf": (gltf(6), 13),
}


@pytest.mark.parametrize("name", [*FILES, "truck.glb"])
def test_files_read_and_damaged_ones_are_refused_by_name(name, tmp_path):
    data, edges = FILES.get(name) or (sample("scenes/meshes/vehicle-truck-red.glb").read_bytes(), 1481)
    path = tmp_path / name
    path.write_bytes(data)
    assert len(Mesh.load(path).edges) == edges
    for damaged in mutations(data, 150 if name in FILES else 25):
        path.write_bytes(damaged)
        try:
            ip.render(Wireframe(Mesh.load(path), hidden_lines=True), (20, 20))
        except ip.InkplaneError as error:
            assert name in str(error)


@pytest.mark.parametrize(
    ("mode", "edges"), [(0, ""), (1, "01 23 45 67"), (2, "01 07 12 23 34 45 56 67"), (3, "01 12 23 34 45 56 67")]
)
def test_gltf_lines(mode, edges, tmp_path):
    (tmp_path / "a.gltf").write_bytes(gltf(mode))
    assert [f"{a}{b}" for a, b in Mesh.load(tmp_path / "a.gltf").edges] == edges.split()


def test_gltf_sparse_vertices_nodes_and_a_buffer_beside_it(tmp_path):
    sparse = {
        "count": 1,
        "indices": {"bufferView": 1, "componentType": 5125},
        "values": {"bufferView": 1, "byteOffset": 4},
    }
    quarter_turn = {"children": [1], "rotation": [0, 0, 0.5**0.5, 0.5**0.5], "translation": [100, 0, 0]}
    (path := tmp_path / "a.gltf").write_bytes(
        gltf(5, [quarter_turn, {"mesh": 0, "scale": [2, 1, 1]}], "a%20b.bin", sparse=sparse)
    )
    with pytest.raises(ip.InkplaneError, match=r"needs .*a b\.bin"):
        Mesh.load(path)
    (tmp_path / "a b.bin").write_bytes(base64.b64decode(json.loads(gltf(5))["buffers"][0]["uri"].partition(",")[2]))
    assert Mesh.load(path).vertices[0] == pytest.approx((91, 18, 9))


def test_a_strips_triangles_all_face_one_way(tmp_path):
    head = PLY_HEAD.replace("vertex 3", "vertex 4").replace("face", "tristrips")
    (tmp_path / "a.ply").write_text(head + "1 1 0\n4 0 1 2 3\n")
    mesh = Mesh.load(tmp_path / "a.ply")
    assert [len(lines(Wireframe(mesh, Camera((0, 0, z)), cull=True))) for z in (5, -5)] == [5, 0]


@pytest.mark.parametrize("more", ["", "p 1 2\n"])
def test_a_cloud_of_points_is_dots(more, tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\n" + more)
    wire = Wireframe(Mesh.load(tmp_path / "a.obj"), Camera((0, 0, 2), fov=90), width=2, hidden_lines=True)
    dots = [Stroke([place], 6, (0, 0, 0, 1)) for place in ((40, 40), (60, 40))]
    assert_close(ip.render(wire, (80, 80), background="white"), expected(dots, (80, 80), (1, 1, 1, 1)), 1)


@pytest.mark.parametrize("up", ["x", "y", "z", "-x", "-y", "-Z"])
def test_the_named_axis_comes_up_and_nothing_is_mirrored(up, tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 1\nv 0 1 0\nv 1 0 0\nf 1 2 3")
    turned = Mesh.load(tmp_path / "a.obj", up=up).vertices[::-1]
    assert turned["xyz".index(up[-1].lower())].tolist() == [0, -1 if "-" in up else 1, 0]
    assert np.linalg.det(turned) == pytest.approx(1)


@pytest.mark.parametrize(("options", "stands"), [([], True), (["--up", "y"], False)])
def test_the_commands_stand_an_stl_on_its_z(options, stands, tmp_path):
    (tmp_path / "a.stl").write_text("solid\n" + FACET.replace("vertex 0 1 0", "vertex 0 0 9") + "endsolid")
    assert main(["render", str(tmp_path / "a.stl"), "-o", str(tmp_path / "a.png"), *options]) == 0
    rows, columns = np.nonzero(np.asarray(PIL.Image.open(tmp_path / "a.png"))[..., 1] < 128)
    assert (np.ptp(rows) > 3 * np.ptp(columns)) == stands


@pytest.mark.parametrize("faces", [[(0, 1, 8)], [(0, -1, 2)], [(0, 1.5, 2)], [0, 1, 2]])
def test_bad_faces(faces):
    with pytest.raises(ValueError, match="faces"):
        Mesh(CORNERS, faces)


def test_a_steady_frame_makes_no_garbage():
    wire, surface = Wireframe(knot(), hidden_lines=True, cull=True), ip.Surface(*SIZE)
    assert_no_garbage(lambda: (rotation((0, 1, 0), 5, out=wire.mesh.transform), surface.draw(wire)))


PLY_HEAD = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
PLY_HEAD += "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n"
FACET = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.obj", "# from C:\\models\\\nv 0 0 0\n\ufeffv 1 0 0\nv\xa00 1 0\nf 1 2 \\\n3"),
        ("a.ply", PLY_HEAD + "3 0 1 2\n"),
        ("a.stl", f"solid\n{FACET}endsolid\n"),
    ],
)
def test_a_mesh_as_people_save_it(name, text, encoding, tmp_path):
    (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert Mesh.load(tmp_path / name).vertices.tolist() == [[0, 0, 0], [0, 1, 0], [1, 0, 0]]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.obj", "v 5 5\nf 1 1 1", "'v 5 5' lacks a coordinate"),
        ("a.obj", "v 1e308 0 0\nf 1 1 1", "within 1e100"),
        ("a.ply", PLY_HEAD + "3 0 1 2\n3 2 1 0\n", "more numbers"),
        ("a.ply", PLY_HEAD.replace("_indices", "") + "3 0 1 2\n", "misspells"),
        ("a.ply", PLY_HEAD + "3 0 1.7 2\n", "whole numbers"),
        ("a.stl", f"solid\n{FACET}endsolid\nsolid\n{FACET}", "cut off"),
    ],
)
def test_damage_that_could_pass_for_a_mesh(name, text, cause, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(ip.InkplaneError, match=cause):
        Mesh.load(tmp_path / name)
