"""The network's input, its whitening, its scoring and its files."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest

from benchmarks.accuracy.views import Take
from gaitway.silhouette.cycles import Steps
from gaitway.silhouette.gait import MaskGait
from gaitway.silhouette.images import summarise
from training.casia import rank_1
from training.files import whole_file
from training.whitening import last_layer, whitening


def swinging_bar(fps=25, lean=0.0):
    times_s = np.arange(0, 4, 1 / fps)
    phases = 2 * np.pi * 1.9 * times_s
    rows, columns = np.mgrid[-31.5:32, -23.5:24]
    half_widths = 6 + 3 * np.cos(phases)[:, None, None] * (rows > 8)
    frames = (half_widths - np.abs(columns - lean * rows)).clip(0, 2) / 2
    return MaskGait(times_s, frames, Steps(phases, phases, 1.9), "across", {}, 0)


@pytest.mark.parametrize("change", [{"fps": 12.5}, {"lean": 0.08}])
def test_the_input_hardly_depends_on_frame_rate_or_roll(change):
    plain, changed = summarise(swinging_bar()).images, summarise(swinging_bar(**change)).images

    assert np.linalg.norm(changed - plain) < 0.15 * np.linalg.norm(plain)


def test_whitening_keeps_what_tells_people_apart(monkeypatch):
    monkeypatch.setattr("training.whitening.RIDGE", 0.01)
    rng = np.random.default_rng(0)
    features = rng.normal(0, [1, 3, 0], (300, 1, 3)) + rng.normal(0, [0.1, 5, 1], (300, 4, 3))
    projection = whitening(features, dimensions=1)

    assert abs(projection[0, 0]) > 0.99 * np.linalg.norm(projection)


def test_frames_with_a_lost_head_are_left_out():
    spoilt = swinging_bar()
    spoilt.frames[40:55, :8] = 0

    assert summarise(spoilt).images[0, :8].sum() == pytest.approx(
        summarise(swinging_bar()).images[0, :8].sum(), rel=0.01
    )


def test_the_last_layer_gives_the_person_and_then_the_view():
    rng = np.random.default_rng(0)
    people, views = rng.normal(size=(300, 1, 1)), rng.normal([45, 0, 10], 5, (300, 4, 3))
    causes = np.dstack([people.repeat(4, axis=1), views / 5])
    members = [causes @ rng.normal(size=(4, 40)) + rng.normal(3, 0.1, (300, 4, 40)) for _ in "ab"]
    weights, biases = last_layer(members, views, 1)
    outputs = np.dstack(members) @ weights + biases

    assert abs(np.corrcoef(outputs[:, 0, 0], people.ravel())[0, 1]) > 0.95
    assert outputs[..., 0].mean() == pytest.approx(0, abs=1e-6)
    assert outputs[..., 1:] == pytest.approx(views, abs=1)


def test_rank_1_leaves_out_the_enrolled_angle_and_counts_a_refusal_as_a_miss():
    kinds = [("nm", 1), ("nm", 5), ("bg", 1), ("cl", 1)]
    takes = [Take(Path(), p, *kind, angle) for p, kind, angle in product((0, 1), kinds, (0, 90))]
    # The two people look like each other from the other angle, unless they carry a bag.
    looks = [take.person ^ (take.angle == 90) ^ (take.dress != "nm") for take in takes]
    usable = np.array([(take.person, take.dress) != (0, "cl") for take in takes])

    figures = rank_1(takes, np.eye(2)[looks] * usable[:, None])

    assert figures == {"normal": 0, "bag": 100, "coat": 50}


def test_an_interrupted_write_leaves_the_earlier_file(tmp_path):
    def write(content):
        with whole_file(tmp_path / "checkpoint.pt") as file:
            file.write(content)
            if content == b"half":
                raise InterruptedError

    write(b"whole")
    with pytest.raises(InterruptedError):
        write(b"half")

    assert (tmp_path / "checkpoint.pt").read_bytes() == b"whole"
