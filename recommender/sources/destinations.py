"""Where a request may go."""

import ipaddress
import socket

import httpx

from recommender.sources.base import SourceError


def web_address(address: str, service: str) -> httpx.URL:
    """``address`` as an http or https URL."""
    try:
        url = httpx.URL(address.strip())
        if url.scheme in ("http", "https") and url.host and (url.port or 0) < 65536:
            return url
    except (httpx.InvalidURL, ValueError):
        pass
    raise SourceError(f"The address of {service} is not valid; give it as https://host/path.")


def redirected(url: httpx.URL, location: str, service: str) -> httpx.URL:
    try:
        target = web_address(str(url.join(location)), service)
    except (httpx.InvalidURL, ValueError, SourceError):
        raise SourceError(f"{service} redirects to no web address; check its address.") from None
    if _is_private(target.host) and target.host != url.host:
        raise SourceError(
            f"{service} redirects to a private address, which is not followed; "
            "give that address itself if you trust it."
        )
    return target


def _ip_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    """The address that ``host`` spells out, in any notation. No name is resolved."""
    if f".{host.rstrip('.')}".endswith(".localhost"):
        return ipaddress.IPv4Address("127.0.0.1")
    try:
        if ":" not in host:
            return ipaddress.IPv4Address(socket.inet_aton(host))
        address = ipaddress.IPv6Address(host)
    except (OSError, ValueError):
        return None
    return address.ipv4_mapped or address


def is_loopback(host: str) -> bool:
    return (ip := _ip_of(host)) is not None and ip.is_loopback


def _is_private(host: str) -> bool:
    return (ip := _ip_of(host)) is not None and not ip.is_global
