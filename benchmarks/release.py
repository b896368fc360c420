"""`check_many`, `check` and a cold start, beside those of an earlier commit."""

import json
import subprocess
import sys
import venv
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from benchmarks.command import run_command
from benchmarks.footprint import cold_start_seconds
from biasly.lab.data.corpora import load_corpus

_ROOT = Path(__file__).parent.parent
_CHAT = 2000
_TURNS = 3  # the two take turns, so that a busy moment slows both
_PROGRAM = """
import json, os, statistics, sys, time
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
from biasly import Detector

def seconds(work, given):
    start = time.perf_counter()
    work(given)
    return time.perf_counter() - start

model, *sets = json.load(sys.stdin)
detector = Detector(model=model, threads=2)
list(detector.check_many(sets[0][:32]))
rates = [len(some) / seconds(list, detector.check_many(some)) for some in sets]
lone = statistics.median(seconds(detector.check, text) for text in sets[1][:300])
print(json.dumps([*rates, 1 / lone]))
"""
_NAMES = ("`check_many`, Fox News comments", "`check_many`, chat", "`check`, median on chat")


@click.command(help=__doc__)
@click.option("--commit", default="6b9a9f6", help="The commit to compare with.")
@click.option("--model", help="A model folder for this code. The commit uses its own.")
def main(commit: str, model: str | None) -> None:
    news = [row.text for row in load_corpus("fox_news_comments")]
    chat = [row.text for row in load_corpus("goemotions") if row.split == "test"][:_CHAT]
    with TemporaryDirectory() as folder:
        venv.create(folder, symlinks=True)
        earlier = f"{folder}/bin/python"
        install = [sys.executable, "-m", "pip", "--python", earlier, "install"]
        install += [
            "--constraint",
            str(_ROOT / "constraints.txt"),
            f"git+{_ROOT.as_uri()}@{commit}",
        ]
        subprocess.run(install, check=True, capture_output=True)
        turns = [
            [_rates(sys.executable, model, news, chat), _rates(earlier, None, news, chat)]
            for _ in range(_TURNS)
        ]
        cold = cold_start_seconds(["--model", model] if model else [])
        cold_before = cold_start_seconds([], earlier)
    click.echo(f"| Texts a second | Now | {commit} | Ratio |\n|---|---|---|---|")
    for at, name in enumerate(_NAMES):
        now, before = (median(turn[side][at] for turn in turns) for side in (0, 1))
        click.echo(f"| {name} | {now:.0f} | {before:.0f} | {now / before:.2f} |")
    click.echo(f"| A cold start, s | {cold:.2f} | {cold_before:.2f} | {cold / cold_before:.2f} |")


def _rates(python: str, model: str | None, *sets: list[str]) -> list[float]:
    printed = subprocess.check_output(
        [python, "-c", _PROGRAM], input=json.dumps([model, *sets]).encode()
    )
    return list(json.loads(printed))


if __name__ == "__main__":
    run_command(main)
