"""Reads `GAITWAY_MQTT_URL`."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from gaitway.errors import InvalidInputError

_PORTS = {"mqtt": 1883, "mqtts": 8883}
# The characters that Home Assistant allows in a level of a discovery topic.
_PREFIX = re.compile("[A-Za-z0-9_-]{1,64}")


@dataclass(frozen=True)
class Address:
    """`prefix` is the first level of this site's topics, and its client id."""

    host: str
    port: int
    uses_tls: bool
    prefix: str
    user: str | None = field(repr=False)
    password: str | None = field(repr=False)


def parse(url: str) -> Address:
    try:
        parts = urlsplit(url.strip())
        prefix = parts.path.strip("/") or "gaitway"
        if parts.query or parts.fragment or not (parts.hostname and _PREFIX.fullmatch(prefix)):
            raise ValueError
        host, usual_port = parts.hostname.encode("idna").decode(), _PORTS[parts.scheme]
        user, password = (part and unquote(part) for part in (parts.username, parts.password))
        uses_tls = parts.scheme == "mqtts"
        return Address(host, parts.port or usual_port, uses_tls, prefix, user, password)
    except (KeyError, ValueError):
        # The address is not quoted, since it may hold a password.
        raise InvalidInputError(
            "GAITWAY_MQTT_URL: give an address like mqtt://USER:PASSWORD@HOST:1883, or mqtts://. "
            "Write any of / ? # % in a password as %2F %3F %23 %25."
        ) from None
