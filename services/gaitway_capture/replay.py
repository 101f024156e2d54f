"""Plays recorded walks as a camera would have seen them, one person after another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gaitway.arrays import Floats
from gaitway.skeleton.trackers import SkeletonModel
from gaitway.streams.batch import Kind
from gaitway.walk import Walk
from gaitway_capture.source import Frame, Tick

PAUSE_S = 0.5


@dataclass(frozen=True)
class Replay:
    walks: Sequence[Walk]
    live = False

    @property
    def kinds(self) -> list[Kind]:
        kinds: set[Kind] = {walk.skeletons.model.value for walk in self.walks if walk.skeletons}
        if any(walk.masks for walk in self.walks):
            kinds.add("silhouette")
        return sorted(kinds)

    def __iter__(self) -> Iterator[Tick]:
        start_s = 0.0
        for walk in self.walks:
            for tick in ticks_of(walk, "walker", start_s):
                yield tick
                start_s = tick.time_s + PAUSE_S


def ticks_of(walk: Walk, track: str, start_s: float) -> Iterator[Tick]:
    """Yields the walk's frames in order of time, the first at `start_s`."""
    skeletons, masks = walk.skeletons, walk.masks
    poses = _by_time(skeletons.times_s) if skeletons else {}
    images = _by_time(masks.times_s) if masks else {}
    times_s = sorted({*poses, *images})
    for time_s in times_s:
        pose, image = poses.get(time_s), images.get(time_s)
        frame = Frame(track)
        if skeletons and pose is not None:
            frame = Frame(track, skeletons.joints_m[pose], skeletons.states[pose])
        if masks and image is not None:
            box_px = tuple(masks.boxes_px[image])
            frame = Frame(track, frame.joints_m, frame.states, masks.images[image], box_px)
        yield Tick(
            start_s + (time_s - times_s[0]),
            [frame],
            [track] if time_s == times_s[-1] else [],
            skeletons.model if skeletons else SkeletonModel.KINECT_V2,
            skeletons.floor if skeletons else None,
        )


def _by_time(times_s: Floats) -> dict[float, int]:
    """Maps each time to the index of the first frame that has it."""
    return {time_s: frame for frame, time_s in reversed(list(enumerate(times_s.tolist())))}
