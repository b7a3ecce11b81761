"""Values that are stored as JSON."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter


@cache
def adapter(shape: Any) -> TypeAdapter[Any]:
    """Made once for each shape, since making one takes as long as thousands of uses."""
    return TypeAdapter(shape)
