"""One probe against a large gallery in memory, beside plain NumPy and FAISS, all on one thread."""

from collections.abc import Iterator

import faiss
import numpy as np

from benchmarks.speed import crowds
from benchmarks.speed.crowds import KIND
from benchmarks.speed.rows import Row, median_ms
from gaitway.recognition import Method, Signature
from gaitway.recognition.skeletons import fused
from gaitway.recognition.skeletons.nambiar import normalised_distances

TOP = 10
PROBES = 30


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
    walks = list(crowds.crowd(size))
    index = crowds.index_of(crowds.model(), walks)
    embedding = fused.scorer(crowds.model().fits[KIND].methods[Method.FUSED].parameters).embedding

    def embedded(signatures: list[Signature]) -> np.ndarray:
        """(walks, cues, width), each cue's vector of unit length."""
        vectors = embedding.embed([each.parts[KIND].features for each in signatures])
        blocks = vectors.reshape(len(signatures), len(embedding.blocks), -1)
        return blocks / np.linalg.norm(blocks, axis=2, keepdims=True)

    gallery = embedded([signature for _, signature in walks])
    flat = faiss.IndexFlatIP(gallery[0].size)
    flat.add(gallery.reshape(size, -1))

    def ours(probe: Signature) -> str:
        return index.match([probe], Method.FUSED, TOP).candidates[0].subject

    def plain(probe: Signature) -> str:
        distances = 1 - np.einsum("wcd,cd->wc", gallery, embedded([probe])[0])
        normalised = (distances - distances.min(axis=0)) / np.ptp(distances, axis=0)
        return f"p{(normalised @ list(embedding.weights.values())).argmin()}"

    probes = crowds.probes(4 * PROBES)
    assert all(ours(probe) == plain(probe) for probe in probes)
    ours_ms, faiss_ms = median_ms(
        zip(probes, embedded(probes).reshape(len(probes), 1, -1), strict=True),
        lambda probe: ours(probe[0]),
        lambda probe: flat.search(probe[1], TOP),
    )
    work, beside = f"`fused` top 10 of {size:,} subjects", f"FAISS `IndexFlatIP`, {flat.d} columns"
    yield Row(work, beside, ours_ms, faiss_ms, "ms", 1 / 2)


def _paper(signature: Signature) -> np.ndarray:
    return signature.parts[KIND].features["paper"]
