"""Prints an evaluation's main tables on the terminal."""

from dataclasses import replace

from gaitway.evaluation import Design, Experiment
from gaitway_cli.evaluating import tables
from gaitway_cli.evaluating.outcome import Outcome
from gaitway_cli.output import print_table, say

FEATURES_PRINTED = 5
_BY_VIEW = (Experiment.SAME, Experiment.QUASI, Experiment.SPLIT)


def print_grouping(design: Design) -> None:
    for line in tables.grouping(design):
        say(line)
    if design.view_names != [""]:
        _print(tables.views(design))


def print_figures(outcome: Outcome) -> None:
    design, found = outcome.design, outcome.evaluation
    features = tables.features(found)
    best = features.rows[:FEATURES_PRINTED]
    details = [
        *(tables.by_view(design, found, each) for each in _BY_VIEW),
        *(tables.across_views(design, found, method) for method in found.methods),
        replace(features, title="The best features alone: rank-1, %", rows=best),
        *tables.sweeps(found, outcome.sweep),
    ]
    for table in details:
        _print(table.without_asides())
    _print(tables.summary(found))
    _print(tables.strangers(found))
    print()
    if found.scores or found.open_set:
        say("Ranges in brackets are 95% confidence intervals over people.")
    for note in found.notes:
        say(note)


def _print(table: tables.ReportTable) -> None:
    if table.rows:
        print()
        say(table.title)
        print_table(table.columns, table.rows)
