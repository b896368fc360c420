"""Each key's allowance of texts, in SQLite so that all workers count together."""

import math
import sqlite3
import threading
import time
from pathlib import Path

from biasly.server.keys import Client
from biasly.server.refusal import Cause, Refusal

_SECOND = 10**9  # whole nanoseconds, so that a limit is exact
_MINUTE = 60 * _SECOND
# Each text is a debt of time. A key may owe up to a minute.
_SPEND = """
    INSERT INTO debts VALUES (:name, :now + :cost)
    ON CONFLICT DO UPDATE SET paid_at = max(paid_at, :now) + :cost WHERE paid_at <= :latest
"""


class RateLimiter:
    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        self._database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._database.executescript("""
            PRAGMA synchronous = OFF;
            PRAGMA journal_mode = MEMORY;
            CREATE TABLE IF NOT EXISTS debts (name TEXT PRIMARY KEY, paid_at INTEGER);
        """)

    def admit(self, client: Client) -> None:
        """Count one text, or refuse it."""
        if not client.texts_a_minute:
            return
        now, cost = time.monotonic_ns(), _MINUTE // client.texts_a_minute
        latest = now + _MINUTE - cost
        with self._lock:
            values = {"name": client.name, "now": now, "cost": cost, "latest": latest}
            if self._database.execute(_SPEND, values).rowcount:
                return
            found = self._database.execute("SELECT paid_at FROM debts WHERE name = :name", values)
            ((paid_at,),) = found.fetchall()
        seconds = math.ceil((paid_at - latest) / _SECOND)
        raise Refusal(
            f"This key is limited to {client.texts_a_minute:,} texts a minute. "
            f"Try again in {seconds} s.",
            Cause.RATE_LIMIT_EXCEEDED,
            {"Retry-After": str(seconds)},
        )

    def charge(self, client: Client, texts: int) -> None:
        """Count the other texts of a request that was admitted. Later requests wait for them."""
        if client.texts_a_minute and texts > 0:
            cost = texts * _MINUTE // client.texts_a_minute
            values = {"name": client.name, "now": time.monotonic_ns(), "cost": cost}
            with self._lock:
                self._database.execute(_SPEND, {**values, "latest": math.inf})
