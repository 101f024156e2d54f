"""From distances between unlabelled walks to evidence, and from evidence to the odds of one person.

Odds are powers of 10 throughout: 1 means ten to one. Nothing here may feed back on itself without
a bound, since a fit that has merged some people would then go on to merge everybody.
"""

from dataclasses import dataclass
from math import log, log10, pi, sqrt

import numpy as np

from gaitway.arrays import Floats
from gaitway.recognition.evidence import ImpostorModel, trust

BUILT_IN_WORTH_PEOPLE = 5
"""With this many people, their pairs count as much as the built-in impostor model."""
ANCHOR_SHARE = 0.25
"""Strangers' distances are scaled at this quantile. One person's pairs that were missed hardly
move it, and only towards caution."""
TAIL_SHARE, TAIL_WORTH_PAIRS = 0.025, 2_000
"""The power is measured between the anchor and this quantile. From so many pairs it counts half."""
MOST_STEEPER = 2.0
LEAST_USUAL, MOST_USUAL = 4.5, 12.0
"""What one person's pairs are taken to reach. With less, strangers' pairs could pass for theirs."""
MOST_SHARE = 0.5
GUESSED_SHARE, GUESSED_USUAL, GUESS_WORTH_PAIRS = 0.1, 5.0, 5
"""What is assumed of the pairs, before any has been looked at."""


def impostor_model(
    distances: Floats, people: int, built_in: ImpostorModel, *, may_flatten: bool = False
) -> ImpostorModel:
    """Fits `built_in` to the distances between the walks of at least so many people.

    may_flatten: whether its power may also fall. One person's missed pairs make the tail look
        heavier than it is, so self-training that allowed this would never get started.
    """
    if not distances.size:
        return built_in
    weight, at_anchor = trust(people, BUILT_IN_WORTH_PEOPLE), -log10(ANCHOR_SHARE)
    far, near = np.quantile(distances, [ANCHOR_SHARE, TAIL_SHARE]).clip(1e-6).tolist()
    measured = log10(ANCHOR_SHARE / TAIL_SHARE) / max(log10(far / near), 1e-6)
    least = 1 / MOST_STEEPER if may_flatten else 1
    steeper = min(max(measured / built_in.power, least), MOST_STEEPER)
    power = built_in.power * steeper ** (weight / (1 + TAIL_WORTH_PAIRS / distances.size))
    anchor = far**weight * built_in.distance_for(at_anchor) ** (1 - weight)
    return ImpostorModel(anchor / ImpostorModel(1, power).distance_for(at_anchor), power)


@dataclass(frozen=True)
class Mixture:
    """Among so many `walks`, this `share` of the pairs show one person, with `usual` evidence."""

    walks: int
    share: float = GUESSED_SHARE
    usual: float = GUESSED_USUAL

    def odds(self, evidence: Floats, held: int = 0) -> Floats:
        """held: how many walks there are by now. The further ones are taken to be strangers'."""
        share = self.share * min(self.walks / max(held, 1), 1)
        # Strangers' evidence is exponential by its definition. One person's is taken to be normal,
        # but with a level upper half, so that more evidence never gives lower odds.
        spread = 1 + self.usual / 5
        shortfalls = np.minimum(evidence - self.usual, 0) / spread
        own = -(shortfalls**2) / (2 * log(10)) - log10(spread * sqrt(2 * pi))
        return np.asarray(log10(share / (1 - share)) + own + evidence - log10(log(10)))


def mixture_of(evidence: Floats) -> Mixture:
    """Fits a mixture to (walks, walks) of evidence, by expectation-maximisation."""
    pairs = evidence[np.triu_indices(len(evidence), 1)].clip(0, MOST_USUAL)
    mixture, guessed = Mixture(len(evidence)), GUESSED_SHARE * GUESS_WORTH_PAIRS
    for _ in range(10):
        chances = chance(mixture.odds(pairs))
        own = float(chances.sum()) + guessed
        share = min(own / (len(pairs) + GUESS_WORTH_PAIRS), MOST_SHARE)
        usual = (float(chances @ pairs) + GUESSED_USUAL * guessed) / own
        mixture = Mixture(len(evidence), share, max(usual, LEAST_USUAL))
    return mixture


def chance(odds: Floats) -> Floats:
    return np.asarray(1 / (1 + 10 ** -odds.clip(-30, 30)))
