"""The extension: its parity with Python, and its speed on a page of 1,000 comments."""

import json
import tempfile
from html import escape
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import click
from playwright.sync_api import Page, sync_playwright

from benchmarks.chromium import BUILT, Extension, find_chromium, launch, serve, trace
from benchmarks.command import run_command
from biasly import BiaslyError, Detector
from biasly.lab.data.corpora import load_corpus

_PARITY_CORPORA = ("dynahate", "edos", "hatemoji_build", "civil_comments", "goemotions")
_COMMENTS = 1000
_ROUNDS = 5
_LONG_TASK_MS = 50
_SETTINGS: dict[str, dict[str, object]] = {
    "Extension paused": {"pausedSites": ["127.0.0.1"]},
    "Default settings": {},
    "Blur until checked": {"blurUnchecked": True},
}

# Blurring until checked shows, from inside the page, when each text has its verdict.
_PAGE = """<!doctype html><meta charset="utf-8"><title>Comments</title>
<style>body {{ max-width: 44rem; margin: auto; font: 16px/1.5 sans-serif }}</style>
{comments}
<script>
const parsed = performance.now();
const onScreen = [...document.querySelectorAll("p, header")]
  .filter(block => block.getBoundingClientRect().top < innerHeight);
const layout = performance.now() - parsed;
window.firstScreen = new Promise(resolve => {{
  const timer = setInterval(() => {{
    const blur = CSS.highlights.get("biasly-unchecked");
    if (!blur) return;
    for (const {{startContainer: node}} of blur) {{
      if (onScreen.some(block => block === node.parentNode || node.contains(block))) return;
    }}
    clearInterval(timer);
    resolve({{ms: performance.now() - parsed, layout, texts: onScreen.length}});
  }}, 10);
}});
</script>"""


@click.command(help=__doc__)
@click.option("--model", help="The model folder that the extension was built with.")
def main(model: str | None) -> None:
    if not find_chromium() or not BUILT.exists():
        raise BiaslyError("This needs Chromium and the built extension. Run: make extension")
    _parity(Detector(model=model), model)
    texts = [row.text for row in load_corpus("fox_news_comments")]
    with tempfile.TemporaryDirectory() as scratch, serve(Path(scratch)) as site:
        _speed(texts, Path(scratch), site)


def _parity(detector: Detector, model: str | None) -> None:
    random, pipeline = Random(0), detector.pipeline
    texts = [
        row.text
        for name in _PARITY_CORPORA
        for row in random.sample([row for row in load_corpus(name) if row.split == "dev"], 100)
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


def _speed(texts: list[str], folder: Path, site: str) -> None:
    def page(name: str) -> str:
        """Write a page whose comments all carry its name, so that none is in the cache."""
        comments = "".join(
            f"<article><header>Reader {name}{number}</header>"
            f"<p>{escape(text)} ({name})</p></article>"
            for number, text in enumerate(Random(name).sample(texts, _COMMENTS))
        )
        (folder / f"{name}.html").write_text(_PAGE.format(comments=comments), "utf-8")
        return f"{site}/{name}.html"

    screens: dict[str, list[dict[str, Any]]] = {"cold": [], "warm": []}
    with sync_playwright() as playwright:
        for number in range(_ROUNDS):
            with launch(playwright, folder / f"profile{number}") as extension:
                extension.configure(blurUnchecked=True)
                extension.control_page.wait_for_timeout(3000)  # for Chromium to finish starting
                for state, found in screens.items():
                    with extension.open(page(f"{state[0]}{number}")) as tab:
                        found.append(tab.evaluate("firstScreen"))
                    extension.control_page.wait_for_timeout(1000)
        click.echo("| First screen | Median ms | Slowest ms | The page's own layout, ms | Texts |")
        click.echo("|---|---|---|---|---|")
        for state, found in screens.items():
            times, layouts, shown = (
                [one[key] for one in found] for key in ("ms", "layout", "texts")
            )
            click.echo(
                f"| {state} | {median(times):.0f} | {max(times):.0f} | {median(layouts):.0f} "
                f"| {median(shown)} |"
            )

        click.echo(f"\n| Whole page | Seconds | Tasks over {_LONG_TASK_MS} ms |\n|---|---|---|")
        for name, settings in _SETTINGS.items():
            with launch(playwright, folder / name) as extension:
                extension.configure(**settings)
                extension.control_page.wait_for_timeout(3000)
                seconds, tasks = _whole_page(extension, page("t"))
            long = ", ".join(f"{task:.0f}" for task in tasks if task > _LONG_TASK_MS)
            click.echo(f"| {name} | {seconds:.0f} | {long or 'None'} |")


def _whole_page(extension: Extension, url: str) -> tuple[float, list[float]]:
    """Return the seconds until all is checked, and the milliseconds of each main-thread task."""
    tab, browser = extension.context.new_page(), extension.context.browser
    assert browser
    browser.start_tracing(page=tab, categories=["disabled-by-default-devtools.timeline"])
    tab.goto(url)
    _wait_until_checked(extension, tab)
    seconds = tab.evaluate("performance.now()") / 1000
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
    return seconds, [
        event.get("dur", 0) / 1000
        for event in events
        if (event["name"], event["pid"], event["tid"]) == ("RunTask", process, thread)
    ]


def _wait_until_checked(extension: Extension, tab: Page) -> None:
    waiting = """async url => {
        const [{id}] = await chrome.tabs.query({url});
        const port = chrome.tabs.connect(id);
        const {status} = await new Promise(resolve => port.onMessage.addListener(resolve));
        port.disconnect();
        if (status.failure) throw new Error(status.failure);
        return status.waiting;
    }"""
    tab.wait_for_timeout(1000)
    while extension.control_page.evaluate(waiting, tab.url):
        tab.wait_for_timeout(1000)


if __name__ == "__main__":
    run_command(main)
