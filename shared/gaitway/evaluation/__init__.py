"""Accuracy on labelled walks: protocols and metrics."""

from gaitway.evaluation.experiments import Evaluation, evaluate
from gaitway.evaluation.metrics import Estimate
from gaitway.evaluation.protocols import Design, Experiment
from gaitway.evaluation.scores import OpenSet, Score, Setting

__all__ = [
    "Design",
    "Estimate",
    "Evaluation",
    "Experiment",
    "OpenSet",
    "Score",
    "Setting",
    "evaluate",
]
