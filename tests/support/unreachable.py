"""Where the services are that a test does not stand in for."""

import socket
from dataclasses import fields
from functools import cache

from bot.settings import variable
from recommender.sources import Endpoints


@cache
def _refusing():
    """A port of our own that takes no connection."""
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    return held


def unreachable_settings():
    address = f"http://127.0.0.1:{_refusing().getsockname()[1]}"
    return {f"{service.name}_url": address for service in fields(Endpoints) if service.default}


def unreachable_variables():
    return {variable(field): value for field, value in unreachable_settings().items()}
