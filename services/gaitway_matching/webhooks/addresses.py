"""Checks a webhook's address. Private networks are allowed, since receivers are often there."""

import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from gaitway.errors import InvalidInputError, UnavailableError

# Clouds hand out a machine's credentials on link-local addresses, and on these few others.
_OTHER_METADATA = (ip_network("fd00:ec2::/32"), ip_network("100.100.100.200"))
_HOST = re.compile(rb"[\w.:-]+")
_NAT64 = ip_network("64:ff9b::/96")


def allowed_addresses(url: str) -> list[str]:
    """Returns the checked addresses of the URL's host. Connecting to them defeats DNS rebinding."""
    try:
        target = httpx.URL(url)
        is_sound = _HOST.fullmatch(target.raw_host) and 0 < (target.port or 80) < 2**16
        if target.scheme not in {"http", "https"} or not is_sound:
            raise ValueError
        found = socket.getaddrinfo(target.raw_host, None, type=socket.SOCK_STREAM)
    except (httpx.InvalidURL, ValueError):
        # The address is not quoted, since it may hold a password.
        raise InvalidInputError("A webhook needs an address like https://HOST/PATH.") from None
    except OSError as error:
        raise UnavailableError(f"The host {target.host!r} was not found: {error}") from None
    addresses = [str(entry[4][0]) for entry in found]
    for address in addresses:
        if _is_refused(ip_address(address)):
            raise InvalidInputError(
                f"A webhook may not point at {address}: it is a link-local, metadata, "
                "multicast or unspecified address."
            )
    return addresses


def _is_refused(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        address = IPv4Address(address.packed[-4:])
    is_metadata = any(address in network for network in _OTHER_METADATA)
    return address.is_link_local or address.is_multicast or address.is_unspecified or is_metadata
