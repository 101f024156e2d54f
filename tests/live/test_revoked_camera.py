"""Revoking a camera's key, on Postgres and Redis with two replicas of each service."""

from contextlib import ExitStack, suppress

from gaitway.errors import GaitwayError, UnauthenticatedError
from gaitway_capture.links import open_link
from gaitway_gallery.keys import admit_cameras
from gaitway_gallery.service import service as gallery
from gaitway_matching.cameras.service import service as cameras
from tests.cameras import heartbeat
from tests.servers import serving, wait_for
from tests.site import ok


def is_refused(link):
    """Its first try may only find that its connection has been closed."""
    with suppress(GaitwayError):
        link.check()
    try:
        link.send(heartbeat())
    except UnauthenticatedError:
        return True
    return False


def test_a_revoked_key_stops_on_redis_and_on_every_replica(postgres_settings, redis_server):
    settings = postgres_settings.model_copy(update={"redis_url": redis_server.url})
    with ExitStack() as stack:
        first, second, *matchers = (
            stack.enter_context(serving(settings, service))
            for service in (gallery, gallery, cameras, cameras)
        )

        def new_key(camera):
            """Returns its id, and a link by each way that it has to the stream."""
            key = ok(first.post("/keys", json={"role": "camera", "camera": camera}), 201)
            direct = redis_server.url.replace("//", f"//camera-{camera}:{key['key']}@")
            links = [open_link(camera, url=None, redis_url=direct)]
            links += [open_link(camera, url=str(m.base_url), key=key["key"]) for m in matchers]
            return key["id"], list(map(stack.enter_context, links))

        (lost_id, lost), (spare_id, spare), (_, hall) = map(new_key, ("door", "door", "hall"))
        assert not any(map(is_refused, lost + spare + hall))

        ok(second.delete(f"/keys/{lost_id}"), 204)
        assert all(map(is_refused, lost))
        admit_cameras(first.context)  # The other replica's job must not let it back in.
        assert is_refused(lost[0])
        assert not any(map(is_refused, spare + hall))

        # Redis comes back with the users that it had saved, and the next job takes this one away.
        redis_server.kill()
        ok(first.delete(f"/keys/{spare_id}"), 503)
        assert all(map(is_refused, spare[1:]))
        redis_server.start()
        assert is_refused(lost[0])
        stack.enter_context(serving(settings, gallery))
        wait_for(lambda: is_refused(spare[0]), "a job to tell Redis")
        assert not any(map(is_refused, hall))
