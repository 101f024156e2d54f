"""Delivers queued events to webhooks, at least once each."""

import logging
import ssl
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from functools import cached_property

import httpx
from prometheus_client import Counter
from standardwebhooks import Webhook

from gaitway.documents.events import Event
from gaitway.errors import GaitwayError
from gaitway.runtime.service import Context
from gaitway.store import cursors, events, feed, webhooks
from gaitway.store.schema import now
from gaitway.store.webhooks import Delivery
from gaitway_matching.webhooks.addresses import allowed_addresses

log = logging.getLogger(__name__)

TIMEOUT_S = 8
LEASE = timedelta(seconds=30)
RETRY_DELAYS_S = (1, 5, 15, 60, 300, 1_800, 7_200, 18_000, 36_000, 86_400)


class WebhookSender:
    """A thread works on each webhook that has something due, so a slow one holds up no other."""

    def __init__(self, context: Context) -> None:
        self._database, self._closing = context.database, context.closing
        self._threads = ThreadPoolExecutor(32, "webhook")
        self._rounds: dict[str, Future[None]] = {}
        self._attempts = Counter(
            "gaitway_webhook_attempts", "By outcome.", ["outcome"], registry=context.registry
        )

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """Trusts the system's authorities, or those in `SSL_CERT_FILE`."""
        return ssl.create_default_context()

    def step(self) -> bool:
        is_behind = cursors.follow(self._database, cursors.WEBHOOKS, webhooks.enqueue)
        for webhook_id in [key for key, round_ in self._rounds.items() if round_.done()]:
            self._rounds.pop(webhook_id).result()
        with self._database.read() as connection:
            due = webhooks.with_work_due(connection)
        for webhook_id in set(due) - self._rounds.keys():
            self._rounds[webhook_id] = self._threads.submit(self._deliver_all, webhook_id)
        return is_behind

    def finish(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _deliver_all(self, webhook_id: str) -> None:
        # The environment's proxy is not used, since it would resolve the name again, unchecked.
        with httpx.Client(
            verify=self._tls, timeout=TIMEOUT_S, trust_env=False, follow_redirects=False
        ) as http:
            while not self._closing.is_set() and (claimed := self._claim(webhook_id)):
                delivery, event = claimed
                self._settle(delivery, _send(http, delivery, event))

    def _claim(self, webhook_id: str) -> tuple[Delivery, Event] | None:
        with self._database.write() as connection:
            # The row that this locks keeps its event from being deleted meanwhile.
            if delivery := webhooks.claim(connection, webhook_id, LEASE):
                entries = events.by_ids(connection, [delivery.event_id])
                return delivery, feed.describe(connection, entries)[0]
        return None

    def _settle(self, delivery: Delivery, error: str | None) -> None:
        retry_in, outcome = None, "delivered"
        if error and delivery.attempts < len(RETRY_DELAYS_S):
            retry_in, outcome = timedelta(seconds=RETRY_DELAYS_S[delivery.attempts]), "failed"
        elif error:
            outcome = "abandoned"
            facts = {"webhook": delivery.webhook_id, "event": delivery.event_id}
            log.warning("Gave up on delivering an event.", extra=facts)
        with self._database.write() as connection:
            webhooks.settle(connection, delivery, error, retry_in)
        self._attempts.labels(outcome).inc()


def _send(http: httpx.Client, delivery: Delivery, event: Event) -> str | None:
    """Posts one event. Returns what went wrong, or None if it was delivered."""
    body, sent_at = event.model_dump_json(), now()
    message_id = f"msg_{delivery.webhook_id}_{event.id}"
    headers = {
        "content-type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(sent_at.timestamp())),
        "webhook-signature": Webhook(delivery.secret).sign(message_id, sent_at, body),
    }
    try:
        status = _post(http, delivery.url, headers, body)
    except (GaitwayError, httpx.HTTPError) as error:
        return str(error) or type(error).__name__
    return None if httpx.codes.is_success(status) else f"The receiver answered {status}."


def _post(http: httpx.Client, url: str, headers: dict[str, str], body: str) -> int:
    target = httpx.URL(url)

    def post_to(address: str) -> int:
        with http.stream(
            "POST",
            target.copy_with(host=address),
            content=body,
            headers=headers | {"host": target.netloc.decode()},
            extensions={"sni_hostname": target.raw_host.decode()},
        ) as answer:
            return answer.status_code

    *earlier, last = allowed_addresses(url)
    for address in earlier:
        with suppress(httpx.ConnectError, httpx.ConnectTimeout):
            return post_to(address)
    return post_to(last)
