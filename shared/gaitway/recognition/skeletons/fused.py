"""`fused` for skeletons: each cue is projected onto what tells this gallery's people apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.cosines import CosineScorer, with_cohort
from gaitway.recognition.discriminants import Scatter, discriminants
from gaitway.recognition.embedding import Embedding
from gaitway.recognition.evidence import ImpostorModel
from gaitway.recognition.methods import LEFT_OUT, Arrays, Example, Fit, MethodSpec
from gaitway.skeleton.clips import Clips, cut_clips
from gaitway.skeleton.cues import USUAL_VARIATION, WIDTHS, cue_features, signal_levels
from gaitway.skeleton.variations import ANOTHER_PERSON, ANOTHER_WALK, Variation, vary

WEIGHTS = {"body": 0.65, "gait": 0.35}
DIRECTIONS = 95
SHRINKAGE = 0.05
SHRINKAGE_CLIPS = 30
"""A covariance from few clips is trusted less: at this many, no more than its diagonal."""
MOST_CLIPS = 8_000

HALVES_WEIGHT = 2
"""What differs between halves of walks does not average out over a walk, so it counts again."""
OTHER_WALKS = 1_200
OTHER_WALKS_WEIGHT = 0.4
"""How much simulated changes between walks count beside the changes seen between clips."""
OTHER_PEOPLE = 300
OTHER_PEOPLE_WORTH = 5
"""Simulated people count as this many real ones, so they fade as the gallery grows."""


@dataclass(frozen=True)
class _Rows:
    """Each cue's features, and the example that each row came from."""

    features: dict[str, Floats]
    examples: Ints

    def of(self, classes: Ints, cue: str) -> Floats:
        return np.compress(classes[self.examples] != LEFT_OUT, self.features[cue], axis=0)

    def scatter(self, classes: Ints, cue: str) -> Scatter:
        own = classes[self.examples]
        return Scatter.of(self.of(classes, cue), own[own != LEFT_OUT])


def _prepare_fit(examples: Sequence[Example]) -> Fit:
    walks = [_clips(example, MOST_CLIPS // len(examples)) for example in examples]
    clips = Clips(
        np.concatenate([walk.joints_m for walk in walks]),
        np.concatenate([walk.velocities_m_s for walk in walks]),
    )
    seen = _Rows(_features(clips), np.repeat(np.arange(len(walks)), [len(w) for w in walks]))
    halves = _halves(seen)
    other_walks = _changes(clips, seen, OTHER_WALKS, ANOTHER_WALK)
    other_people = _changes(clips, seen, OTHER_PEOPLE, ANOTHER_PERSON)

    def fit(classes: Ints) -> Arrays:
        fitted = {}
        for cue in WEIGHTS:
            of_clips, of_halves = seen.scatter(classes, cue), halves.scatter(classes, cue)
            changes = other_walks.of(classes, cue)
            within = of_clips.within + HALVES_WEIGHT * of_halves.within
            within += OTHER_WALKS_WEIGHT / len(changes) * (changes.T @ changes)
            shrinkage = SHRINKAGE + SHRINKAGE_CLIPS / int(
                (classes != LEFT_OUT)[seen.examples].sum()
            )
            fitted[f"{cue} centre"] = of_clips.centre
            fitted[f"{cue} projection"], fitted[f"{cue} bias"] = _projection(
                within, shrinkage, of_clips.offsets, other_people.features[cue]
            )
        return fitted

    return with_cohort(fit, _embedding, examples)


def _projection(
    within: Floats, shrinkage: float, people: Floats, other_people: Floats
) -> tuple[Floats, Floats]:
    """Returns the projection onto the discriminants, and a bias.

    The bias is a constant appended to each vector, so that in a small gallery, whose centre is
    poorly known, cosine distance behaves like Euclidean distance.
    """
    between = np.vstack([people, other_people * (OTHER_PEOPLE_WORTH / len(other_people)) ** 0.5])
    between /= (len(people) - 1 + OTHER_PEOPLE_WORTH) ** 0.5
    directions, ratios = discriminants(within, between, shrinkage, DIRECTIONS)
    # Weak directions are mostly noise, and the strongest (size) must not drown all the others.
    weights = ratios**0.25 / (1 + ratios) ** 0.5
    bias = np.sqrt(ratios @ weights**2 / (len(people) + 3.5))
    return (directions * weights).astype(np.float32), np.array([bias], np.float32)


def _clips(example: Example, most: int) -> Clips:
    clips = cut_clips(example.training_data["times_s"], example.training_data["joints_m"])
    return clips[np.linspace(0, len(clips) - 1, min(len(clips), most)).round().astype(int)]


def _halves(clips: _Rows) -> _Rows:
    """Returns the mean of each half of each walk."""
    _, firsts, counts = np.unique(clips.examples, return_index=True, return_counts=True)
    starts = np.union1d(firsts, firsts + counts // 2)
    sizes = np.diff(starts, append=len(clips.examples)).astype(np.float32)[:, None]
    means: dict[str, Floats] = {
        cue: np.add.reduceat(rows, starts) / sizes for cue, rows in clips.features.items()
    }
    return _Rows(means, clips.examples[starts])


def _changes(clips: Clips, seen: _Rows, count: int, by: Variation) -> _Rows:
    """Varies so many clips, taken from each walk in turn, and returns how their features change."""
    random = np.random.default_rng(count)
    _, starts, lengths = np.unique(seen.examples, return_index=True, return_counts=True)
    turns = np.resize(random.permutation(len(starts)), count)
    picks = starts[turns] + random.integers(lengths[turns])
    varied = _features(vary(clips[picks], by, random))
    changes: dict[str, Floats] = {cue: varied[cue] - seen.features[cue][picks] for cue in varied}
    return _Rows(changes, seen.examples[picks])


def _features(clips: Clips) -> dict[str, Floats]:
    """Takes a few clips at a time, which keeps the work inside the processor's cache."""
    batches = [cue_features(clips[start : start + 8]) for start in range(0, len(clips), 8)]
    return {cue: np.concatenate([batch[cue] for batch in batches]) for cue in WEIGHTS}


def _embedding(fitted: Arrays | None) -> Embedding:
    """Before the first fit, a cue's block is its plain features."""

    def blocks(cue: str, walks: Sequence[Arrays]) -> list[Floats]:
        features = np.array([walk[cue] for walk in walks], np.float32)
        if fitted is None:
            return [features]
        features -= fitted[f"{cue} centre"]
        biases = fitted[f"{cue} bias"].repeat(len(walks))[:, None]
        return [features @ fitted[f"{cue} projection"], biases]

    return Embedding(
        blocks=[WIDTHS[cue] if fitted is None else DIRECTIONS + 1 for cue in WEIGHTS],
        embed=lambda walks: np.concatenate([b for cue in WEIGHTS for b in blocks(cue, walks)], 1),
        weights=WEIGHTS,
    )


def scorer(fitted: Arrays | None) -> CosineScorer:
    return CosineScorer(_embedding(fitted), fitted)


def plain_distances(walks: Sequence[Arrays]) -> Floats:
    """Returns (walks, walks): how far their signals lie apart, as a share of the signals' ranges
    within the walks. Averaging square roots keeps a few odd signals from deciding."""
    levels = signal_levels(np.array([walk["gait"] for walk in walks], np.float32))
    ranges = np.ptp(levels, axis=1, keepdims=True) + USUAL_VARIATION / 2
    gaps = (abs(levels - levels[n]) / (ranges + ranges[n]) for n in range(len(walks)))
    return np.array([2 * np.sqrt(each).mean(axis=(1, 2)) ** 2 for each in gaps])


SPEC = MethodSpec(_prepare_fit, scorer, built_in=ImpostorModel(distance=0.3, power=12))
