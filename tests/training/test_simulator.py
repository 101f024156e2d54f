"""The simulator, on a doll in place of the body model."""

import numpy as np
import pytest

from gaitway import read_walks
from gaitway.silhouette.gait import analyse
from gaitway.silhouette.images import SHAPE, summarise
from gaitway.silhouette.network import embed
from tests.data import real_data
from training.simulator.cameras import MARGIN_PX, Camera, draw
from training.simulator.gaits import Gait, pose
from training.simulator.people import Person
from training.simulator.tubes import DIRECTIONS, LEFT, RIGHT, TO_THE_RIGHT, Body, Bone, Build, Tube


def tube(x_m, *parts):
    """Each part is a bone, a radius, and the heights of its rings."""
    rings = [(bone, radius, height) for bone, radius, heights in parts for height in heights]
    bones, radii, heights = map(np.array, zip(*rings, strict=True))
    return Tube(bones, heights, radii[:, None] + x_m * DIRECTIONS[:, 0])


DOLL = Body(
    tube(
        0,
        (Bone.HEAD, 0.08, [1.7, 1.6, 1.5]),
        (Bone.CHEST, 0.13, [1.42, 1.3, 1.1]),
        (Bone.PELVIS, 0.14, [1.0, 0.85]),
    ),
    tube(
        0.1,
        (Bone.THIGH, 0.07, [0.85, 0.52]),
        (Bone.SHIN, 0.05, [0.48, 0.1]),
        (Bone.FOOT, 0.06, [0.08, 0]),
    ),
    tube(0.18, (Bone.UPPER_ARM, 0.04, [1.4, 1.15]), (Bone.FOREARM, 0.03, [1.1, 0.9, 0.8, 0.75])),
    np.column_stack(
        [
            [0, 0, 0, 0.1, 0.1, 0.1, 0.18, 0.18],
            np.zeros(len(Bone)),
            [0.9, 1.1, 1.45, 0.9, 0.5, 0.08, 1.4, 1.12],
        ]
    ),
    Build(),
)


def filmed(seed, camera):
    rng = np.random.default_rng(seed)
    person = Person.sample(DOLL, rng)
    return person, person.walk(camera, rng)


def test_cloth_hangs_from_the_widest_ring_and_draws_in():
    chest = tube(0, (Bone.CHEST, 0.2, [1.4]), (Bone.CHEST, 0.1, [1.2, 0.2]))

    assert chest.draped(0.1).reach_m[:, LEFT] == pytest.approx([0.2, 0.18, 0.1])


def test_a_mirrored_limb_lies_on_the_right_and_follows_the_right_bones():
    right = DOLL.leg.mirrored()

    assert right.reach_m[:, RIGHT] == pytest.approx(DOLL.leg.reach_m[:, LEFT])
    assert (right.bones == DOLL.leg.bones + TO_THE_RIGHT).all()


def test_a_distant_pillar_is_drawn_in_its_true_proportions():
    pillar = tube(0, (Bone.PELVIS, 0.25, [1, 0, -1]))
    (mask,) = draw([pillar], Camera(90, 1000, 0).matrix()[None, None], 80)

    assert mask.any(axis=1).nonzero()[0].tolist() == list(range(MARGIN_PX, MARGIN_PX + 80))
    assert (mask > 0).sum() == 80 * 20


def test_the_knee_stays_joined_and_the_feet_take_turns():
    gait = Gait.sample(Build(), np.random.default_rng(0))
    poses = pose(DOLL, gait, np.array([0, 0.5]) / gait.traits["strides_per_s"])
    knee, ankle = (np.append(DOLL.joints_m[bone], 1) for bone in (Bone.SHIN, Bone.FOOT))
    left = poses[:, Bone.FOOT] @ ankle
    right = poses[:, Bone.FOOT + TO_THE_RIGHT] @ (ankle * [-1, 1, 1, 1])

    assert poses[:, Bone.THIGH] @ knee == pytest.approx(poses[:, Bone.SHIN] @ knee)
    assert left[0, 1] < right[0, 1] - 0.3
    assert right[1, 1] < left[1, 1] - 0.3


def test_a_seed_repeats_a_walk():
    first, again, other = (filmed(seed, Camera(40))[1].content() for seed in (1, 1, 2))

    assert first == again != other


@pytest.mark.parametrize("seed", range(8))
def test_the_product_finds_the_simulated_cadence(seed):
    person, masks = filmed(seed, Camera(90))
    gait = analyse(masks)

    assert gait.steps.steps_per_s == pytest.approx(
        2 * person.gait.traits["strides_per_s"], abs=0.25
    )
    assert summarise(gait).images.shape == SHAPE


@pytest.mark.parametrize("azimuth_deg", [0, 30, 90, 160])
def test_the_stride_rate_is_found_from_any_angle(azimuth_deg):
    person, masks = filmed(3, Camera(azimuth_deg))

    assert summarise(analyse(masks)).strides_per_s == pytest.approx(
        person.gait.traits["strides_per_s"], abs=0.07
    )


def test_both_feet_touch_the_ground_between_steps():
    gait = Gait.sample(Build(), np.random.default_rng(1))
    (bones,) = pose(DOLL, gait, np.array([0.01]))
    lowest_m = [
        (leg[-1:].corners()[0] @ bones[leg.bones[-1], 2, :3]).min() + bones[leg.bones[-1], 2, 3]
        for leg in (DOLL.leg, DOLL.leg.mirrored())
    ]

    assert lowest_m[0] == pytest.approx(lowest_m[1])


def test_the_shipped_network_knows_simulated_walkers_from_another_angle():
    rng = np.random.default_rng(0)
    people = [Person.sample(DOLL, rng) for _ in range(12)]
    enrolled, probes = (
        [embed(analyse(person.walk(Camera(azimuth_deg), rng))) for person in people]
        for azimuth_deg in (40, 100)
    )
    cosines = np.array([[a.vector @ b.vector for a in enrolled] for b in probes])

    assert (cosines.argmax(axis=1) == np.arange(12)).sum() >= 8
    assert np.median([each.angle_deg for each in enrolled]) == pytest.approx(40, abs=12)


def test_the_shipped_network_tells_real_side_views():
    paths = sorted(real_data("casia-b").glob("03?/*-nm-01-090.npy"))
    angles_deg = [embed(analyse(read_walks(path)[0].masks)).angle_deg for path in paths]

    assert np.median(angles_deg) == pytest.approx(90, abs=12)
