"""`fused` for silhouettes: the outline's strips at the same angle, and the network at any."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from gaitway.arrays import Floats, Ints
from gaitway.recognition.cosines import CosineScorer, with_cohort
from gaitway.recognition.embedding import Embedding, unit_rows
from gaitway.recognition.evidence import ImpostorModel
from gaitway.recognition.methods import LEFT_OUT, Arrays, Example, Fit, MethodSpec
from gaitway.recognition.silhouettes import shape, strips
from gaitway.recognition.silhouettes.cues import WEIGHTS, MaskEmbedding
from gaitway.recognition.silhouettes.offsets import OffsetRegression, regressors
from gaitway.recognition.silhouettes.viewpoints import ANGLES_DEG, Viewpoints
from gaitway.silhouette.features import OUTLINE_SHAPE
from gaitway.silhouette.network import EMBEDDING_WIDTH

UNLIKE_SHAPES_FROM = 0.45
LOOKALIKES_WITHIN = 0.5
KNOWN_SOURCE_FROM_PEOPLE = 10


def _prepare_fit(examples: Sequence[Example]) -> Fit:
    walks = [example.whole.features for example in examples]
    outlines, shapes = strips.outlines(walks), shape.embeddings(walks)
    changes = np.array([example.training_data["changes"] for example in examples])

    def fit(classes: Ints) -> Arrays:
        seen = np.flatnonzero(classes != LEFT_OUT)
        viewpoints = Viewpoints.of(own := [walks[n] for n in seen])
        regression = OffsetRegression.of(viewpoints.vectors(own), classes[seen])
        of_strips = strips.fit(outlines[seen], changes[seen], regression)
        # Walks with no camera's name may come from several cameras, and so may a new viewpoint's.
        is_named = np.append(viewpoints.cameras != "", False)
        known: Arrays = {
            "known sources": is_named & (regression.people_seen >= KNOWN_SOURCE_FROM_PEOPLE)
        }
        known["shares seen"] = regression.people_seen / (regression.people.max() + 1)
        return vars(viewpoints) | known | of_strips | shape.fit(shapes[seen], regression)

    return with_cohort(fit, _embedding, examples)


def _embed(fitted: Arrays | None, walks: Sequence[Arrays]) -> list[Floats]:
    outlines, shapes = strips.outlines(walks), shape.embeddings(walks)
    if fitted is None:
        views = np.ones((len(walks), len(ANGLES_DEG) + 1), np.float32)
        return [*strips.profiles(outlines), shapes, views, views]
    views = Viewpoints(fitted["cameras"], fitted["angles_deg"], fitted["images"]).vectors(walks)
    given = regressors(views)
    return [
        *strips.embed(fitted, outlines, given),
        shape.embed(fitted, shapes, given),
        views,
        views,
    ]


def _embedding(fitted: Arrays | None) -> Embedding:
    blank = {
        "outline": np.zeros(OUTLINE_SHAPE, np.int8),
        "shape": np.zeros(EMBEDDING_WIDTH),
        "approach": np.zeros(1),
        "sureness": np.ones(1),
        "angles": np.eye(len(ANGLES_DEG))[0],
    }
    blocks = partial(_embed, fitted)
    widths = [block.shape[1] for block in blocks([blank])]
    seen = fitted or {"known sources": np.zeros(1, bool), "shares seen": np.ones(1)}
    return MaskEmbedding(
        widths,
        lambda walks: np.hstack(blocks(walks)),
        WEIGHTS,
        seen["known sources"],
        seen["shares seen"],
    )


def scorer(fitted: Arrays | None) -> CosineScorer:
    return CosineScorer(_embedding(fitted), fitted)


def plain_distances(walks: Sequence[Arrays]) -> Floats:
    """Returns (walks, walks): the geometric mean of how far their profiles and shapes differ."""
    shapes = unit_rows(shape.embeddings(walks))
    apart = (1 - shapes @ shapes.T).clip(0) / UNLIKE_SHAPES_FROM
    return np.asarray(np.sqrt(strips.plain_distances(walks) * apart))


SPEC = MethodSpec(
    _prepare_fit,
    scorer,
    ImpostorModel(distance=0.54, power=16),
    built_in_worth_people=4,
    # Clothes change an outline far more than the enrolled walks show.
    unsure_strangers=0.5,
)
