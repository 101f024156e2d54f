"""Builds the tables that both the terminal and the report show."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from gaitway.evaluation import Design, Estimate, Evaluation, Experiment, Score, Setting
from gaitway.evaluation.trials import sweep_name
from gaitway.recognition import Method
from gaitway.skeleton.features import BODY, FEATURES

TITLES = {
    Experiment.SAME: "same view",
    Experiment.PSEUDO: "pseudo",
    Experiment.QUASI: "quasi",
    Experiment.FULL: "full",
    Experiment.SPLIT: "your split",
}


@dataclass(frozen=True)
class Cell:
    """A figure, with an aside such as its interval. `share` sets the cell's shading."""

    text: str
    aside: str = ""
    share: float | None = None

    def __str__(self) -> str:
        return f"{self.text} ({self.aside})" if self.aside else self.text


@dataclass(frozen=True)
class ReportTable:
    """`asides` says what the figures beside the main ones are."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    asides: str = "95% interval"

    def without_asides(self) -> "ReportTable":
        """Returns a copy that is narrow enough for a terminal."""
        rows = [[c.text if isinstance(c, Cell) else c for c in row] for row in self.rows]
        return ReportTable(self.title, self.columns, rows, "")


Rows = list[list[Cell | str]]

ABSENT = Cell("-")
_LATER_RANKS = "rank-5, rank-10"


def view_label(view: str | None) -> str:
    return "all views" if view is None else view or "(no view)"


def grouping(design: Design) -> list[str]:
    recordings, events = len(design.people), len(np.unique(design.events))
    each = np.bincount(design.people[np.unique(design.events, return_index=True)[1]])
    span = f"{each.min()} to {each.max()}" if np.ptp(each) else str(each[0])
    lines = [
        f"Recordings: {recordings}. People: {len(design.subjects)}."
        f" Views: {len(design.view_names)}. Events: {events}, {span} for each person."
    ]
    if design.gallery is not None:
        sides = {"Gallery": design.gallery, "Probes": ~design.gallery}
        counts = (
            f"{name}: {own.sum()} recordings of {len(set(design.people[own]))} people."
            for name, own in sides.items()
        )
        lines.append(" ".join(counts))
    if events < recordings:
        lines.append("An event's recordings never fall on both sides of a split.")
    elif len(design.view_names) > 1:
        lines.append(
            "Each recording counts as a pass of its own. If several cameras saw one pass, give its"
            " recordings the same event, or the figures will be too good."
        )
    return lines


def views(design: Design) -> ReportTable:
    rows: Rows = []
    for number, view in enumerate(design.view_names):
        own = design.views == number
        counts = len(set(design.people[own])), own.sum(), len(set(design.events[own]))
        rows.append([view_label(view), *(Cell(str(count)) for count in counts)])
    return ReportTable("Grouping", ["view", "people", "recordings", "events"], rows, "")


def summary(evaluation: Evaluation) -> ReportTable:
    rows: Rows = [
        [TITLES[s.setting.experiment], s.method, Cell(str(s.probes)), *_figures(s)]
        for experiment in Experiment
        for method in evaluation.methods
        if (s := evaluation.find(Setting(experiment), method))
    ]
    columns = ["experiment", "method", "probes", "rank-1", "rank-5", "rank-10", "mAP", "refused"]
    return ReportTable("Identification, %", columns, rows)


def strangers(evaluation: Evaluation) -> ReportTable:
    facts = {
        "misses at 1% false alarms": "misses_at_1_percent",
        "misses at 10% false alarms": "misses_at_10_percent",
        "default verdict: strangers named": "strangers_named",
        "default verdict: named rightly": "named_rightly",
        "default verdict: named wrongly": "named_wrongly",
    }
    tests = evaluation.open_set
    rows: Rows = [
        ["enrolled people's probes", *(Cell(str(test.enrolled_probes)) for test in tests)],
        ["strangers' probes", *(Cell(str(test.stranger_probes)) for test in tests)],
    ]
    rows += [[words, *(_percent(getattr(t, name)) for t in tests)] for words, name in facts.items()]
    return ReportTable("Open set, %", ["", *(test.method for test in tests)], rows if tests else [])


def across_views(design: Design, evaluation: Evaluation, method: Method) -> ReportTable:
    """Returns the paper's Table 4, with the same view on its diagonal."""

    def cell(enrolled: str, probing: str) -> Cell:
        experiment = Experiment.SAME if enrolled == probing else Experiment.FULL
        return _ranks(evaluation.find(Setting(experiment, enrolled, probing), method))

    names = design.view_names
    rows: Rows = [
        [view_label(enrolled), *(cell(enrolled, probing) for probing in names)]
        for enrolled in names
    ]
    return ReportTable(
        f"{method}, gallery view by probe view: rank-1, %",
        ["gallery \\ probe", *map(view_label, names)],
        rows if evaluation.find(Setting(Experiment.FULL), method) else [],
        _LATER_RANKS,
    )


def by_view(design: Design, evaluation: Evaluation, experiment: Experiment) -> ReportTable:
    """Returns the ranks for each probe view. For quasi, this is the paper's Table 3."""
    rankings = cues_and_methods(evaluation)
    settings = [
        Setting(experiment, view if experiment == Experiment.SAME else None, view)
        for view in (*design.view_names, None)
    ]
    rows: Rows = [
        [view_label(each.probe_view), *(_ranks(evaluation.find(each, *r)) for r in rankings)]
        for each in settings[-1 if len(design.view_names) == 1 else 0 :]
        if experiment != Experiment.SPLIT or evaluation.find(each, evaluation.methods[0])
    ]
    return ReportTable(
        f"{TITLES[experiment].capitalize()}, by probe view: rank-1, %",
        ["probe view", *(f"{method} {variant}".strip() for method, variant in rankings)],
        rows if evaluation.find(Setting(experiment), evaluation.methods[0]) else [],
        _LATER_RANKS,
    )


def cues_and_methods(evaluation: Evaluation) -> list[tuple[Method, str]]:
    """Returns each method's cues alone, followed by the whole method."""
    found = dict.fromkeys((each.method, each.variant) for each in evaluation.scores)
    cues = [(method, cue) for method, cue in found if cue not in FEATURES and "=" not in cue]
    return sorted(cues, key=lambda each: (evaluation.methods.index(each[0]), not each[1]))


def features(evaluation: Evaluation) -> ReportTable:
    """Returns each feature's rank-1 alone, sorted best first by the first experiment."""
    settings = [Setting(each) for each in Experiment]
    settings = [each for each in settings if evaluation.find(each, Method.NAMBIAR, FEATURES[0])]
    scores = {f: [evaluation.find(each, Method.NAMBIAR, f) for each in settings] for f in FEATURES}
    ranked = sorted(scores, key=lambda name: [-s.rank_1.value for s in scores[name] if s])
    rows: Rows = [
        [name, "body" if name in BODY else "gait", *_rank_1s(scores[name])] for name in ranked
    ]
    columns = ["feature", "cue", *(TITLES[each.experiment] for each in settings)]
    return ReportTable(
        "Each of the paper's features alone: rank-1, %", columns, rows if settings else []
    )


def sweeps(evaluation: Evaluation, sweep: Sequence[tuple[int, int]]) -> list[ReportTable]:
    strips, components = (sorted({pair[n] for pair in sweep}) for n in (0, 1))

    def row(setting: Setting, m: int) -> list[Cell | str]:
        scores = (evaluation.find(setting, Method.AEI_AMI, sweep_name(k, m)) for k in strips)
        return [f"M = {m}", *_rank_1s(scores)]

    return [
        ReportTable(
            f"aei-ami by strips K and components M, {TITLES[experiment]}: rank-1, %",
            ["", *(f"K = {k}" for k in strips)],
            [row(Setting(experiment), m) for m in components],
        )
        for experiment in Experiment
        if sweep and evaluation.find(Setting(experiment), Method.AEI_AMI)
    ]


def _figures(score: Score) -> list[Cell]:
    found = score.rank_1, score.rank_5, score.rank_10, score.mean_average_precision, score.refused
    return [_percent(each) for each in found]


def _rank_1s(scores: Iterable[Score | None]) -> list[Cell]:
    return [_percent(score.rank_1 if score else None, shaded=True) for score in scores]


def _percent(estimate: Estimate | None, shaded: bool = False) -> Cell:
    if estimate is None:
        return ABSENT
    interval = f"{100 * estimate.low:.1f}-{100 * estimate.high:.1f}"
    return Cell(f"{100 * estimate.value:.1f}", interval, estimate.value if shaded else None)


def _ranks(score: Score | None) -> Cell:
    if score is None:
        return ABSENT
    first, *later = (f"{100 * e.value:.1f}" for e in (score.rank_1, score.rank_5, score.rank_10))
    return Cell(first, ", ".join(later), score.rank_1.value)
