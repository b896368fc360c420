"""How many threads this process can keep busy."""

import os
from collections.abc import Iterator
from contextlib import suppress
from math import ceil
from pathlib import Path, PurePosixPath

from biasly.errors import BiaslyError

_OWN_CGROUPS, _CGROUP_ROOT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def usable_threads(wanted: int | None) -> int:
    if wanted is not None and (not isinstance(wanted, int) or wanted < 1):
        raise BiaslyError(f"threads is {wanted!r}. Give a whole number, 1 or more.")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(filter(None, [wanted, cores or 1, *_quotas()]))


def _quotas() -> Iterator[int]:
    """In cores, those of this process's cgroup and of its ancestors, which Python ignores."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        cgroup = PurePosixPath(path.lstrip("/"))
        # Only version 1 of cgroups names controllers.
        names = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
        for level in (cgroup, *cgroup.parents):
            with suppress(OSError, ValueError):  # no such file, or "max" for no quota
                files = (_CGROUP_ROOT / controllers / level / name for name in names)
                quota, period = map(int, " ".join(map(Path.read_text, files)).split())
                if quota > 0:
                    yield ceil(quota / period)
