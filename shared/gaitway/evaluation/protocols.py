"""Chooses galleries and probes for the experiments of Nambiar et al. (2017), sections 3.5 and 4.

An event is one pass by one person, however many cameras saw it. Whatever the gallery, a probe is
matched against it without the probe's own event, and under a fit that never saw that event.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self, TypeVar

import numpy as np

from gaitway.arrays import Bools, Ints
from gaitway.errors import InvalidInputError

MOST_VIEWS = 32
FOLDS = 3
"""A fit for each event would take hours, so each fit leaves out a third of the events."""

_Label = TypeVar("_Label", str, tuple[str, str, str, int])


class Experiment(StrEnum):
    SAME = "same-view"
    PSEUDO = "pseudo"
    QUASI = "quasi"
    FULL = "full"
    SPLIT = "split"


@dataclass(frozen=True, eq=False)
class Design:
    """Each recording's labels as numbers. People are numbered by id, and views as they appear.

    gallery: which recordings are enrolled, where the user has split them; the others probe.
    """

    people: Ints
    views: Ints
    events: Ints
    subjects: list[str]
    view_names: list[str]
    gallery: Bools | None = None

    @classmethod
    def of(
        cls,
        subjects: Sequence[str],
        views: Sequence[str],
        events: Sequence[str],
        gallery: Sequence[bool] | None = None,
    ) -> Self:
        """Numbers the labels. A recording that names no event is an event of its own."""
        names, view_names = sorted(set(subjects)), list(dict.fromkeys(views))
        if len(view_names) > MOST_VIEWS:
            raise InvalidInputError(
                f"There are {len(view_names)} views, and at most {MOST_VIEWS} can be compared in"
                " pairs. A view is a camera or an angle, shared by many recordings."
            )
        passes = [
            (subject, view if not event else "", event, 0 if event else row)
            for row, (subject, view, event) in enumerate(zip(subjects, views, events, strict=True))
        ]
        view_numbers = np.array([view_names.index(view) for view in views], int)
        if gallery is not None and len(gallery) != len(subjects):
            raise InvalidInputError("`gallery` needs True or False for each recording.")
        split = None if gallery is None else np.array(gallery, bool)
        return cls(_numbered(subjects), view_numbers, _numbered(passes), names, view_names, split)

    @property
    def folds(self) -> Ints:
        """Events are numbered by person and then by view, so each fold has a share of all."""
        return self.events % FOLDS

    @property
    def everything(self) -> Bools:
        return np.ones(len(self.people), bool)

    @property
    def may_probe(self) -> Bools:
        return self.everything if self.gallery is None else ~self.gallery

    def strangers_to(self, gallery: Bools) -> Bools:
        """Returns which recordings probe as somebody whom the gallery does not hold."""
        return self.may_probe & ~np.isin(self.people, self.people[gallery])

    def known_to(self, gallery: Bools) -> Bools:
        """Returns which recordings probe as somebody whom the gallery holds."""
        return self.may_probe & self.has_other_event(gallery)

    def has_other_event(self, gallery: Bools) -> Bools:
        """Returns for each recording whether the gallery holds another event of its person."""
        of_person, of_event = (
            np.bincount(labels[gallery], minlength=len(labels))[labels]
            for labels in (self.people, self.events)
        )
        return np.asarray(of_person > of_event)


@dataclass(frozen=True, eq=False)
class Split:
    """A gallery and its probes. `gallery_view` is None where the gallery has several views."""

    experiment: Experiment
    gallery_view: str | None
    probe_view: str
    gallery: Bools
    probes: Bools


@dataclass(frozen=True, eq=False)
class Round:
    """The probes of one gallery that can share a fit. That fit sees only `fitted`."""

    gallery: Bools
    fitted: Bools
    probes: Bools


def closed_set_splits(design: Design) -> list[Split]:
    """Returns the splits in which the gallery holds a probe's person and at least one other."""
    splits = []
    for experiment, enrolled, probing, gallery in _galleries(design):
        probes = (design.views == design.view_names.index(probing)) & design.known_to(gallery)
        if probes.any() and len(np.unique(design.people[gallery])) > 1:
            splits.append(Split(experiment, enrolled, probing, gallery, probes))
    return splits


def _galleries(design: Design) -> Iterator[tuple[Experiment, str | None, str, Bools]]:
    views = {name: design.views == number for number, name in enumerate(design.view_names)}
    for probing, own in views.items():
        if design.gallery is not None:
            yield Experiment.SPLIT, None, probing, design.gallery
            continue
        for enrolled, gallery in views.items():
            experiment = Experiment.SAME if enrolled == probing else Experiment.FULL
            yield experiment, enrolled, probing, gallery
        if len(views) > 1:
            yield Experiment.PSEUDO, None, probing, design.everything
            yield Experiment.QUASI, None, probing, ~own


def open_set_galleries(design: Design) -> list[Bools]:
    """Returns two galleries, each with half of the people. The other half are its strangers.

    A split of the user's own has its one gallery.
    """
    if design.gallery is not None:
        return [design.gallery]
    return [design.people % 2 == half for half in (0, 1)] if len(design.subjects) > 1 else []


def rounds(design: Design, gallery: Bools, probes: Bools) -> list[Round]:
    """Groups the probes by fit. Those whose event is outside the gallery get a fit on all of it."""
    inside = np.isin(design.events, design.events[gallery])
    in_folds = (design.folds == fold for fold in range(FOLDS))
    every = [
        Round(gallery, gallery, probes & ~inside),
        *(Round(gallery, gallery & ~fold, probes & inside & fold) for fold in in_folds),
    ]
    return [each for each in every if each.probes.any()]


def _numbered(labels: Sequence[_Label]) -> Ints:
    numbers = {label: number for number, label in enumerate(sorted(set(labels)))}
    return np.array([numbers[label] for label in labels], int)
