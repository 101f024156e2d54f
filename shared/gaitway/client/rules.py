"""The client's methods for rules and their alerts.

A rule's `conditions` are any of `subjects`, `cameras`, `direction`, `hours`, `cooldown_s` and
`enabled`.
"""

from collections.abc import Iterator
from typing import Any

from gaitway.client.requests import Requests, parse, route
from gaitway.documents.base import Page
from gaitway.documents.rules import Alert, On, Preview, Rule


class RuleMethods(Requests):
    def create_rule(self, name: str, on: On, **conditions: Any) -> Rule:
        return parse(Rule, self._send("POST", "/rules", {"name": name, "on": on, **conditions}))

    def rule(self, rule: str) -> Rule:
        return self._get(Rule, route("/rules/{}", rule))

    def rules(self) -> Iterator[Rule]:
        return self._list(Page[Rule], "/rules")

    def change_rule(self, rule: str, **changes: Any) -> Rule:
        """Sets its `name`, `on` or conditions. None takes a condition away."""
        return parse(Rule, self._send("PATCH", route("/rules/{}", rule), changes))

    def delete_rule(self, rule: str) -> None:
        """Deletes the rule with its alerts."""
        self._send("DELETE", route("/rules/{}", rule))

    def preview_rule(self, rule: str) -> Preview:
        """Says how often the rule would have fired on the held sightings."""
        return self._get(Preview, route("/rules/{}/preview", rule))

    def preview_draft_rule(self, on: On, **conditions: Any) -> Preview:
        """Does what `preview_rule` does, for a rule that is not saved."""
        return parse(Preview, self._send("POST", "/rules/preview", {"on": on, **conditions}))

    def alert(self, alert: str) -> Alert:
        return self._get(Alert, route("/alerts/{}", alert))

    def alerts(
        self, *, rule: str | None = None, camera: str | None = None, subject: str | None = None
    ) -> Iterator[Alert]:
        """Yields alerts, the newest first."""
        return self._list(Page[Alert], "/alerts", rule=rule, camera=camera, subject=subject)
