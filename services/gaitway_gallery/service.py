"""The gallery service: subjects, walks, keys and settings; refits and retention."""

from functools import partial

from gaitway.runtime.replica import ReplicaSync
from gaitway.runtime.service import Context, Job, Service
from gaitway_gallery import audit, keys, model, retention, settings, subjects, visitors, walks
from gaitway_gallery.fitter import Fitter

ROUTERS = [area.router for area in (subjects, walks, visitors, model, settings, keys, audit)]


def service(context: Context) -> Service:
    jobs = [
        Job("fit the model", Fitter(context).step, 0.15),
        Job("erase expired subjects", partial(retention.erase_expired, context.database), 1),
        Job("apply retention", partial(retention.sweep, context.database), 2),
        Job("admit cameras", partial(keys.admit_cameras, context), 10),
    ]
    return Service(ROUTERS, [*context.shared(ReplicaSync).jobs, *jobs])
