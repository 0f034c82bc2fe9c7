"""Regular expressions that are compiled at their first use. A long one takes up to 10 ms, and many a run needs none."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast

_Pattern = TypeVar("_Pattern")


class _Lazy:
    def __init__(self, compiled: Callable[[], object]) -> None:
        self._compiled = compiled

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = getattr(self._compiled(), name)  # kept, so that later uses do not come here
        return found


def lazily(compiler: Callable[[str, int], _Pattern], pattern: str, flags: int = 0) -> _Pattern:
    """Stands for `compiler(pattern, flags)`, as far as its methods and attributes go."""
    return cast(_Pattern, _Lazy(cache(partial(compiler, pattern, flags))))
