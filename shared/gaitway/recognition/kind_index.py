"""The enrolled walks of one kind, with a table for each of its methods."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gaitway.arrays import Ints
from gaitway.recognition.grouping import doubted_groups, group_across
from gaitway.recognition.kinds import KINDS
from gaitway.recognition.methods import Arrays, KindFeatures
from gaitway.recognition.model import KindFit
from gaitway.recognition.results import Doubt, Method
from gaitway.recognition.signature import Signature
from gaitway.recognition.table import Group, TemplateTable
from gaitway.recognition.views import View, alike_views, most_helpful_camera


@dataclass(frozen=True, eq=False)
class HeldWalk:
    """An enrolled walk. It is `settled` once an admin has said that it shows its subject."""

    id: str
    signature: Signature
    settled: bool = False


class KindIndex:
    def __init__(self, kind: str, fitted: KindFit | None) -> None:
        self._name, self._kind = kind, KINDS[kind]
        self.fits = fitted.methods if fitted else {}
        parameters = {method: each.parameters for method, each in self.fits.items()}
        self._fused = self._kind.fused(parameters.get(Method.FUSED))
        self.tables = {
            method: TemplateTable(
                self._fused if method == Method.FUSED else spec.scorer(parameters.get(method))
            )
            for method, spec in self._kind.methods.items()
        }
        self.doubts: dict[str, Doubt] = {}
        self._unlike_from = fitted.unlike_from if fitted else None
        self._views: dict[str, frozenset[View]] = {}
        self._subjects_with_views: Counter[frozenset[View]] = Counter()
        self._subjects_with_view: Counter[View] = Counter()

    def __len__(self) -> int:
        return len(self._views)

    def __contains__(self, subject: str) -> bool:
        return subject in self._views

    def add(self, subjects: Sequence[tuple[str, Sequence[HeldWalk]]]) -> None:
        """Adds subjects that it does not hold, each with all of its walks of this kind."""
        groups = [group for subject, walks in subjects for group in self._admit(subject, walks)]
        for table in self.tables.values():
            table.add(groups)

    def remove(self, subject: str) -> None:
        views = self._views.pop(subject)
        self._subjects_with_views[views] -= 1
        if not self._subjects_with_views[views]:
            del self._subjects_with_views[views]
        self._subjects_with_view.subtract(views)
        self.doubts.pop(subject, None)
        for table in self.tables.values():
            table.remove(subject)

    def group(self, walks: Sequence[HeldWalk]) -> tuple[Ints, set[int]]:
        """Returns each walk's group of alike walks, and the groups that are in doubt."""
        if len(walks) == 1:
            return np.zeros(1, int), set()
        features = [walk.signature.parts[self._name].features for walk in walks]
        if self._unlike_from is None:
            distances = self._kind.plain_distances(features)
        else:
            distances = self._fused.between(features) / self._unlike_from
        groups = group_across(distances, self._kind.viewpoints(features))
        same_view = alike_views([self.view_of(walk.signature) for walk in walks])
        return groups, doubted_groups(groups, same_view, [walk.settled for walk in walks])

    def evidence(
        self, method: Method, walk: KindFeatures, to: str | Sequence[Signature]
    ) -> float | None:
        """Returns the evidence that a walk is a subject's, or of the walker of other walks. It is
        None where they have nothing of this kind to compare."""
        if isinstance(to, str):
            other: str | list[Arrays] = to if to in self else []
        else:
            other = [each.parts[self._name].features for each in to if self._name in each.parts]
        if not other or method not in self.fits:
            return None
        distance = np.array(self.tables[method].distance(walk.features, other))
        return float(
            self.fits[method].calibration.impostor_model(walk.duration_s).evidence(distance)
        )

    def view_of(self, signature: Signature) -> View:
        return self._kind.view(signature.parts[self._name].features, signature.quality.direction)

    def knows_a_view(self, passes: Sequence[Signature]) -> bool:
        """Returns whether every subject has a walk whose view is like that of one pass."""
        return any(
            all(any(map(view.is_like, views)) for views in self._subjects_with_views)
            for view in map(self.view_of, passes)
        )

    def next_camera(self, subject: str, cameras: Iterable[str]) -> str | None:
        """Chooses among `cameras`, whose angles are unknown, and those of the enrolled walks."""
        own = self._views[subject]
        live = {next(iter(own))._replace(camera=camera) for camera in cameras}
        return most_helpful_camera(own, live.union(+self._subjects_with_view))

    def _admit(self, subject: str, walks: Sequence[HeldWalk]) -> list[Group]:
        numbers, doubted = self.group(walks)
        members: dict[int, list[HeldWalk]] = {}
        for number, walk in zip(numbers.tolist(), walks, strict=True):
            members.setdefault(number, []).append(walk)
        if doubted:
            self.doubts[subject] = _doubt(list(members.values()), len(doubted) < len(members))
        views = self._views[subject] = _interned(
            frozenset(self.view_of(w.signature) for w in walks)
        )
        self._subjects_with_views[views] += 1
        self._subjects_with_view.update(views)
        return [
            Group(subject, [w.signature.parts[self._name].features for w in own], number in doubted)
            for number, own in members.items()
        ]


@lru_cache(1024)
def _interned(views: frozenset[View]) -> frozenset[View]:
    """Lets subjects with the same views share one set. Else the sets take a tenth of a replica."""
    return views


def _doubt(groups: list[list[HeldWalk]], is_still_named: bool) -> Doubt:
    ids = sorted((tuple(walk.id for walk in group) for group in groups), key=len, reverse=True)
    meanwhile = "only the main group gives the name" if is_still_named else "nobody gets the name"
    return Doubt(
        f"The walks fall into {len(ids)} groups that are unlike each other, and may show different"
        f" people. Delete the wrong ones, or settle that all show one person. Until then,"
        f" {meanwhile}.",
        tuple(ids),
    )
