from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from gaitway.silhouette.gait import analyse
from gaitway.silhouette.network import EMBEDDING_WIDTH, WEIGHTS, embed
from gaitway.silhouette.raw import as_mask, one_walker
from tests.films import FPS, crossing


def gait_of(stack):
    return analyse(one_walker(map(as_mask, stack), FPS))


def test_the_weights_are_under_5_mb():
    assert WEIGHTS.stat().st_size < 5_000_000


def test_threads_get_the_same_embeddings_every_time():
    gaits = [gait_of(crossing(person)[40:90]) for person in (1, 2)]
    expected = [embed(gait).vector for gait in gaits]
    with ThreadPoolExecutor(4) as threads:
        vectors = [each.vector for each in threads.map(embed, 10 * gaits)]

    assert (expected[0].shape, expected[0].dtype) == ((EMBEDDING_WIDTH,), np.float32)
    assert not np.allclose(*expected, atol=0.01)
    assert np.array_equal(vectors, 10 * expected)


def test_a_walk_to_the_left_is_described_like_one_to_the_right():
    right, left = gait_of(crossing()[40:90]), gait_of(crossing()[40:90, :, ::-1])

    assert (right.heading, left.heading) == (1, -1)
    np.testing.assert_allclose(embed(right).vector, embed(left).vector, atol=0.02)


@pytest.mark.parametrize("count", [2, 3, 5])
def test_a_few_frames_give_an_embedding_without_a_cadence(count):
    gait = gait_of(crossing()[40:90])
    vector = embed(replace(gait, times_s=gait.times_s[:count], frames=gait.frames[:count])).vector

    assert not vector[:2].any()
    assert np.linalg.norm(vector) == pytest.approx(1)
