"""The part of the matching service that deals with cameras."""

from gaitway.runtime.replica import ReplicaSync
from gaitway.runtime.service import Context, Job, Service
from gaitway.runtime.streams import streams_of
from gaitway_matching.cameras import frames, health, live
from gaitway_matching.cameras.watch import Watch

ROUTERS = [area.router for area in (frames, health, live)]


def service(context: Context) -> Service:
    watch = Job("watch cameras", Watch(context).step, 1.0)
    context.checks["broker"] = context.shared(streams_of).ping
    return Service(ROUTERS, [*context.shared(ReplicaSync).jobs, watch])
