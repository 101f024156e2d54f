"""The search for similar walks among those held, beside FAISS, both on one thread."""

from collections.abc import Iterator

import faiss
import numpy as np

from benchmarks.speed import crowds
from benchmarks.speed.crowds import KIND
from benchmarks.speed.rows import Row, median_ms
from gaitway import linking
from gaitway.recognition.search import load_kernels

TOP = 20
PROBES = 120


def rows(size: int = linking.MOST_HELD) -> Iterator[Row]:
    model, walks = linking.fit(crowds.simulated()), dict(crowds.crowd(size))
    index, comparer = linking.LinkIndex(model), model.comparers[KIND]
    index.put(linking.Seen(walk_id, signature) for walk_id, signature in walks.items())
    load_kernels().result()
    ids = list(walks)
    vectors = np.concatenate(
        [
            comparer.vectors([walks[each].parts[KIND].features for each in ids[n : n + 1_000]])
            for n in range(0, size, 1_000)
        ]
    )
    units = np.ascontiguousarray(vectors[:, : comparer.scorer.embedding.edges[-1]])
    flat = faiss.IndexFlatIP(units.shape[1])
    flat.add(units)

    def ours(row: int) -> list[str]:
        return [each.id for each in index.similar(ids[row], TOP)]

    def plain(row: int) -> set[str]:
        [evidence] = comparer.evidence(vectors[[row]], vectors)
        return {ids[n] for n in np.argsort(-evidence)[: TOP + 1] if n != row}

    probes = np.linspace(len(crowds.simulated()), size - 1, PROBES, dtype=int).tolist()
    assert all(set(ours(row)) == plain(row) for row in probes[:10])
    ours_ms, faiss_ms = median_ms(probes, ours, lambda row: flat.search(units[[row]], TOP + 1))
    work, beside = f"{TOP} similar of {size:,} held walks", f"FAISS `IndexFlatIP`, {flat.d} columns"
    yield Row(work, beside, ours_ms, faiss_ms, "ms", 1 / 2)
