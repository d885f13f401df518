"""Finding, changing and undoing, against a plain model."""

import copy
import pickle
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import inkplane as ip
from reference import assert_close, by_formula, drawn
from support import items_of

NUMBERS = st.integers(-50, 50).map(lambda n: n / 4)
COLORS = st.tuples(*[st.sampled_from([0, 0.25, 1])] * 4)
PICKS = st.integers(0, 99)


def contents(document):
    layers = []
    for layer in document.layers:
        got, strokes = document.get(layer.ids), {}
        for index, id in enumerate(layer.ids.tolist()):
            own = slice(*got.offsets[index : index + 2])
            strokes[id] = [
                got.points[own].tolist(),
                got.widths[own].tolist(),
                tuple(got.colors[index]),
                got.erase[index],
            ]
        assert list(strokes) == sorted(strokes)
        layers.append({"name": layer.name, "visible": layer.visible, "opacity": layer.opacity, "strokes": strokes})
    return {"background": document.background, "layers": layers}


class Editing(RuleBasedStateMachine):
    """The model is a list of whole copies."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.document = ip.Document(Path(self.folder.name, "0.inkplane"))
        first = {"name": "Layer 1", "visible": True, "opacity": 1, "strokes": {}}
        self.states, self.head, self.last_id = [{"background": (1, 1, 1, 1), "layers": [first]}], 0, -1

    def teardown(self):
        self.document.close()
        self.folder.cleanup()

    def step(self):
        self.states[self.head + 1 :] = [copy.deepcopy(self.states[self.head])]
        self.head += 1
        return self.states[-1]

    def layer(self, pick):
        index = pick % len(self.document.layers)
        return self.document.layers[index], self.step()["layers"], index

    def strokes(self, picks):
        owners = {id: layer["strokes"] for layer in self.step()["layers"] for id in layer["strokes"]}
        return {id: owners[id] for id in (list(owners)[pick % len(owners)] for pick in picks if owners)}

    has_layers = precondition(lambda self: self.document.layers)

    @has_layers
    @rule(
        pick=PICKS,
        points=st.lists(st.lists(NUMBERS, min_size=2, max_size=2), max_size=3),
        color=COLORS,
        erase=st.booleans(),
    )
    def stroke(self, pick, points, color, erase):
        layer, layers, index = self.layer(pick)
        id = layer.stroke(points, width=3, color=color, erase=erase)
        assert id > self.last_id
        layers[index]["strokes"][id], self.last_id = [points, [3] * len(points), color, erase], id

    @rule(picks=st.lists(PICKS, max_size=3), dx=NUMBERS, scale=st.sampled_from([0.5, 1, 2]), fails=st.booleans())
    def transform_twice_in_one_edit(self, picks, dx, scale, fails):
        undone, chosen = self.states[self.head + 1 :], self.strokes(picks)
        try:
            with self.document.edit():
                self.document.transform(list(chosen), scale=scale, about=(1, 1))
                self.document.transform(list(chosen), offset=(dx, 0))
                if fails:
                    self.document.add_layer()
                    self.document.delete([10**6])
        except ValueError:
            self.states[self.head :], self.head = undone, self.head - 1
            return
        for id, strokes in chosen.items():
            strokes[id][0] = [[(x - 1) * scale + 1 + dx, (y - 1) * scale + 1] for x, y in strokes[id][0]]
            strokes[id][1] = [width * scale for width in strokes[id][1]]

    @rule(picks=st.lists(PICKS, max_size=3), color=COLORS)
    def recolor(self, picks, color):
        chosen = self.strokes(picks)
        self.document.recolor(list(chosen), color)
        for id, strokes in chosen.items():
            strokes[id][2] = color

    @rule(picks=st.lists(PICKS, max_size=2))
    def delete(self, picks):
        chosen = self.strokes(picks)
        self.document.delete(list(chosen))
        for id, strokes in chosen.items():
            del strokes[id]

    @rule(name=st.text(st.characters(), max_size=4))
    def add_layer(self, name):
        self.document.add_layer(name)
        self.step()["layers"].append({"name": name, "visible": True, "opacity": 1, "strokes": {}})

    @has_layers
    @rule(pick=PICKS, to=st.none() | PICKS)
    def remove_or_move_layer(self, pick, to):
        layer, layers, index = self.layer(pick)
        count, taken = len(layers), layers.pop(index)
        if to is None:
            self.document.remove_layer(layer)
        else:
            self.document.move_layer(layer, to % count)
            layers.insert(to % count, taken)

    @has_layers
    @rule(
        pick=PICKS,
        change=st.sampled_from([("name", "'; DROP"), ("visible", False), ("visible", True), ("opacity", 0.1)]),
    )
    def change_layer(self, pick, change):
        layer, layers, index = self.layer(pick)
        setattr(layer, *change)
        layers[index].update([change])

    @rule(color=COLORS)
    def background(self, color):
        self.document.background = self.step()["background"] = color

    @rule(times=st.integers(1, 3), forward=st.booleans())
    def undo_or_redo(self, times, forward):
        for _ in range(times):
            possible = self.head + 1 < len(self.states) if forward else self.head > 0
            assert (self.document.redo if forward else self.document.undo)() is possible
            self.head += possible * (1 if forward else -1)

    @rule(how=st.sampled_from(["reopen", "load", "pickle"]))
    def reopen(self, how):
        old, path = self.document, self.document.path
        old.close()
        if how == "reopen":
            self.document = ip.Document(path)
        else:
            self.document = ip.load(path) if how == "load" else pickle.loads(pickle.dumps(old))
            self.document.save_as(path.with_stem(str(int(path.stem) + 1)))

    @invariant()
    def agrees(self):
        state = self.states[self.head]
        assert contents(self.document) == state
        shown = [
            id for layer in state["layers"] if layer["visible"] for id, stroke in layer["strokes"].items() if stroke[0]
        ]
        assert self.document.find(region=(-1e99, -1e99, 1e99, 1e99)).tolist() == shown


TestEditing = Editing.TestCase
TestEditing.settings = settings(max_examples=60, stateful_step_count=40)


@pytest.fixture
def shapes():
    document = ip.Document()
    top = document.add_layer()
    ids = {"taper": top.stroke([(0, 0), (100, 0)], width=[2, 22])}
    ids["corner"] = document.layers[0].stroke([(50, -40), (50, 40), (np.nan, 0), (90, 40), (130, 80)], width=4)
    ids["dot"] = top.stroke([(200, 200)], width=10, erase=True)
    return document, ids


@pytest.mark.kernels
@pytest.mark.parametrize(
    ("query", "names"),
    [
        ({"point": (50, 0)}, ["corner", "taper"]),
        ({"point": (10, 5)}, []),
        ({"point": (90, 5)}, ["taper"]),
        ({"point": (10, 5), "radius": 3.1}, ["taper"]),
        ({"point": (70, 40)}, []),  # in the gap
        ({"point": (204, 204)}, []),
        ({"point": (203, 203)}, ["dot"]),
        ({"region": (45, 20, 55, 25)}, ["corner"]),  # crosses it, with no point inside
        ({"region": (115, 40, 130, 55)}, []),  # only its box does
        ({"lasso": [(-5, -20), (120, -20), (120, 20), (-5, 20)]}, ["taper"]),
        ({"lasso": [(190, 190), (230, 195), (195, 230)]}, ["dot"]),
        ({"lasso": [(190, 190), (230, 190), (230, 230), (205, 195)]}, []),
        ({"lasso": []}, []),
        ({}, ["corner", "taper", "dot"]),
    ],
)
def test_find(shapes, query, names):
    document, ids = shapes
    assert document.find(**query).tolist() == [ids[name] for name in names]


@pytest.mark.kernels
def test_find_by_point_agrees_with_the_coverage_formula():
    rng, document = np.random.default_rng(0), ip.Document()
    points, widths = rng.uniform(0, 30, (5, 2)), rng.uniform(1, 12, 5).astype(np.float32)
    document.layers[0].stroke(points, width=widths)
    inside = by_formula(points, widths / 2, 30, 30)[1] >= 0.5
    assert [[len(document.find((x + 0.5, y + 0.5))) for x in range(30)] for y in range(30)] == inside.tolist()


@pytest.mark.kernels
def test_the_index_finds_what_a_search_of_every_stroke_does():
    rng, document, places = np.random.default_rng(0), ip.Document(), np.empty((0, 2))
    for count in (30_000, 100, 4500, 5000):  # packed at once, left in the tail, packed apart, packed again
        places = np.r_[places, rng.uniform(0, 1000, (count, 2))]
        document.layers[0].strokes(places[-count:, None], width=0)
        for left, top in rng.uniform(0, 900, (5, 2)):
            wanted = np.flatnonzero(((places >= (left, top)) & (places <= (left + 99, top + 50))).all(axis=1))
            assert document.find(region=(left, top, left + 99, top + 50)).tolist() == wanted.tolist()


def test_a_frame_takes_only_what_is_in_view_and_misses_nothing():
    rng, document, everything, taken = np.random.default_rng(0), ip.Document(), ip.Picture(), ip.Picture()
    points, colors = rng.uniform(0, 4000, (20_000, 1, 2)) + rng.normal(0, 9, (20_000, 3, 2)), rng.random((20_000, 4))
    for target in (document.layers[0], everything):
        target.strokes(points, width=3, color=colors)
    view = ip.View((2000, 2000), 1.3, 30)
    wanted = drawn(everything, (300, 200), view)
    assert wanted.any()
    assert_close(drawn(document, (300, 200), view), wanted, 0)
    document.add_to(taken, view, (300, 200))
    assert 0 < len(items_of(taken).shapes) < 200


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d, id: d.transform([id], scale=1e308), "too large"),
        (lambda d, id: d.transform([id], scale=0), "scale"),
        (lambda d, id: d.transform([id], offset=(np.nan, 0)), "offset"),
        (lambda d, id: d.recolor([id], ["red", "blue"]), "color"),
        (lambda d, id: d.delete([id, -1]), "no stroke -1"),
        (lambda d, id: d.delete([0.5]), "no stroke 0.5"),
        (lambda d, id: d.delete([True]), "mask"),
        (lambda d, id: d.move_layer(d.layers[0], 2), "index"),
        (lambda d, id: d.remove_layer(ip.Document().layers[0]), "layer"),
        (lambda d, id: d.find((0, 0), radius=-1), "radius"),
    ],
)
def test_a_bad_edit_is_named_and_is_no_step(shapes, call, message):
    document, ids = shapes
    with pytest.raises(ValueError, match=message):
        call(document, ids["taper"])
    assert document.get(ids["taper"]).points.tolist() == [[0, 0], [100, 0]]
    assert sum(iter(document.undo, False)) == 4


def test_a_removed_layer_comes_back_as_the_same_object(shapes):
    document, ids = shapes
    top = document.layers[1]
    document.remove_layer(top)
    for call in (lambda: top.stroke([(0, 0)]), lambda: document.get(ids["dot"])):
        with pytest.raises(ValueError, match=r"removed|no stroke"):
            call()
    document.undo()
    assert (document.layers[1] is top, len(top)) == (True, 2)
    with document.edit(), pytest.raises(ip.InkplaneError, match="inside"):
        document.undo()
