"""`fused` for skeletons: each cue is projected onto what tells this gallery's people apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Bools, Floats, Ints
from gaitway.recognition.discriminants import Scatter, discriminants
from gaitway.recognition.evidence import Tail
from gaitway.recognition.recipe import Arrays, Example, Recipe
from gaitway.recognition.search.templates import Embedding, TemplateTable
from gaitway.skeleton.clips import Clips, cut_clips
from gaitway.skeleton.cues import WIDTHS, cue_features
from gaitway.skeleton.variations import ANOTHER_PERSON, ANOTHER_WALK, Variation, vary

WEIGHTS = {"body": 0.35, "gait": 0.65}
DIRECTIONS = 95
SHRINKAGE = 0.05
SHRINKAGE_CLIPS = 30
"""A covariance from few clips is trusted less: at this many, no more than its diagonal."""
MOST_CLIPS = 8_000
REMOTE_FROM = 1.25
"""A subject this many times as far from the centre as the median one needs a smaller angle."""

HALVES_WEIGHT = 2
"""What differs between halves of walks does not average out over a walk, so it counts again."""
OTHER_WALKS = 1_200
OTHER_WALKS_WEIGHT = 0.6
"""How much simulated changes between walks count beside the changes seen between clips."""
OTHER_PEOPLE = 300
OTHER_PEOPLE_WORTH = 5
"""Simulated people count as this many real ones, so they fade as the gallery grows."""


@dataclass(frozen=True)
class _Rows:
    """Each cue's features, and the example that each row came from."""

    features: dict[str, Floats]
    examples: Ints

    def of(self, chosen: Bools, cue: str) -> Floats:
        return self.features[cue][chosen[self.examples]]

    def scatter(self, chosen: Bools, cue: str, subjects: np.ndarray) -> Scatter:
        return Scatter.of(self.of(chosen, cue), subjects[self.examples[chosen[self.examples]]])


def _study(examples: Sequence[Example]) -> Callable[[Bools], Arrays]:
    walks = [_clips(example, MOST_CLIPS // len(examples)) for example in examples]
    clips = Clips(
        np.concatenate([walk.joints_m for walk in walks]),
        np.concatenate([walk.velocities_m_s for walk in walks]),
    )
    seen = _Rows(_features(clips), np.repeat(np.arange(len(walks)), [len(w) for w in walks]))
    halves = _halves(seen)
    subjects = np.array([example.subject for example in examples])
    owners = subjects[seen.examples]
    other_walks = _changes(clips, seen, _spread_over(owners, OTHER_WALKS), ANOTHER_WALK)
    other_people = _changes(clips, seen, _spread_over(owners, OTHER_PEOPLE), ANOTHER_PERSON)

    def fit(chosen: Bools) -> Arrays:
        fitted = {}
        for cue in WEIGHTS:
            of_clips, of_halves = (rows.scatter(chosen, cue, subjects) for rows in (seen, halves))
            changes = other_walks.of(chosen, cue)
            within = of_clips.within + HALVES_WEIGHT * of_halves.within
            within += OTHER_WALKS_WEIGHT / len(changes) * (changes.T @ changes)
            shrinkage = SHRINKAGE + SHRINKAGE_CLIPS / int(chosen[seen.examples].sum())
            fitted[f"{cue} centre"] = of_clips.centre
            fitted[f"{cue} projection"], fitted[f"{cue} lift"] = _projection(
                within, shrinkage, of_clips.offsets, other_people.of(chosen, cue)
            )
            lengths = np.linalg.norm(of_clips.offsets @ fitted[f"{cue} projection"], axis=1)
            median_length = np.hypot(np.median(lengths), fitted[f"{cue} lift"])
            fitted[f"{cue} length"] = REMOTE_FROM * median_length
        return fitted

    return fit


def _projection(
    within: Floats, shrinkage: float, people: Floats, other_people: Floats
) -> tuple[Floats, Floats]:
    """Onto the discriminants, and a constant to append.

    A cosine is an angle seen from the gallery's centre, and a few people say little about where
    that lies. The constant lifts the eye, so that in a small gallery it is nearly a distance.
    """
    between = np.vstack([people, other_people * (OTHER_PEOPLE_WORTH / len(other_people)) ** 0.5])
    between /= (len(people) - 1 + OTHER_PEOPLE_WORTH) ** 0.5
    directions, ratios = discriminants(within, between, shrinkage, DIRECTIONS)
    # Weak directions are mostly noise, and the strongest (size) must not drown all the others.
    weights = ratios**0.15 / (1 + ratios) ** 0.4
    lift = np.sqrt(ratios @ weights**2 / (len(people) + 2))
    return (directions * weights).astype(np.float32), np.array([lift], np.float32)


def _clips(example: Example, most: int) -> Clips:
    clips = cut_clips(example.material["times_s"], example.material["joints_m"])
    return clips[np.linspace(0, len(clips) - 1, min(len(clips), most)).round().astype(int)]


def _halves(clips: _Rows) -> _Rows:
    """The mean of each half of each walk."""
    _, firsts, counts = np.unique(clips.examples, return_index=True, return_counts=True)
    starts = np.union1d(firsts, firsts + counts // 2)
    sizes = np.diff(starts, append=len(clips.examples)).astype(np.float32)[:, None]
    means: dict[str, Floats] = {
        cue: np.add.reduceat(rows, starts) / sizes for cue, rows in clips.features.items()
    }
    return _Rows(means, clips.examples[starts])


def _spread_over(subjects: np.ndarray, count: int) -> Ints:
    """So many clips, from each subject in turn, so that a fit on some of them still has plenty."""
    _, starts, lengths = np.unique(subjects, return_index=True, return_counts=True)
    turns = np.resize(starts.argsort(), count)
    return np.asarray(starts[turns] + np.random.default_rng(0).integers(lengths[turns]))


def _changes(clips: Clips, seen: _Rows, picks: Ints, by: Variation) -> _Rows:
    """What varying the picked clips does to their features."""
    varied = _features(vary(clips[picks], by, np.random.default_rng(len(picks))))
    changes: dict[str, Floats] = {cue: varied[cue] - seen.features[cue][picks] for cue in varied}
    return _Rows(changes, seen.examples[picks])


def _features(clips: Clips) -> dict[str, Floats]:
    """A few clips at a time, which keeps the work inside the processor's cache."""
    batches = [cue_features(clips[start : start + 8]) for start in range(0, len(clips), 8)]
    return {cue: np.concatenate([batch[cue] for batch in batches]) for cue in WEIGHTS}


def embedding(fitted: Arrays | None) -> Embedding:
    """Before the first fit, a cue's block is its plain features."""

    def blocks(cue: str, walks: Sequence[Arrays]) -> list[Floats]:
        features = np.array([walk[cue] for walk in walks], np.float32)
        if fitted is None:
            return [features]
        features -= fitted[f"{cue} centre"]
        lifts = fitted[f"{cue} lift"].repeat(len(walks))[:, None]
        return [features @ fitted[f"{cue} projection"], lifts]

    return Embedding(
        blocks=[WIDTHS[cue] if fitted is None else DIRECTIONS + 1 for cue in WEIGHTS],
        embed=lambda walks: np.concatenate([b for cue in WEIGHTS for b in blocks(cue, walks)], 1),
        weights=WEIGHTS,
        cues=lambda cosines: np.subtract(1, cosines, out=cosines),
        usual_lengths=np.hstack([fitted[f"{c} length"] for c in WEIGHTS]) if fitted else np.inf,
    )


RECIPE = Recipe(
    _study, lambda fitted: TemplateTable(embedding(fitted)), built_in=Tail(distance=0.3, power=12)
)
