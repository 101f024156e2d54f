"""A running gallery and matching service, and simulated people to use them with."""

import json
import uuid
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from unittest import mock
from urllib.parse import quote

from gaitway.client.events import messages
from gaitway.recognition import SIGNATURE_VERSION, Candidate, Result, Verdict, measure
from gaitway.recordings import to_json
from gaitway.simulation import Person, simulate_walk
from gaitway.store import live_walks, subjects, verdicts
from gaitway.store.backup import write_backup
from gaitway.store.backup_file import open_backup
from gaitway.store.live_walks import LiveWalk
from gaitway.store.restore import restore_backup
from gaitway.store.schema import now
from gaitway_gallery import fitter
from gaitway_gallery.service import service as gallery
from gaitway_matching.service import service as matching
from tests.servers import http_client, serving, wait_for


@contextmanager
def open_site(settings):
    """A fit takes a second, so it is put off until a test calls `settled_model`."""
    with mock.patch.object(fitter, "QUIET_S", 60), serving(settings, matching, gallery) as http:
        yield http


@cache
def walk_of(person, take=0, **options):
    """`person` and `take` are seeds."""
    return simulate_walk(Person.random(person), 1000 * person + take, **options)


@cache
def upload_of(person, take=0, **options):
    return {"file": ("walk.json", to_json(walk_of(person, take, **options)))}


def ok(answer, status=200):
    assert answer.status_code == status, answer.text
    return answer.json() if answer.content else None


def path_of(subject):
    return f"/subjects/{quote(subject, safe='')}"


def enroll(http, subject, person, takes=(0,), **fields):
    created = ok(http.post("/subjects", json={"id": subject, **fields}), 201)
    for take in takes:
        ok(http.post(f"{path_of(subject)}/walks", files=upload_of(person, take)), 201)
    return created


def match(http, person, take=99, **query):
    return ok(http.post("/match", files=upload_of(person, take), params=query))


def ranked(result):
    return [candidate["subject"] for candidate in result["candidates"]]


def items(http, path, **query):
    return ok(http.get(path, params=query))["items"]


def settled_model(http):
    with mock.patch.object(fitter, "QUIET_S", 0):
        return wait_for(lambda: not (m := ok(http.get("/model")))["pending"] and m, "the fit")


def client_with_role(http, role, **fields):
    key = ok(http.post("/keys", json={"role": role, "name": "desk", **fields}), 201)
    client = http_client(http.base_url, key["key"])
    client.key_id = key["id"]
    return client


def live_walk(walk, **facts):
    """A walk as the feature service hands it over."""
    usual = {"id": uuid.uuid4().hex, "revision": 1, "camera": "lobby"}
    times = {"started_at": now() - timedelta(seconds=3), "ended_at": now(), "stored_at": now()}
    measured = {"signature_version": SIGNATURE_VERSION, "signature": measure(walk).to_bytes()}
    facts = usual | times | measured | {"reason": None, "cause": None} | facts
    return LiveWalk(**facts), walk.to_bytes()


def hand_over(http, *walks):
    with http.context.database.write() as connection:
        live_walks.put(connection, walks)


def pass_by(http, person, take=99, **facts):
    """The sighting that the matcher makes of this person's walk."""
    walk, frames = live_walk(walk_of(person, take), **facts)
    hand_over(http, (walk, frames))
    return wait_for(lambda: (a := http.get(f"/sightings/{walk.id}")).is_success and a.json())


def sighted(http, subject=None, others=(), person=1, take=50, **facts):
    """The id of a sighting whose result the test chooses: a match for `subject`, or unknown."""
    walk, frames = live_walk(walk_of(person, take), **facts)
    names = [*([subject] if subject else []), *others]
    candidates = tuple(Candidate(n, None, i / 10, {"body": i / 10}) for i, n in enumerate(names))
    result = Result(Verdict.MATCH if subject else Verdict.UNKNOWN, subject, candidates=candidates)
    with http.context.database.write() as connection:
        live_walks.put(connection, [(walk, frames)])
        assert walk.id in [claimed.id for claimed in live_walks.claim(connection, 1)]
        uids = [subjects.uid_of(connection, name) for name in names]
        ruling, quality = verdicts.Ruling(result, uids), measure(walk_of(person, take)).quality
        verdicts.record(connection, [verdicts.Judged(walk, ruling, quality)])
    return walk.id


def review(http, sighting, decision, subject=None, headers=None, **fields):
    document = {"decision": decision, "subject": subject, **fields}
    return http.post(f"/sightings/{sighting}/review", json=document, headers=headers)


def enroll_sighting(http, subject, sighting, **fields):
    document = {"sighting": sighting, **fields}
    return http.post(f"{path_of(subject)}/walks/from-sighting", json=document)


def who(http, sighting):
    """The id of who walked and the basis for it, or None."""
    found = ok(http.get(f"/sightings/{sighting}"))["who"]
    return found and (found["subject"], found["basis"])


def counted(http):
    """Sightings by outcome, over all hours and cameras."""
    tally = Counter()
    for count in items(http, "/sightings/counts"):
        tally[count["outcome"]] += count["sightings"]
    return tally


def back_up(http, file):
    write_backup(http.context.database, file, lambda steps, _: steps)
    return file


def restore(http, file):
    with open_backup(file) as backup:
        return restore_backup(http.context.database, backup, lambda steps, _: steps)


@contextmanager
def listening(http, last_event_id=None, **query):
    """Yields an iterator over `/events`, once the server has fixed where it starts."""
    headers = {} if last_event_id is None else {"Last-Event-ID": str(last_event_id)}
    with http.stream("GET", "/events", headers=headers, params=query) as answer:
        assert answer.headers["content-type"].startswith("text/event-stream")
        yield (event for _, event in messages(answer.iter_lines()) if event)


def raw_json(http, method, path, document):
    """Also sends what httpx's own encoder refuses, such as NaN and lone surrogates."""
    text = document if isinstance(document, str) else json.dumps(document)
    return http.request(method, path, content=text, headers={"Content-Type": "application/json"})
