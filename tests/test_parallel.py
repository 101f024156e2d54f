import os
from functools import partial

from joblib import cpu_count

from gaitway import parallel
from gaitway.gallery import measure_file
from gaitway.recordings import to_json
from tests.site import walk_of


def test_short_work_stays_in_this_process(monkeypatch):
    monkeypatch.setattr(parallel, "TIMING_S", 60)
    assert set(parallel.parallel_map(lambda _: os.getpid(), range(50))) == {os.getpid()}


def test_workers_keep_the_order_and_the_refusals(monkeypatch, tmp_path):
    monkeypatch.setattr(parallel, "TIMING_S", 0)
    monkeypatch.setattr(parallel, "WORTH_STARTING_WORKERS_S", 0)
    walks = [walk_of(1, take) for take in range(4)]
    for number, walk in enumerate([*walks, type(walks[0])(walks[0].skeletons[:3])]):
        (tmp_path / f"{number}.json").write_bytes(to_json(walk))
    measure, paths = partial(measure_file, sample_now=False), sorted(tmp_path.iterdir())

    *usable, refused = parallel.parallel_map(measure, paths)

    assert [each.passes[0].load()[1] for each in usable] == [
        measure(path).passes[0].load()[1] for path in paths[:4]
    ]
    assert refused.refusals[0].cause == "too-short"
    assert len(set(parallel.parallel_map(lambda _: os.getpid(), range(9)))) >= min(cpu_count(), 2)
