"""Colliding circles, against the laws that they should keep."""

import contextlib
import threading

import numpy as np
import pytest

import inkplane as ip
from desktop import eventually
from inkplane.circles import Circles
from oracle import Stroke
from reference import assert_close, drawn, expected
from support import assert_no_garbage

pytestmark = pytest.mark.kernels


def gas(count=300, size=(220, 160), **rules):
    rng, world = np.random.default_rng(1), Circles(size, **rules)
    world.add(rng.random((count, 2)) * size, velocities=rng.normal(0, 90, (count, 2)), radius=rng.uniform(2, 4, count))
    return world


def energy(world):
    return world.masses @ ((world.velocities**2).sum(axis=1) / 2 + (world.size - world.positions) @ world.gravity)


def inside(world):
    reach = world.radii[:, None] - 1e-9
    return ((world.positions >= reach) & (world.positions <= world.size - reach)).all()


@pytest.mark.parametrize("restitution", [1, 0.5, 0])
def test_a_head_on_collision_follows_the_formula(restitution):
    world = Circles((1000, 100), restitution=restitution)
    world.add([(400, 50), (440, 50)], velocities=[(60, 0), (-20, 0)], radius=5, mass=[3, 1])
    world.step(1)
    assert world.velocities == pytest.approx(np.array([(40 - 20 * restitution, 0), (40 + 60 * restitution, 0)]))


@pytest.mark.parametrize("restitution", [1, 0.4])
def test_momentum_is_kept_away_from_walls(restitution):
    world = gas(restitution=restitution)
    world.size = 10_000, 10_000
    world.positions += 5000
    before, velocities = world.masses @ world.velocities, world.velocities.copy()
    world.step(2)
    assert (world.velocities != velocities).any(axis=1).mean() > 0.7
    assert world.masses @ world.velocities == pytest.approx(before)


@pytest.mark.parametrize("gravity", [(0, 0), (0, 400)])
def test_energy_is_kept_and_nothing_leaves_the_box(gravity):
    world = gas(gravity=gravity)
    world.step()
    before = energy(world)
    world.step(10_000 / 120)
    assert energy(world) == pytest.approx(before, rel=0.01)
    world.velocities *= 1e6
    world.step(0.1)
    assert inside(world)


def test_a_pile_of_5000_comes_to_rest():
    world = gas(5000, (700, 800), gravity=(0, 700), restitution=0.3)
    world.step(10)
    places = (world.positions @ (1, 1j)).astype(np.complex64)
    overlaps = np.concatenate([world.radii[k] + world.radii[:k] - abs(places[k] - places[:k]) for k in range(5000)])
    assert (overlaps > 0).sum() > 5000
    assert overlaps[overlaps > 0].mean() < 0.05 * world.radii.mean()
    assert np.hypot(*world.velocities.T).mean() < 1
    assert inside(world)


def test_every_overlap_is_found_among_sizes_far_apart():
    rng = np.random.default_rng(2)
    radii, places = 0.3 / rng.uniform(0.003, 1, 1500), rng.uniform(200, 900, (1500, 2))
    overlap = radii[:, None] + radii - np.hypot(*(places[:, None] - places).T) - np.eye(1500) * 1e9
    world = Circles((1100, 1100))
    world.add(places, radius=radii)
    world.step()
    moved = (world.positions != places).any(axis=1)
    assert moved[(overlap > 0.005 * np.maximum(radii[:, None], radii)).any(axis=1)].all()
    assert not moved[(overlap < 0).all(axis=1)].any()
    assert 50 < moved.sum() < 1400


def test_a_run_repeats_exactly_however_time_is_sliced():
    one, other = (gas(gravity=(30, 300), restitution=0.5) for _ in range(2))
    one.step(3)
    for _ in range(300):
        other.step(0.01)
    assert one.time == other.time == 3
    assert (one.positions == other.positions).all()


def test_ids_are_stable_and_a_refused_call_changes_nothing():
    world = Circles((100, 100))
    first = world.add([(10, 10), (30, 10), (50, 10)])
    world.remove(first[1:])
    (last,) = world.add([(12, 10)], color="red")
    assert (world.ids.tolist(), world.at(11, 10), world.at(7, 10), world.at(90, 90)) == ([0, 3], last, 0, None)
    for name, call in {
        "ids": lambda: world.remove([0, 1]),
        "radius": lambda: world.set(0, positions=(1, 1), radius=-1),
        "mass": lambda: world.add([(1, 1)], mass=0),
        "velocities": lambda: world.add([(1, 1)], velocities=[1, 2, 3]),
        "dt": lambda: world.step(-1),
    }.items():
        with pytest.raises(ValueError, match=name):
            call()
    assert world.positions.tolist() == [[10, 10], [12, 10]]
    world.positions[1, 0] = np.nan
    with pytest.raises(ValueError, match=r"positions .*circle 3"):
        world.step()


@pytest.mark.parametrize("restitution", [1, 0])
@pytest.mark.parametrize("radius", [1e-15, 2, 1e9])
def test_a_crowd_at_one_place_stays_finite(radius, restitution):
    world = Circles((300, 300), gravity=(0, 100), restitution=restitution)
    world.add(np.full((500, 2), 150), radius=radius, mass=np.resize([1, 1, 1e-30, np.inf], 500))
    world.step(1)
    assert ((world.positions >= 0) & (world.positions <= 300)).all()


def test_a_pinned_circle_holds_another_up():
    world = Circles((100, 100), gravity=(0, 500), restitution=0)
    world.add([(50, 50), (50, 20)], radius=5, mass=[np.inf, 1])
    world.step(2)
    assert world.positions == pytest.approx(np.array([(50, 50), (50, 40)]), abs=0.1)


def test_while_running_no_step_is_seen_half_done_and_no_change_is_lost():
    world = Circles((1e9, 1e9), time_step=1e-4)
    ids = world.add(np.c_[np.full(3000, 100), np.arange(1, 3001) * 10], velocities=(1000, 0), radius=1)

    def add(row):
        for k in range(30):
            world.set(world.add([(5e8 + 100 * k, row)]), selected=True)

    with world.running():
        adders = [threading.Thread(target=add, args=(row,)) for row in (1e6, 2e6)]
        for adder in adders:
            adder.start()
        while any(adder.is_alive() for adder in adders) or world.time < 0.01:
            assert np.ptp(world.positions[:3000, 0]) == 0
        with pytest.raises(ValueError, match="read-only"):
            world.positions[0] = 0
        with pytest.raises(RuntimeError, match="running"):
            world.step()
        world.remove(ids[0])
        with world._lock:  # as in the middle of a step
            assert ip.render(world, (8, 8)).shape == (8, 8, 4)
    assert (len(world), world.selected.sum()) == (3059, 60)
    assert world.positions[0, 0] == pytest.approx(100 + 1000 * world.time)


def test_an_error_on_the_thread_is_raised_at_the_end():
    world = gas()
    with pytest.raises(ValueError, match="restitution"), world.running():
        world.restitution = 2
        eventually(lambda: not world._thread.is_alive())


def test_they_are_drawn_as_discs_with_a_ring_when_selected(renderer):
    world = Circles((60, 40))
    world.add([(15, 20), (42, 20)], radius=9, color=[(1, 0, 0), (0, 0, 1)])
    world.selected[1] = True
    discs = [((15, 20), 18, (1, 0, 0, 1)), ((42, 20), 18, (0, 0, 1, 1)), ((42, 20), 24, ip.rgb(76, 151, 255))]
    assert_close(
        drawn(world, (60, 40)), expected([Stroke([at], *rest) for at, *rest in [*discs, discs[1]]], (60, 40)), 1
    )


@pytest.mark.parametrize("threaded", [False, True])
def test_any_run_of_adds_and_removes_ends_as_a_dict_would(threaded):
    rng, world, radii = np.random.default_rng(0), Circles((1e4, 1e4)), {}
    with world.running() if threaded else contextlib.nullcontext():
        for turn in range(600):
            if radii and rng.random() < 0.45:
                gone = rng.choice(list(radii), rng.integers(1, 4)).tolist()  # maybe one twice
                world.remove(gone)
                radii = {id: radius for id, radius in radii.items() if id not in gone}
                with pytest.raises(ValueError, match=f"holds {gone[0]},"):
                    world.remove([*list(radii)[:1], gone[0]])
            else:
                new = rng.uniform(1, 5, rng.integers(0, 4))
                radii |= zip(world.add(rng.random((len(new), 2)) * 1e4, radius=new).tolist(), new, strict=True)
            assert len(world) == len(radii)
            if turn % 17 == 0:
                assert list(zip(world.ids, world.radii, strict=True)) == list(radii.items())
                assert np.allclose(world.masses, np.pi * world.radii**2)
    assert len(radii) > 10


def test_a_steady_frame_makes_no_garbage():
    world, surface = gas(20_000, (1600, 1200)), ip.Surface(200, 200)
    assert_no_garbage(lambda: (world.step(), surface.draw(world)))
    with world.running():
        eventually(lambda: world.time > 0.3)
        assert_no_garbage(lambda: surface.draw(world), 3 * 20_000 * 100)  # a third snapshot may yet be made
