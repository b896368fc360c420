"""What the command costs to install, to start and to keep in memory."""

import csv
import subprocess
import sys
import time
import venv
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

_BIASLY = [sys.executable, "-m", "biasly"]


def cold_start_seconds(options: Sequence[str]) -> float:
    """The median of five new processes, from launch to exit."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        command = [*_BIASLY, "check", "The meeting ran late again.", *options]
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return median(times)


def install_megabytes() -> float:
    """A new virtual environment with the base install, pip and compiled bytecode included."""
    with TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True, symlinks=True)
        command = [f"{folder}/bin/pip", "install", str(Path(__file__).parent.parent)]
        subprocess.run(command, check=True, capture_output=True)
        return sum(path.lstat().st_size for path in Path(folder).rglob("*")) / 1e6


class ScanCost(NamedTuple):
    rows: int
    seconds: float  # from launch to exit
    megabytes: float  # the peak of resident memory, sampled


def measure_scan(texts: Sequence[str], options: Sequence[str]) -> ScanCost:
    """From CSV to CSV."""
    with TemporaryDirectory() as folder:
        source = Path(folder, "comments.csv")
        with source.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
        start = time.perf_counter()
        command = [*_BIASLY, "scan", str(source), "-o", f"{folder}/scanned.csv", *options]
        scan, peak = psutil.Popen(command, stderr=subprocess.DEVNULL), 0
        while scan.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, scan.memory_info().rss)
            time.sleep(0.05)
        if scan.returncode:
            raise subprocess.CalledProcessError(scan.returncode, command)
        return ScanCost(len(texts), time.perf_counter() - start, peak / 1e6)
