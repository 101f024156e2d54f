"""Explains why a figure is absent, or less reliable than it looks."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from gaitway.arrays import Bools
from gaitway.evaluation.protocols import Design, Experiment, Split
from gaitway.evaluation.scores import OpenSet

FEW_PEOPLE = 10
FEW_STRANGER_PROBES = 100

_NEEDS = {
    Experiment.SAME: "a person with two events in one view",
    Experiment.PSEUDO: "a person with two events",
    Experiment.QUASI: "a person with two events in different views",
    Experiment.FULL: "a person with two events in different views",
}


def explain(
    design: Design, splits: Sequence[Split], open_set: Sequence[OpenSet], kinds: Collection[str]
) -> Iterator[str]:
    if (people := len(design.subjects)) < 2:
        yield "Every experiment needs two people or more: one cannot be mistaken for anybody."
        return
    if design.gallery is None:
        yield from _absent(design, splits)
    else:
        yield from _about_own_split(design, design.gallery, splits)
        people = len(np.unique(design.people[design.gallery]))
    if any(not each.enrolled_probes for each in open_set):
        yield "Misses are absent: they need a person with two events, to enrol one and probe one."
    elif open_set and (count := min(e.stranger_probes for e in open_set)) < FEW_STRANGER_PROBES:
        yield (
            f"1% of {count} strangers' walks is less than one, so misses at 1% false alarms are"
            " those at none."
        )
    if splits and people <= FEW_PEOPLE:
        ranks = "rank-10 is" if people > 5 else "rank-5 and rank-10 are"
        yield f"With {people} people, {ranks} no test, and the intervals are rough."
    if len(kinds) > 1:
        yield (
            f"The recordings are of several kinds ({', '.join(sorted(kinds))}). Like is compared"
            " with like, so a probe is a miss where its person has no other walk of its kind,"
            " and where the method cannot use that kind."
        )


def _about_own_split(design: Design, gallery: Bools, splits: Sequence[Split]) -> Iterator[str]:
    strangers = design.strangers_to(gallery)
    if not splits:
        yield "Ranks are absent: they need two people in the gallery, and a probe of one of them."
    if count := int(strangers.sum()):
        yield (
            f"{count} of {design.may_probe.sum()} probes are of people who are not in the gallery,"
            f" such as {design.subjects[design.people[strangers][0]]}. They count as strangers, and"
            " not in the ranks."
        )
    else:
        yield "The open set is absent: it needs probes of people who are not in the gallery."
    if count := int((design.may_probe & np.isin(design.events, design.events[gallery])).sum()):
        idle = (design.may_probe & ~strangers & ~design.known_to(gallery)).sum()
        yield (
            f"Probes that share their event with a recording in the gallery: {count}. Each is"
            f" matched without that event; {idle} have no other, and do not probe."
        )


def _absent(design: Design, splits: Sequence[Split]) -> Iterator[str]:
    experiments = list(_NEEDS)
    if len(design.view_names) == 1:
        experiments = [Experiment.SAME]
        yield "Pseudo, quasi and full view invariance are absent: they need two views or more."
    for experiment in experiments:
        own = [split.probes for split in splits if split.experiment == experiment]
        if not own:
            yield (
                f"The {experiment} experiment is absent: it needs {_NEEDS[experiment]}, and a"
                " second person in the gallery."
            )
        elif idle := int((~sum(own, ~design.everything)).sum()):
            yield (
                f"In the {experiment} experiment, {idle} of {len(design.people)} recordings do not"
                " probe: the gallery holds no other event of their person, or nobody else."
            )
