"""The extension: its parity with Python, and its speed beside that of an earlier commit."""

import json
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import click
from playwright.sync_api import sync_playwright

from benchmarks.chromium import BUILT, SOURCE, Extension, find_chromium, launch, serve, trace
from benchmarks.command import run_command
from biasly import BiaslyError, Detector
from biasly.lab.data.corpora import load_corpus

_PARITY_CORPORA = ("dynahate", "edos", "hatemoji_build", "civil_comments", "goemotions")
_COMMENTS = 1000
_LONG_TASK_MS = 50
_STARTING_MS = 3000  # for Chromium to finish starting
_SCREENS = {
    "cold": "Cold: the first page after the browser starts",
    "warm": "Warm: the next page",
    "load": "A page that must wait for the model to load",
}
_SETTINGS: dict[str, dict[str, object]] = {
    "Paused": {"pausedSites": ["127.0.0.1"]},
    "Default settings": {"pausedSites": [], "blurUnchecked": False},
    "Blur until checked": {"pausedSites": [], "blurUnchecked": True},
}

# Blurring until checked shows, from inside the page, when each text has its verdict.
_PAGE = """<!doctype html><meta charset="utf-8"><title>Comments</title>
<style>body {{ max-width: 44rem; margin: auto; font: 16px/1.5 sans-serif }}</style>
{comments}
<script>
const parsed = performance.now();
const onScreen = [...document.querySelectorAll("p, header")]
  .filter(block => block.getBoundingClientRect().top < innerHeight);
window.firstScreen = new Promise(resolve => {{
  const timer = setInterval(() => {{
    const blur = CSS.highlights.get("biasly-unchecked");
    if (!blur) return;
    for (const {{startContainer: node}} of blur) {{
      if (onScreen.some(block => block === node.parentNode || node.contains(block))) return;
    }}
    clearInterval(timer);
    resolve(performance.now() - parsed);
  }}, 10);
}});
</script>"""


@click.command(help=__doc__)
@click.option("--model", help="The model folder that the extension was built with.")
@click.option("--commit", default="6b9a9f6", help="The commit to compare with, and its own model.")
@click.option("--rows", default=60, help="Texts from each corpus to compare with Python.")
@click.option("--rounds", default=5, type=click.IntRange(1), help="Starts of each browser.")
@click.option("--traced", default=5, help="Seconds to record tasks for, under each setting.")
def main(model: str | None, commit: str, rows: int, rounds: int, traced: int) -> None:
    if not find_chromium() or not BUILT.exists():
        raise BiaslyError("This needs Chromium and the built extension. Run: make extension")
    if rows:
        _parity(Detector(model=model), rows)
    texts = [row.text for row in load_corpus("fox_news_comments")]
    with tempfile.TemporaryDirectory() as scratch, serve(Path(scratch)) as site:
        builds = {"Now": BUILT, commit: _build(commit, Path(scratch))}
        _speed(builds, _Pages(texts, Path(scratch), site), rounds, traced)


def _build(commit: str, scratch: Path) -> Path:
    """Build a commit's extension with the packages that are installed for this one."""
    archive = subprocess.check_output(
        ["git", "archive", "--prefix=peer/", commit], cwd=SOURCE.parent
    )
    subprocess.run(["tar", "-x"], input=archive, cwd=scratch, check=True)
    source = scratch / "peer" / "extension"
    (source / "node_modules").symlink_to(SOURCE / "node_modules")
    command = ["env", "-u", "MODEL", "node_modules/.bin/wxt", "build"]
    subprocess.run(command, cwd=source, check=True, stdout=subprocess.DEVNULL)
    return source / "dist"


def _parity(detector: Detector, rows: int) -> None:
    random, pipeline = Random(0), detector.pipeline
    texts = [
        row.text
        for name in _PARITY_CORPORA
        for row in random.sample([row for row in load_corpus(name) if row.split == "dev"], rows)
    ]
    same_tokens = same_flags = same_explanations = 0
    gaps = []
    for text, traced in zip(texts, trace(texts, BUILT / "model"), strict=True):
        sentences, verdict = pipeline.sentences(pipeline.document(text)), detector.check(text)
        expected = [part._asdict() for parts in sentences for part in parts]
        same_tokens += json.dumps(traced["sentences"]) == json.dumps(expected)
        same_flags += verdict.flagged == bool(traced["verdict"]["spans"])
        same_explanations += _explanations(traced["verdict"]) == _explanations(verdict.to_dict())
        scores = traced["verdict"]["scores"]
        gaps.append(max(abs(scores[name] - verdict.scores[name]) for name in detector.thresholds))
    click.echo(f"{detector.model}\n\n| Of {len(texts)} texts | |\n|---|---|")
    click.echo(f"| The same sentences and token ids | {same_tokens} |")
    click.echo(f"| The same flag | {same_flags} |")
    click.echo(f"| The same words and groups | {same_explanations} |")
    click.echo(f"| Every score within 0.03 | {sum(gap <= 0.03 for gap in gaps)} |")
    click.echo(f"| Largest gap in a score | {max(gaps):.4f} |\n")


def _explanations(verdict: dict[str, Any]) -> list[object]:
    return [(span.get("words"), span.get("groups")) for span in verdict["spans"]]


@dataclass(frozen=True)
class _Pages:
    texts: list[str]
    folder: Path
    site: str

    def url(self, name: str) -> str:
        """Write a page whose comments all carry its name, so that none is in the cache."""
        comments = "".join(
            f"<article><header>Reader {name}{number}</header>"
            f"<p>{escape(text)} ({name})</p></article>"
            for number, text in enumerate(Random(name).sample(self.texts, _COMMENTS))
        )
        (self.folder / f"{name}.html").write_text(_PAGE.format(comments=comments), "utf-8")
        return f"{self.site}/{name}.html"


def _speed(builds: dict[str, Path], pages: _Pages, rounds: int, traced: int) -> None:
    screens: dict[tuple[str, str], list[float]] = defaultdict(list)
    task_rows: list[str] = []
    with sync_playwright() as playwright:
        for number in range(rounds):  # the builds take turns, so that a busy moment slows both
            for name, built in builds.items():
                with launch(playwright, pages.folder / f"{name}{number}", built=built) as extension:
                    for state, ms in _first_screens(extension, pages, number).items():
                        screens[state, name].append(ms)
                    if traced and number == rounds - 1:
                        task_rows += [
                            f"| {name} {row}" for row in _task_rows(extension, pages, traced)
                        ]

    click.echo(f"| First screen, median ms (slowest) | {' | '.join(builds)} | Ratio |")
    click.echo("|---|---|---|---|")
    for state, title in _SCREENS.items():
        now, before = (screens[state, name] for name in builds)
        cells = " | ".join(f"{median(times):.0f} ({max(times):.0f})" for times in (now, before))
        click.echo(f"| {title} | {cells} | {median(now) / median(before):.2f} |")
    click.echo(f"\n| Build | Settings | Its longest task, ms | All tasks over {_LONG_TASK_MS} ms |")
    click.echo("\n".join(["|---|---|---|---|", *task_rows]))


def _first_screens(extension: Extension, pages: _Pages, number: int) -> dict[str, float]:
    extension.configure(blurUnchecked=True)
    extension.control_page.wait_for_timeout(_STARTING_MS)
    times = {}
    for state in _SCREENS:
        if state == "load":
            extension.control_page.evaluate("chrome.offscreen.closeDocument()")
        with extension.open(pages.url(f"{state[0]}{number}")) as tab:
            times[state] = tab.evaluate("firstScreen")
        extension.control_page.wait_for_timeout(700)  # for the closed page's last batch
    return times


def _task_rows(extension: Extension, pages: _Pages, seconds: int) -> Iterator[str]:
    for number, (name, settings) in enumerate(_SETTINGS.items()):
        extension.configure(**settings)
        tasks = _tasks(extension, pages.url(f"t{number}"), 1 if name == "Paused" else seconds)
        longest = max((ms for ms, is_ours in tasks if is_ours), default=0)
        long = ", ".join(f"{ms:.0f}" for ms, _ in tasks if ms > _LONG_TASK_MS)
        yield f"| {name} | {longest:.0f} | {long or 'None'} |"


def _tasks(extension: Extension, url: str, seconds: int) -> list[tuple[float, bool]]:
    """Return each main-thread task's milliseconds, and whether it is the extension's."""
    browser = extension.context.browser
    assert browser
    with extension.context.new_page() as tab:
        categories = ["devtools.timeline", "disabled-by-default-devtools.timeline"]
        browser.start_tracing(page=tab, categories=categories)
        tab.goto(url)
        tab.wait_for_timeout(1000 * seconds)
        events = json.loads(browser.stop_tracing())["traceEvents"]
    process = next(
        event["args"]["data"]["processId"]
        for event in events
        if event["name"] == "FrameCommittedInBrowser" and event["args"]["data"]["url"] == url
    )
    thread = next(
        event["tid"]
        for event in events
        if event["pid"] == process and event["args"].get("name") == "CrRendererMain"
    )
    events = [event for event in events if (event["pid"], event["tid"]) == (process, thread)]
    scripts = [event["ts"] for event in events if extension.origin in json.dumps(event["args"])]
    parsing = [event["ts"] for event in events if event["name"] == "ParseHTML"]

    def holds(task: dict[str, Any], starts: list[int]) -> bool:
        return any(0 <= start - task["ts"] <= task["dur"] for start in starts)

    return [
        (task["dur"] / 1000, holds(task, scripts) and not holds(task, parsing))
        for task in events
        if task["name"] == "RunTask" and "dur" in task
    ]


if __name__ == "__main__":
    run_command(main)
