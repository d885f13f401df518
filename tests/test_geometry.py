"""Paths measured and combined, and geographic shapes, beside formulas and shapely."""

import numpy as np
import pandas as pd
import pytest
import shapely

import inkplane as ip
from reference import assert_close, coverage
from support import python
from test_paths import made

pytestmark = pytest.mark.kernels


def test_a_paths_bounds_length_and_places():
    path = ip.Path().arc((10, 20), 5, 30, 300).move_to((100, 0)).line_to((100, 7))
    arc = 5 * np.radians(270)
    assert path.length == pytest.approx(arc + 7, rel=1e-6)
    assert path.bounds == pytest.approx((5, 0, 100, 25), abs=1e-4)
    places, angles = path.at([-1, 5 * np.radians(60), arc + 2, 99])
    assert_close(places, [(10 + 5 * np.cos(np.pi / 6), 22.5), (10, 25), (100, 2), (100, 7)], 1e-4)
    assert_close(angles % 360, [120, 180, 90, 90], 1e-2)
    assert path.at(arc + 1)[0].shape == (2,)
    assert ip.Path("M0 0C0 40 30 40 30 0Q45 -20 60 0").bounds == pytest.approx((0, -10, 60, 30), abs=1e-4)
    assert (ip.Path().bounds, ip.Path().length, ip.Path().points().shape) == (None, 0, (0, 2))


@pytest.mark.parametrize("tolerance", [1, 0.1, 1e-4])
def test_points_stay_within_their_tolerance(tolerance):
    points = ip.Path().arc((0, 0), 100, 0, 360).close().move_to((1, 2)).line_to((3, 4)).points(tolerance)
    assert np.isnan(points[-3]).all() and points[-2:].tolist() == [[1, 2], [3, 4]]
    sags = 100 - np.hypot(*(points[:-4] + points[1:-3]).T / 2)
    assert tolerance / 8 < sags.max() <= tolerance
    with pytest.raises(ValueError, match="tolerance"):
        ip.Path().arc((0, 0), 100, 0, 360).points(1e-30)


def test_a_transformed_path_is_new_and_can_go_on():
    path = ip.Path("M0 0H10V5")
    assert path.transformed(offset=(1, 1), angle=90, scale=2).line_to((0, 30)).bounds == pytest.approx((-9, 1, 1, 30))
    assert path.transformed(matrix=[[1, 2, 0], [0, 1, 0]]).bounds == (0, 0, 20, 5)
    assert path.bounds == (0, 0, 10, 5)


def area_of(path):
    rings = np.split(points := path.points(1e-3), np.flatnonzero(np.isnan(points[:, 0])))
    rings = [ring[~np.isnan(ring[:, 0])] for ring in rings if len(ring)]
    return abs(sum(shapely.Polygon(ring).area * (1 if shapely.LinearRing(ring).is_ccw else -1) for ring in rings))


@pytest.mark.parametrize("seed", range(12))
def test_booleans_have_shapelys_areas(seed):
    rng, paths = np.random.default_rng(seed), []
    for _ in range(2):
        angles, center = np.arange(12) * np.pi / 6, rng.normal(0, 20, 2) + 1e6 * (seed % 2)
        knots = center + rng.uniform(30, 60, (12, 1)) * np.c_[np.cos(angles), np.sin(angles)]
        path = ip.Path().move_to(knots[-1])
        for pull, end in knots.reshape(6, 2, 2):
            path.quad_to(pull, end)
        paths.append(path)
    (a, b), (one, other) = paths, [shapely.Polygon(path.points(1e-4)) for path in paths]
    ours = [area_of(path) for path in (a | b, a & b, a - b, a ^ b)]
    assert ours == pytest.approx([each.area for each in (one | other, one & other, one - other, one ^ other)], abs=0.2)


def test_booleans_keep_holes_and_take_empty_paths():
    outer, inner = ip.Path("M0 0H30V30H0Z"), ip.Path("M10 10H20V20H10Z")
    assert coverage(made("polygon", outer - inner), (30, 30)).sum() == 800
    assert (outer | ip.Path()).bounds == (0, 0, 30, 30)
    assert (inner - outer).bounds is (ip.Path() & ip.Path()).bounds is None
    with pytest.raises(TypeError):
        outer | 3


class Feature:
    def __init__(self, geometry):
        self.__geo_interface__ = {"type": "Feature", "geometry": geometry and geometry.__geo_interface__}


SQUARE = [(0, 0), (30, 0), (30, 30), (0, 30)]
GEOMETRIES = [
    None,
    shapely.Polygon(SQUARE, [np.divide(SQUARE, 3) + 10]),  # its hole winds as its shell does
    shapely.Polygon(),
    shapely.GeometryCollection(
        [shapely.MultiPolygon([shapely.box(40, 0, 50, 10), shapely.box(40, 20, 50, 30, ccw=False)])]
    ),
    shapely.force_3d(shapely.box(60, 0, 70, 5)),
]
FORMS = {
    "list": list,
    "array": np.array,
    "column": lambda each: pd.Series(each, index=range(9, 9 + len(each))),
    "frame": lambda each: pd.DataFrame({"geometry": each}),
    "interface": lambda each: list(map(Feature, each)),
    "geojson": lambda each: {"type": "FeatureCollection", "features": [Feature(own).__geo_interface__ for own in each]},
}


@pytest.mark.parametrize("form", FORMS)
def test_each_geometry_is_an_item_with_its_holes_and_parts(form):
    given, colors = FORMS[form](GEOMETRIES), np.c_[np.zeros((5, 3)), [1, 1, 1, 0.6, 0.2]]
    ink = coverage(made("polygons", given, color=colors), (80, 40))
    assert [part.sum() for part in np.split(ink, [35, 55], axis=1)] == pytest.approx([800, 120, 10], rel=0.01)
    lines = coverage(made("strokes", given, width=2), (80, 40))
    assert lines[15, [5, 10, 15, 30]].tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("form", ["list", "geojson"])
def test_lines_and_points_are_stroked_but_not_filled(form):
    given = FORMS[form](
        [shapely.MultiLineString([[(0, 5), (9, 5)], [(20, 5), (29, 5)]]), shapely.MultiPoint([(40, 5), (50, 5)])]
    )
    assert coverage(made("strokes", given, width=4), (60, 10))[5, [4, 15, 25, 40, 45, 50]].tolist() == [
        1,
        0,
        1,
        1,
        0,
        1,
    ]
    with pytest.raises(ValueError, match="geometry 0 has a line"):
        made("polygons", given)


@pytest.mark.parametrize("wrong", [{"type": "Blob"}, {"type": "Polygon"}, {"type": "Polygon", "coordinates": [[1, 2]]}])
def test_wrong_geojson_is_named(wrong):
    with pytest.raises(ValueError, match="not GeoJSON"):
        made("polygons", [wrong])


def test_shapely_is_not_needed():
    square = {"type": "Polygon", "coordinates": [SQUARE]}
    program = (
        f"import sys, inkplane as ip; (p := ip.Picture()).polygon({square}); print(p.bounds, 'shapely' in sys.modules)"
    )
    assert python("-c", program).stdout.strip() == "(0.0, 0.0, 30.0, 30.0) False"
