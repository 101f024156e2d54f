"""One probe against a large gallery in memory, beside plain NumPy and FAISS, all on one thread."""

from collections.abc import Iterator

import faiss
import numpy as np

from benchmarks.speed import crowds
from benchmarks.speed.crowds import KIND
from benchmarks.speed.rows import Row, median_ms
from gaitway.measured import Pass, fit_passes, measure_passes
from gaitway.recognition import Method, Signature, measure
from gaitway.recognition.kinds import KINDS
from gaitway.recognition.skeletons.nambiar import normalised_distances
from gaitway.walk import SILHOUETTE

TOP = 10
PROBES = 30
MASK_SEEDS = 200


def nambiar_rows(size: int = 1_000_000) -> Iterator[Row]:
    gallery = np.empty((size, 74), np.float32)

    def noted() -> Iterator[tuple[str, Signature]]:
        for row, (subject, signature) in enumerate(crowds.crowd(size)):
            gallery[row] = _paper(signature)
            yield subject, signature

    index = crowds.index_of(crowds.model(), noted())
    flat = faiss.IndexFlatL2(gallery.shape[1])
    flat.add(gallery)

    def ours(probe: Signature) -> list[str]:
        return [each.subject for each in index.match([probe], Method.NAMBIAR, TOP).candidates]

    def plain(probe: Signature) -> list[str]:
        totals = normalised_distances(_paper(probe), gallery).sum(axis=1)
        nearest = np.argpartition(totals, TOP)[:TOP]
        return [f"p{row}" for row in nearest[np.argsort(totals[nearest])]]

    probes = crowds.probes(PROBES)
    assert all(ours(probe) == plain(probe) for probe in probes[:6])
    ours_ms, plain_ms, faiss_ms = median_ms(
        probes, ours, plain, lambda probe: flat.search(_paper(probe)[None], TOP)
    )
    work = f"Exact `nambiar` top 10 of {size:,} signatures"
    yield Row(work, "the formula in plain NumPy", ours_ms, plain_ms, "ms", 1 / 20)
    yield Row(work, "FAISS `IndexFlatL2`, 74 columns", ours_ms, faiss_ms, "ms", 1 / 2)


def fused_rows(size: int = 100_000) -> Iterator[Row]:
    yield _fused_row(KIND, crowds.simulated(), crowds.probes(4 * PROBES), size)
    seeds = measure_passes(map(crowds.masks_of, range(MASK_SEEDS))).passes
    people = (n + n % 2 * MASK_SEEDS for n in range(PROBES))
    yield _fused_row(SILHOUETTE, seeds, [measure(crowds.masks_of(n, 4)) for n in people], size)


def _fused_row(kind: str, seeds: list[Pass], probes: list[Signature], size: int) -> Row:
    model = fit_passes([(f"p{n}", each) for n, each in enumerate(seeds)], [Method.FUSED])
    walks = list(crowds.crowd(size, seeds))
    index = crowds.index_of(model, walks)
    embedding = KINDS[kind].fused(model.fits[kind].methods[Method.FUSED].parameters).embedding

    def embedded(signatures: list[Signature]) -> np.ndarray:
        return embedding.unit(embedding.embed([each.parts[kind].features for each in signatures]))

    gallery = np.vstack(
        [embedded([each for _, each in walks[at : at + 1000]]) for at in range(0, size, 1000)]
    )
    flat = faiss.IndexFlatIP(gallery.shape[1])
    flat.add(gallery)

    def ours(probe: Signature) -> list[float]:
        return [each.distance for each in index.match([probe], Method.FUSED, TOP).candidates]

    def plain(probe: Signature) -> np.ndarray:
        distances = embedding.cues(embedding.compare(embedded([probe]), gallery)[:, 0]).T
        normalised = (distances - distances.min(axis=0)) / np.ptp(distances, axis=0)
        return np.sort(normalised @ embedding.shares)[:TOP]

    # Two mixed signatures may be equal, so the distances are compared and not the ids.
    assert all(np.allclose(ours(probe), plain(probe), atol=1e-3) for probe in probes)
    ours_ms, faiss_ms = median_ms(
        zip(probes, embedded(probes)[:, None], strict=True),
        lambda probe: ours(probe[0]),
        lambda probe: flat.search(probe[1], TOP),
    )
    work = f"`fused` top 10 of {size:,} subjects, {kind}"
    return Row(work, f"FAISS `IndexFlatIP`, {flat.d} columns", ours_ms, faiss_ms, "ms", 1 / 2)


def _paper(signature: Signature) -> np.ndarray:
    return signature.parts[KIND].features["paper"]
