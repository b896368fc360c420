"""Work that pauses often, so that a server can set a long text aside for a short one."""

from collections.abc import Generator
from typing import TypeVar

Result = TypeVar("Result")
Steps = Generator[None, None, Result]


def finish(steps: Steps[Result]) -> Result:
    try:
        while True:
            next(steps)
    except StopIteration as finished:
        result: Result = finished.value
        return result
