"""Times each piece of work beside its peer, prints the ratios, and exits with 1 on a miss."""

import argparse
import os
import sys
from functools import partial

from threadpoolctl import threadpool_limits

from benchmarks.speed import live, reading, search, serving, signature, similar, video, visitors

BENCHMARKS = {
    "nambiar": search.nambiar_rows,
    "fused": search.fused_rows,
    "match": serving.match_rows,
    "similar": similar.rows,
    "similar-request": visitors.request_rows,
    "live": live.rows,
    "live-rules": partial(live.rows, rules=True),
    "live-visitors": partial(live.rows, rules=True, visitors=True),
    "live-visitors-400": partial(live.rows, 400, rules=True, visitors=True),
    "enrolment": serving.enrolment_rows,
    "memory": serving.memory_rows,
    "reading": reading.rows,
    "signature": signature.rows,
    "video": video.rows,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {unknown.pop()!r}")
    print(f"{os.cpu_count()} cores\n")
    print("| Work | Beside | Gaitway | The other | Ratio | Target |")
    print("| --- | --- | ---: | ---: | ---: | ---: |")
    missed = 0
    with threadpool_limits(1):
        for row in (row for name in names for row in BENCHMARKS[name]()):
            missed += not row.is_met
            figures = (
                f"{figure:{',.0f' if figure >= 100 else '.3g'}} {row.unit}"
                for figure in (row.ours, row.theirs)
            )
            target = f"at most {row.most:g}{'' if row.is_met else ', MISSED'}"
            cells = row.work, row.beside, *figures, f"{row.ratio:.3g}", target
            print(f"| {' | '.join(cells)} |", flush=True)
    print(f"\nTargets missed: {missed}.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
