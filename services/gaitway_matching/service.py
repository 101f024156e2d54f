"""The matching service: `/match`, sightings, events, rules, webhooks and MQTT."""

from gaitway.runtime.replica import ReplicaSync
from gaitway.runtime.service import Context, Job, Service
from gaitway_matching import events, match, sightings
from gaitway_matching.matcher import Matcher
from gaitway_matching.mqtt import publisher
from gaitway_matching.rules import routes as rules
from gaitway_matching.rules.alerting import Alerting
from gaitway_matching.second_look import SecondLook
from gaitway_matching.visitors import search
from gaitway_matching.visitors.index import HeldIndex
from gaitway_matching.visitors.linker import Linker
from gaitway_matching.webhooks import routes as webhooks
from gaitway_matching.webhooks.sender import WebhookSender

ROUTERS = [area.router for area in (match, search, sightings, events, rules, webhooks)]


def service(context: Context) -> Service:
    sender = WebhookSender(context)
    jobs = [
        Job("match live walks", Matcher(context).step, 0.1),
        *context.shared(HeldIndex).jobs,
        Job("link visitors", Linker(context).step, 0.2),
        Job("look again at unknown sightings", SecondLook(context).step, 0.25),
        Job("watch for events", context.shared(events.LatestEventId).refresh, events.POLL_S),
        Job("raise alerts", Alerting(context).step, 0.25),
        Job("deliver webhooks", sender.step, 0.25, finish=sender.finish),
        *publisher.jobs(context),
    ]
    return Service(ROUTERS, [*context.shared(ReplicaSync).jobs, *jobs])
