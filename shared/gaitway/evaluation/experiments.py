"""Runs every experiment that a set of labelled recordings allows."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitway.arrays import Bools
from gaitway.errors import InvalidInputError
from gaitway.evaluation.notes import explain
from gaitway.evaluation.protocols import (
    Design,
    Experiment,
    Round,
    Split,
    closed_set_splits,
    open_set_galleries,
    rounds,
)
from gaitway.evaluation.scores import OpenSet, Probes, Score, Setting, score, score_open_set
from gaitway.evaluation.trials import RoundRunner, Trial, Trials
from gaitway.measured import Measured
from gaitway.parallel import parallel_map
from gaitway.recognition import Method
from gaitway.recognition.kinds import KINDS
from gaitway.skeleton.features import FEATURES

Progress = Callable[[Iterable[Trials], int], Iterable[Trials]]
_TrialsByGallery = dict[bytes, Trials]


@dataclass(frozen=True)
class Evaluation:
    """The results of all experiments.

    notes: why a figure is absent, or less reliable than it looks.
    trials: for the experiments in which a recording probes once, what each method made of it.
    """

    methods: list[Method]
    scores: list[Score]
    open_set: list[OpenSet]
    notes: list[str]
    trials: dict[Experiment, Trials]

    def find(self, setting: Setting, method: Method, variant: str = "") -> Score | None:
        wanted = setting, method, variant
        return next((s for s in self.scores if (s.setting, s.method, s.variant) == wanted), None)


def evaluate(
    design: Design,
    recordings: Sequence[Measured],
    methods: Collection[Method] = (),
    sweep: Sequence[tuple[int, int]] = (),
    progress: Progress = lambda trials, _total: trials,
) -> Evaluation:
    """Runs the closed-set and open-set experiments, and scores each method in them.

    methods: by default, all that can use these recordings.
    sweep: pairs of K and M with which to rank `aei-ami` as well.
    """
    kinds = {kind for each in recordings for one in each.signatures for kind in one.parts}
    methods = _usable(kinds, methods)
    if sweep and Method.AEI_AMI not in methods:
        raise InvalidInputError("K and M need the method aei-ami, and recordings with silhouettes.")
    splits, halves = closed_set_splits(design), open_set_galleries(design)
    runner = RoundRunner(design, recordings, methods, sweep)
    jobs = list(_jobs(runner, splits, halves))

    results: _TrialsByGallery = defaultdict(dict)
    for (_, round_), trials in zip(
        jobs, progress(parallel_map(_run, jobs), len(jobs)), strict=True
    ):
        results[round_.gallery.tobytes()] |= trials
    scores = [each for method in methods for each in _scores(design, method, splits, results)]
    open_set = [each for method in methods for each in _open_set(design, method, halves, results)]
    notes = list(explain(design, splits, open_set, kinds))
    return Evaluation(methods, scores, open_set, notes, _single_trials(design, splits, results))


def _usable(kinds: Collection[str], wanted: Collection[Method]) -> list[Method]:
    usable = [method for method in Method if any(method in KINDS[k].methods for k in kinds)]
    if not usable:
        raise InvalidInputError("No recording is usable. `gaitway inspect FILE` shows why.")
    if unusable := [method for method in wanted if method not in usable]:
        raise InvalidInputError(
            f"The method {unusable[0]} can use none of these recordings. Use {' or '.join(usable)}."
        )
    return [method for method in usable if method in wanted or not wanted]


def _jobs(
    runner: RoundRunner, splits: Sequence[Split], open_galleries: Sequence[Bools]
) -> Iterator[tuple[RoundRunner, Round]]:
    """Experiments that have the same gallery share its fits. The open set needs no sweep."""
    design, ranked = runner.design, {split.gallery.tobytes() for split in splits}
    wanted = [(split.gallery, split.probes) for split in splits]
    wanted += [(each, design.known_to(each) | design.strangers_to(each)) for each in open_galleries]
    alike = defaultdict(list)
    for gallery, probes in wanted:
        alike[gallery.tobytes()].append(probes)
    for key, probes_of_each in alike.items():
        own = runner if key in ranked else replace(runner, sweep=())
        for each in rounds(design, np.frombuffer(key, bool), np.any(probes_of_each, axis=0)):
            yield own, each


def _run(job: tuple[RoundRunner, Round]) -> Trials:
    runner, round_ = job
    return runner.run(round_)


def _probes(results: _TrialsByGallery, gallery: Bools, rows: Bools, method: Method) -> Probes:
    trials = results[gallery.tobytes()]
    return [(row, trials[row][method]) for row in np.flatnonzero(rows).tolist()]


def _scores(
    design: Design, method: Method, splits: Sequence[Split], results: _TrialsByGallery
) -> Iterator[Score]:
    settings: dict[Setting, list[tuple[int, Trial]]] = defaultdict(list)
    for split in sorted(splits, key=lambda split: list(Experiment).index(split.experiment)):
        probes = _probes(results, split.gallery, split.probes, method)
        settings[Setting(split.experiment)] += probes
        settings[Setting(split.experiment, split.gallery_view, split.probe_view)] += probes
    seen = (name for pooled in settings.values() for _, trial in pooled for name in trial.ranks)
    variants = list(dict.fromkeys(seen))
    for setting, pooled in settings.items():
        # As in the paper, features are told apart view by view only where the view stays the same.
        in_detail = setting.probe_view is None or setting.experiment == Experiment.SAME
        wanted = [name for name in variants if in_detail or name not in FEATURES]
        yield from score(design, setting, method, wanted, pooled)


def _open_set(
    design: Design, method: Method, halves: Sequence[Bools], results: _TrialsByGallery
) -> Iterator[OpenSet]:
    enrolled: list[tuple[int, Trial]] = []
    strangers: list[tuple[int, Trial]] = []
    for half in halves:
        enrolled += _probes(results, half, design.known_to(half), method)
        # A refused stranger raises no alarm, and counting them would flatter the rate.
        tried = _probes(results, half, design.strangers_to(half), method)
        strangers += [each for each in tried if not each[1].refused]
    if strangers:
        yield score_open_set(design, method, enrolled, strangers)


def _single_trials(
    design: Design, splits: Sequence[Split], results: _TrialsByGallery
) -> dict[Experiment, Trials]:
    if design.gallery is not None:
        return {Experiment.SPLIT: results[design.gallery.tobytes()]}
    trials: dict[Experiment, Trials] = {}
    for split in splits:
        if split.experiment != Experiment.FULL:
            rows, of_gallery = np.flatnonzero(split.probes), results[split.gallery.tobytes()]
            trials.setdefault(split.experiment, {}).update(
                {r: of_gallery[r] for r in rows.tolist()}
            )
    return trials
