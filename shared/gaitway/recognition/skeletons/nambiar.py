"""The method of Nambiar, Bernardino, Nascimento and Fred (2017), section 3.4."""

from collections.abc import Sequence

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.evidence import ImpostorModel
from gaitway.recognition.fusion import min_max, ranges_of
from gaitway.recognition.methods import Arrays, MethodSpec, Scores, Search
from gaitway.recognition.search.sketch import SketchSearch
from gaitway.skeleton.features import BODY, FEATURES, SCALARS, SIGNALS, STRIDE

COLUMNS = len(FEATURES) + len(SIGNALS)
# Weighting each cue by its number of features makes their mean rank as the paper's sum does.
WEIGHTS = {"body": float(len(BODY)), "gait": float(len(FEATURES) - len(BODY))}

# The paper has no verdict. Ours takes the mean of the features' distances, each in units of about
# how far one person's walks lie apart.
_SPREADS = [0.015] * len(BODY) + [0.05] * len(STRIDE)
_SPREADS += [2.5 if "angle" in signal else 0.025 for signal in SIGNALS]
_VERDICT_SCALES = 1 / np.array(_SPREADS, np.float32) / len(FEATURES)
_NORMALISED = np.array([[0.0, 0.0], [1.0, 1.0]])


def feature_distances(probe: Floats, gallery: Floats) -> Floats:
    """Equation 6, (walks, 42). For a signal it is Euclidean over the mean and the deviation."""
    scalars, means, deviations = np.split(gallery - probe, [len(SCALARS), len(FEATURES)], axis=1)
    return np.hstack([np.abs(scalars), np.sqrt(means * means + deviations * deviations)])


def normalised_distances(probe: Floats, gallery: Floats) -> Floats:
    """Equation 8, (walks, 42), in the order of `FEATURES`."""
    distances = feature_distances(probe, gallery)
    return min_max(distances, ranges_of(distances))


class NambiarScorer:
    """Each walk is a template, and a subject ranks by its best (equation 9)."""

    weights = WEIGHTS

    def templates(self, walks: Sequence[Arrays], groups: Ints, owners: Ints) -> tuple[Floats, Ints]:
        return np.array([walk["paper"] for walk in walks], np.float32), groups

    def probe(self, passes: Sequence[Arrays]) -> Floats:
        return np.asarray(np.mean([each["paper"] for each in passes], axis=0), np.float32)

    def score(self, probe: Floats, templates: Floats, owners: Ints) -> Scores:
        distances = feature_distances(probe, templates)
        body, gait = np.split(min_max(distances, ranges_of(distances)), [len(BODY)], axis=1)
        cues = np.column_stack([body.mean(axis=1), gait.mean(axis=1)])
        return Scores(cues, _NORMALISED, distances @ _VERDICT_SCALES)

    def search(self) -> Search:
        return SketchSearch(feature_distances, _VERDICT_SCALES)


# The method learns nothing. Only its verdict is calibrated.
SPEC = MethodSpec(
    prepare_fit=lambda _examples: lambda _classes: {},
    scorer=lambda _fitted: NambiarScorer(),
    built_in=ImpostorModel(distance=0.54, power=12),
)
