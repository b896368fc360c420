"""Limits each key's texts per minute. The state is in SQLite, so that all workers share it.

This is the generic cell rate algorithm. Each text moves a key's `full_at`, the time at which its
allowance is whole again, and a request is rejected if that would be more than a minute away.
"""

import math
import sqlite3
import threading
import time
from pathlib import Path

from biasly.server.auth import Client
from biasly.server.errors import ApiError, ErrorCode

_SECOND = 10**9  # whole nanoseconds, so that a limit is exact
_MINUTE = 60 * _SECOND
_CONSUME = """
    INSERT INTO allowances VALUES (:name, :now + :cost)
    ON CONFLICT DO UPDATE SET full_at = max(full_at, :now) + :cost WHERE full_at <= :latest
"""


class RateLimiter:
    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        self._database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._database.executescript("""
            PRAGMA synchronous = OFF;
            PRAGMA journal_mode = MEMORY;
            CREATE TABLE IF NOT EXISTS allowances (name TEXT PRIMARY KEY, full_at INTEGER);
        """)

    def consume(self, client: Client, texts: int = 1, overdraw: bool = False) -> None:
        """With `overdraw` the texts are never rejected, and later requests wait for them."""
        if not client.texts_per_minute or texts <= 0:
            return
        now, cost = time.monotonic_ns(), texts * _MINUTE // client.texts_per_minute
        latest = math.inf if overdraw else now + _MINUTE - cost
        values = {"name": client.name, "now": now, "cost": cost, "latest": latest}
        with self._lock:
            if self._database.execute(_CONSUME, values).rowcount:
                return
            query = "SELECT full_at FROM allowances WHERE name = :name"
            ((full_at,),) = self._database.execute(query, values).fetchall()
        seconds = math.ceil((full_at - latest) / _SECOND)
        raise ApiError(
            f"This key is limited to {client.texts_per_minute:,} texts a minute. "
            f"Try again in {seconds} s.",
            ErrorCode.RATE_LIMIT_EXCEEDED,
            {"Retry-After": str(seconds)},
        )
