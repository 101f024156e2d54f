"""The client's methods for the model, settings, keys, the audit log and health."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import httpx
from pydantic import ConfigDict

from gaitway.client.requests import Requests, parse, route
from gaitway.documents.base import Page
from gaitway.documents.keys import AuditEntry, IssuedKey, Key, Role
from gaitway.documents.model import ModelReport
from gaitway.documents.policy import Policy


class SiteSettings(Policy):
    """The settings as a server answers them, with the `etag` from its header."""

    model_config = ConfigDict(extra="ignore")

    etag: str = ""


class SiteMethods(Requests):
    def model(self, *, false_alarm_rate: float | None = None) -> ModelReport:
        """With `false_alarm_rate`, it shows what that setting would cost, and changes nothing."""
        return self._get(ModelReport, "/model", false_alarm_rate=false_alarm_rate)

    def wait_for_model(self, timeout_s: float = 30) -> ModelReport:
        """Returns once no fit is pending, or with `pending` still set when the time is up."""
        deadline_s = time.monotonic() + timeout_s
        while (report := self.model()).pending and time.monotonic() < deadline_s:
            time.sleep(0.1)
        return report

    def settings(self) -> SiteSettings:
        return _settings(self._send("GET", "/settings"))

    def change_settings(self, *, if_match: str | None = None, **changes: Any) -> SiteSettings:
        """Changes only the settings that are given."""
        return _settings(self._send("PATCH", "/settings", changes, if_match=if_match))

    def me(self) -> Key:
        """Describes this client's key."""
        return self._get(Key, "/me")

    def create_key(self, role: Role | str, name: str = "", camera: str | None = None) -> IssuedKey:
        """`camera` is the camera that a camera key speaks for, or several as `front,back`."""
        document = {"role": role, "name": name, "camera": camera}
        return parse(IssuedKey, self._send("POST", "/keys", document))

    def keys(self, *, revoked: bool = False) -> Iterator[Key]:
        """Yields the keys in use, and with `revoked` the revoked ones too."""
        return self._list(Page[Key], "/keys", revoked=revoked)

    def revoke_key(self, key_id: str) -> None:
        self._send("DELETE", route("/keys/{}", key_id))

    def audit(
        self,
        *,
        action: str | None = None,
        key_id: str | None = None,
        subject: str | None = None,
        subject_uid: str | None = None,
    ) -> Iterator[AuditEntry]:
        """Yields the audit log's entries, the latest first."""
        about = {"subject": subject, "subject_uid": subject_uid}
        return self._list(Page[AuditEntry], "/audit", action=action, key_id=key_id, **about)

    def check_alive(self) -> None:
        """Raises `UnavailableError` unless the server's process answers."""
        self._send("GET", "/healthz")

    def check_ready(self, *, exclude: Sequence[str] = ()) -> None:
        """Raises `UnavailableError` unless all that the server depends on works."""
        self._send("GET", "/readyz", query={"exclude": exclude})

    def metrics(self) -> str:
        """Returns one process's metrics, in Prometheus's text format."""
        return self._send("GET", "/metrics").text


def _settings(answer: httpx.Response) -> SiteSettings:
    return parse(SiteSettings, answer).model_copy(update={"etag": answer.headers["ETag"]})
