"""Runs accuracy protocols, prints each figure beside its target, and exits with 1 on a miss."""

import argparse
import sys
from pathlib import Path

from benchmarks.accuracy import linking, silhouettes, skeletons, trackers, video, views, wrong_names
from benchmarks.accuracy.figures import Figure
from benchmarks.data import NoDataError

PROTOCOLS = {
    name: protocol
    for module in (skeletons, trackers, silhouettes, views, video, wrong_names, linking)
    for name, protocol in module.PROTOCOLS.items()
}
ROW = "{:<18} {:<38} {:<8} {:>6} {:>7}  {:<14} {}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="A protocol, or its start.")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="Draw the CMC curves.")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if not _meant_by(name)]:
        parser.error(f"there is no protocol {unknown[0]!r}; choose from {', '.join(PROTOCOLS)}")

    print(ROW.format("protocol", "figure", "method", "probes", "%", "target", "").rstrip())
    results: dict[str, list[Figure]] = {}
    for name in dict.fromkeys(
        n for given in arguments.names or PROTOCOLS for n in _meant_by(given)
    ):
        for figure in PROTOCOLS[name]():
            results.setdefault(name, []).append(figure)
            print(_row(name, figure), flush=True)
    if arguments.plot:
        from benchmarks.accuracy.plot import draw

        draw(results, arguments.plot)
    missed = sum(not figure.is_met for figures in results.values() for figure in figures)
    print(f"\nTargets missed: {missed}.")
    return 1 if missed else 0


def _meant_by(name: str) -> list[str]:
    return [name] if name in PROTOCOLS else [each for each in PROTOCOLS if each.startswith(name)]


def _row(name: str, figure: Figure) -> str:
    bounds = {"at least": figure.least, "at most": figure.most}
    target = ", ".join(f"{words} {bound:g}" for words, bound in bounds.items() if bound is not None)
    remark = f"{'' if figure.is_met else 'MISSED '}{figure.beside}"
    cells = figure.what, figure.method, figure.probes, f"{figure.percent:.2f}", target, remark
    return ROW.format(name, *cells).rstrip()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except NoDataError as error:
        sys.exit(f"error: {error}")
