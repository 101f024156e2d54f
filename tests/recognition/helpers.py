"""Builds indexes as a server does, from walks that are measured once."""

from gaitway.recognition import HeldWalk, Index, Model, fit


def fitted_on(walks):
    """walks: each `Enrolled` with its signature and samples."""
    return Model.from_bytes(fit(list(walks), walks.__getitem__).to_bytes())


def index_with(model, walks, settled=()):
    by_subject = {}
    for walk, (signature, _) in walks.items():
        held = HeldWalk(walk.digest, signature, walk.subject in settled)
        by_subject.setdefault(walk.subject, []).append(held)
    index = Index(model)
    index.put(by_subject.items())
    return index
