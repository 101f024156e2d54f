"""The route that reports on the fitted model."""

from collections import Counter
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query
from sqlalchemy import Connection

from gaitway.documents.model import Findings, ModelReport, Outlook, Traffic
from gaitway.documents.policy import FalseAlarmRate
from gaitway.recognition import Expectation
from gaitway.runtime.replica import GalleryReplica, ReplicaSync
from gaitway.runtime.service import Shared
from gaitway.store import counts, models, remeasuring
from gaitway.store.schema import now
from gaitway.web.access import Viewer

router = APIRouter(tags=["model"])


@router.get("/model")
def get_model(
    caller: Viewer,
    context: Shared,
    false_alarm_rate: Annotated[
        FalseAlarmRate | None, Query(description="Shows what another setting would cost.")
    ] = None,
) -> ModelReport:
    """Reports the fit, its thresholds, the errors to expect and those that reviews have found."""
    with context.database.snapshot() as snapshot:
        pending, fit = models.is_pending(snapshot), models.last_fit(snapshot)
        outdated_walks = remeasuring.count_outdated(snapshot)
        traffic = counts.traffic(_outcomes(snapshot, timedelta(days=1)))
        reviews = Findings(**_outcomes(snapshot, timedelta(days=30)))

    def report(replica: GalleryReplica) -> ModelReport:
        rate = false_alarm_rate or replica.policy.false_alarm_rate
        return ModelReport(
            version=replica.model_version,
            pending=pending,
            outdated_walks=outdated_walks,
            fitted_at=fit and fit.fitted_at,
            fit_s=fit and fit.fit_s,
            fitted_walks=fit.walks if fit else 0,
            gallery_revision=replica.revision,
            subjects=len(replica.members),
            subjects_by_kind=replica.index.subjects_by_kind(),
            doubted_subjects=len(replica.index.doubted()),
            false_alarm_rate=rate,
            expectations=[_outlook(each, traffic) for each in replica.index.expectations(rate)],
            traffic=traffic,
            reviews=reviews,
        )

    return context.shared(ReplicaSync).ask(caller.gallery_revision, report)


def _outcomes(connection: Connection, span: timedelta) -> Counter[str]:
    return sum(counts.by_camera(connection, now() - span).values(), Counter())


def _outlook(expected: Expectation, traffic: Traffic) -> Outlook:
    """Estimates wrong names a day, taking unknown walks as strangers' and matches as subjects'."""
    wrong_names = traffic.unknown * expected.false_alarm_rate
    wrong_names += traffic.match * (expected.wrong_name_rate or 0)
    return Outlook(**vars(expected), wrong_names_per_day=wrong_names)
