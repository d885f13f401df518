"""Circles with friction, walls and links. Expected motion comes from mechanics."""

import math

import numpy as np
import pytest

import inkplane as ip
from desktop import eventually
from inkplane.circles import Circles
from inkplane.demos import galton

pytestmark = pytest.mark.kernels
G = 600


def down_a_slope(friction):
    world, along = Circles((4000, 4000), gravity=(0, G), restitution=0.2, friction=friction), np.array([0.8, 0.6])
    world.add_walls([(100, 100)], [100 + 4000 * along])
    world.add([100 + 50 * along + 11 * np.array([0.6, -0.8])], radius=10)
    world.step(2)
    return world.velocities[0] @ along, math.radians(world.spins[0]) * 10, math.radians(world.angles[0]) * 10


def test_a_disc_rolls_at_two_thirds_of_a_sliding_ones_acceleration():
    (sliding, still, _), (rolling, rim, turned) = down_a_slope(0), down_a_slope(0.8)
    assert (sliding, still) == (pytest.approx(2 * G * 0.6, rel=0.005), 0)
    assert (rolling, rim, turned) == pytest.approx([sliding * 2 / 3] * 3, rel=0.015)


@pytest.mark.parametrize("degrees", [2, 10, 25])
def test_no_ball_stays_on_a_peg(degrees):
    world, turn = Circles((400, 400), gravity=(0, G), restitution=0.4), math.radians(degrees)
    world.add([(200, 200), (200 + 20 * math.sin(turn), 200 - 20 * math.cos(turn))], radius=10, mass=[np.inf, 1])
    world.step(3)
    assert world.positions[1, 1] > 300


def swings(world, axis, middle):
    places = np.array([(world.step(), world.positions[1, axis] - middle)[1] for _ in range(2400)])
    rises = np.flatnonzero((places[:-1] < 0) & (places[1:] >= 0))
    return np.diff(rises).mean() / 120, np.abs(places[-500:]).max() / np.abs(places[:500]).max()


@pytest.mark.parametrize("restitution", [1, 0.3])
def test_a_pendulum_and_a_spring_keep_their_periods_and_their_swing(restitution):
    world = Circles((1000, 1000), gravity=(0, G), restitution=restitution)
    world.link(*world.add([(500, 100), (500 + 200 * math.sin(0.5), 100 + 200 * math.cos(0.5))], mass=[np.inf, 1]))
    assert swings(world, 0, 500) == pytest.approx((2 * math.pi * math.sqrt(200 / G) * (1 + 0.25 / 16), 1), rel=0.01)
    assert math.dist(*world.positions) == pytest.approx(200, abs=0.05)
    world = Circles((1000, 1000), restitution=restitution)
    world.link(*world.add([(400, 500), (600, 500)], mass=2), length=160, stiffness=100)
    assert swings(world, 0, 580) == pytest.approx((2 * math.pi / 10, 1), rel=0.01)


def test_a_chain_holds_a_stiff_cloth_stays_calm_and_links_go_with_their_circles():
    world = Circles((1000, 1000), gravity=(0, G), restitution=0.3)
    chain = world.add(np.c_[np.arange(20) * 12 + 300, np.full(20, 50)], mass=[np.inf] + [1] * 19)
    world.link(chain[:-1], chain[1:])
    cloth = world.add(np.mgrid[:8, :8].reshape(2, -1).T * 12 + (800, 800), mass=1).reshape(8, 8)
    for a, b in ((cloth[1:], cloth[:-1]), (cloth[:, 1:], cloth[:, :-1]), (cloth[1:, 1:], cloth[:-1, :-1])):
        world.link(a, b, stiffness=np.geomspace(1e3, 1e9, a.size))
    world.step(6)
    assert np.hypot(*np.diff(world.positions[:20], axis=0).T) == pytest.approx(12, rel=0.08)
    assert np.abs(world.velocities[20:]).max() < 200
    world.remove(chain[1])
    world.step(4)
    assert world.positions[1:19, 1].min() > 800


@pytest.mark.parametrize(("restitution", "radius"), [(1, 1), (0.5, 0), (0, 1)])
@pytest.mark.parametrize("speed", [300, 1e5, 1e9])
def test_nothing_passes_a_wall(restitution, radius, speed):
    rng, world = np.random.default_rng(0), Circles((1000, 1000), gravity=(0, G), restitution=restitution)
    corners = np.array([(500, 900), (440, 500), (560, 500)], float)  # a sharp corner, into which they are pressed
    world.add_walls(corners, np.roll(corners, 1, axis=0), radius=radius)
    places = rng.uniform((470, 510), (530, 650), (300, 2))
    world.add(places, velocities=rng.normal(0, speed, (300, 2)), radius=2.5, mass=rng.choice([1, 1000], 300))
    world.step(2)
    sides, arms = np.roll(corners, 1, axis=0) - corners, world.positions[:, None] - corners
    assert (sides[:, 0] * arms[..., 1] - sides[:, 1] * arms[..., 0] < 0).all()


def test_energy_is_kept_among_walls():
    rng, world = np.random.default_rng(1), Circles((600, 600), gravity=(0, 100))
    starts = rng.random((30, 2)) * 600
    world.add_walls(starts, starts + rng.normal(0, 50, (30, 2)))
    world.add(rng.random((60, 2)) * 600, velocities=rng.normal(0, 300, (60, 2)), radius=3)
    world.step(0.5)
    energies = [
        (world.step(10), ((world.velocities**2).sum(axis=1) / 2 + 100 * (600 - world.positions[:, 1])).sum())[1]
        for _ in range(2)
    ]
    assert energies[1] == pytest.approx(energies[0], rel=0.005)
    assert not world.spins.any()


@pytest.mark.parametrize("restitution", [1, 0])
def test_contacts_are_told_once_when_they_begin(restitution):
    world = Circles((400, 400), gravity=(0, G * (1 - restitution)), restitution=restitution)
    (ball,) = world.add([(100, 150)], velocities=(0, 100), radius=5)
    (wall,), (left, right) = (
        world.add_walls([(0, 200)], [(400, 200)]),
        world.add([(280, 194), (320, 194)], velocities=[(100, 0), (-100, 0)], radius=5),
    )
    assert [ball, wall, left, right] == [0, 1, 2, 3] and len(world) == 3
    world.step(1)
    pairs = world.contacts.tolist()
    assert [left, right] in pairs and [ball, wall] in pairs and len({*map(tuple, pairs)}) == len(pairs)
    world.step(0.2)
    assert world.contacts.shape == (0, 2)
    with pytest.raises(ValueError, match="99"):
        world.remove([wall, 99])
    assert ip.render(world, (400, 400))[199, 20, 0] < 9
    world.remove(wall)
    assert ip.render(world, (400, 400))[199, 20, 0] == 255


def test_walls_links_and_contacts_while_running():
    world = Circles((400, 400), gravity=(0, G), restitution=0.2)
    with world.running():
        (wall,) = world.add_walls([(0, 100)], [(400, 100)])
        world.link(*(ids := world.add([(100, 80), (130, 60)])))
        seen = set()
        eventually(lambda: seen.update(map(tuple, world.contacts.tolist())) or len(seen) == 2)
    assert seen == {(wall, id) for id in ids}


def test_all_balls_pass_a_galton_board_and_land_about_binomially():
    world, rng = galton.make_board(), np.random.default_rng(1)
    for _ in range(galton.BALLS + 400):
        galton.advance(world, rng)
    bins = np.round((world.positions[:, 0] - galton.SIZE[0] / 2) / galton.PITCH)
    assert len(world) == 1200 and world.positions[:, 1].min() > galton.BINS_FROM
    assert abs(bins.mean()) < 0.25 and bins.std() == pytest.approx(math.sqrt(galton.ROWS) / 2, rel=0.2)


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("ends", lambda world: world.add_walls([(0, 0)], [(np.nan, 0)])),
        ("ends", lambda world: world.add_walls([(0, 0)], [(1, 0), (2, 0)])),
        ("radius", lambda world: world.add_walls([(0, 0)], [(1, 0)], radius=-1)),
        ("second", lambda world: world.link(0, 7)),
        ("different", lambda world: world.link(0, 0)),
        ("length", lambda world: world.link(0, 1, length=-1)),
        ("stiffness", lambda world: world.link(0, 1, stiffness=np.nan)),
        ("friction", lambda _: Circles(friction=-1)),
    ],
)
def test_a_wrong_argument_is_named(name, call):
    (world := Circles()).add([(1, 1), (20, 20)])
    with pytest.raises(ValueError, match=name):
        call(world)
