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

BIASLY = [sys.executable, "-m", "biasly"]


def cold_start_seconds(options: Sequence[str], python: str = sys.executable) -> float:
    """The median of five new processes, from launch to exit."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        command = [python, "-m", "biasly", "check", "The meeting ran late again.", *options]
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


class Cost(NamedTuple):
    rows: int
    seconds: float  # from launch to exit
    megabytes: float  # the peak of resident memory, sampled


def measure_scan(texts: Sequence[str], options: Sequence[str]) -> Cost:
    """From CSV to CSV."""
    with TemporaryDirectory() as folder:
        source = Path(folder, "comments.csv")
        with source.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
        return measure(["scan", str(source), "-o", f"{folder}/scanned.csv", *options], len(texts))


def measure(arguments: Sequence[str], rows: int, program: Sequence[str] = BIASLY) -> Cost:
    start, command = time.perf_counter(), [*program, *arguments]
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(rows, time.perf_counter() - start, peak / 1e6)
