"""Values that are stored as JSON."""

from functools import cache
from typing import Any, TypeVar, overload

from pydantic import TypeAdapter

T = TypeVar("T")


@overload
def adapter(shape: type[T]) -> TypeAdapter[T]: ...
@overload
def adapter(shape: Any) -> TypeAdapter[Any]: ...
def adapter(shape: Any) -> TypeAdapter[Any]:
    """Made once for each shape, since making one takes as long as thousands of uses."""
    return _made(shape)


@cache
def _made(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)
