from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from gaitway.silhouette.gait import analyse
from gaitway.silhouette.network import EMBEDDING_WIDTH, WEIGHTS, embed
from gaitway.silhouette.raw import as_mask, one_walker
from tests.films import FPS, crossing


@cache
def passing(person=1, heading=1):
    return analyse(one_walker(map(as_mask, crossing(person)[40:90, :, ::heading]), FPS))


def test_the_weights_are_under_5_mb():
    assert WEIGHTS.stat().st_size < 5_000_000


def test_threads_get_the_same_embeddings_every_time():
    gaits = [passing(person) for person in (1, 2)]
    expected = [embed(gait).vector for gait in gaits]
    with ThreadPoolExecutor(4) as threads:
        vectors = [each.vector for each in threads.map(embed, 10 * gaits)]

    assert (expected[0].shape, expected[0].dtype) == ((EMBEDDING_WIDTH,), np.float32)
    assert not np.allclose(*expected, atol=0.01)
    assert np.array_equal(vectors, 10 * expected)


def test_a_walk_to_the_left_is_described_like_one_to_the_right():
    right, left = passing(), passing(heading=-1)

    assert (right.heading, left.heading) == (1, -1)
    np.testing.assert_allclose(embed(right).vector, embed(left).vector, atol=0.02)


@pytest.mark.parametrize("count", [2, 3, 5])
def test_a_few_frames_give_an_embedding_without_a_cadence(count):
    gait = passing()
    vector = embed(replace(gait, times_s=gait.times_s[:count], frames=gait.frames[:count])).vector

    assert not vector[:2].any()
    assert np.linalg.norm(vector) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(12))
def test_any_frames_at_any_times_give_a_finite_embedding(seed):
    rng = np.random.default_rng(seed)
    count = rng.choice([2, 3, 40])
    frames = rng.random((count, 64, 48)) < rng.choice([0, 0.01, 0.5], (count, 1, 1))
    times_s = 1.8e9 + rng.choice([1e-4, 0.04, 0.5, 1000], count).cumsum()
    embedding = embed(replace(passing(), times_s=times_s, frames=frames.astype(np.float32)))

    assert np.isfinite([*embedding.vector, embedding.angle_deg, embedding.approach]).all()
