"""One verdict for people to read: drawn in a terminal, plain in a pipe."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from biasly.cli.terminal import console, printable
from biasly.detect.labels import DEFAULT_FLAG_ON, FLAGGING_LABELS
from biasly.detect.verdict import Span, Verdict

if TYPE_CHECKING:
    from rich.text import Text

_CONTEXT = 160  # characters shown on each side of a flagged passage
_BAR_WIDTH = 20
_FLAGGED = "bold underline red"
_NOTE_MEANINGS = {
    "always_flag": "it holds one of your terms to always flag",
    "never_count": "one of your terms to never count was left unread",
    "empty": "there is no text to score",
    "quotation_skipped": "a quotation was skipped, and nothing else was left to score",
    "code_skipped": "code was skipped, and nothing else was left to score",
    "unsupported_language": "the model does not know this language, so do not rely on the scores",
    "not_english": "this may not be English, so the scores are less reliable",
}


def plain(text: str, verdict: Verdict) -> str:
    lines = [_headline(verdict)]
    for span in verdict.spans:
        passage = printable(" ".join(text[span.start : span.end].split()))
        lines.append(f"passage {span.start}-{span.end}: {passage}")
        runs = [printable(" ".join(text[run.start : run.end].split())) for run in span.words or ()]
        lines += [f"  words: {' | '.join(runs)}"] * bool(runs)
        lines += [f"  {line}" for line in _targets([span])]
    lines += [f"{name}: {score:.2f}" for name, score in verdict.scores.items() if score is not None]
    lines += [f"{name}: {value} {scale}" for name, value, scale in _grades(verdict)]
    lines += [f"language: {verdict.language}"] * bool(verdict.language)
    return "\n".join([*lines, *_notes(verdict), f"model: {printable(verdict.model)}"]) + "\n"


def draw(text: str, verdict: Verdict) -> None:
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    screen = console()
    screen.print(_headline(verdict), style="bold red" if verdict.flagged else "bold green")
    if verdict.spans:
        screen.print(Padding(_highlighted(text, verdict), (1, 2, 0, 2), expand=False))
    for line in _targets(verdict.spans):
        screen.print(Padding(Text(line), (1, 2, 0, 2), expand=False))

    table = Table.grid(padding=(0, 2))
    full, empty = ("#", "-") if screen.options.ascii_only else ("━", "─")
    for label, score in verdict.scores.items():
        if score is not None:
            colour = "default"
            if label in verdict.labels:
                colour = "red" if label in (*FLAGGING_LABELS, *DEFAULT_FLAG_ON) else "yellow"
            filled = round(score * _BAR_WIDTH)
            bar = Text.assemble((full * filled, colour), (empty * (_BAR_WIDTH - filled), "dim"))
            table.add_row(Text(label, colour), Text(f"{score:.2f}", colour), bar)
    for grade in _grades(verdict):
        table.add_row(*grade)
    if table.row_count:
        screen.print(Padding(table, (1, 2), expand=False))

    for note in _notes(verdict):
        screen.print(note, style="yellow")
    screen.print(f"model: {printable(verdict.model)}", style="dim")


def _headline(verdict: Verdict) -> str:
    labels = ", ".join(verdict.labels)
    if verdict.flagged:
        return f"flagged: {labels}"
    return f"not flagged ({labels} alone does not flag)" if labels else "not flagged"


def _grades(verdict: Verdict) -> list[tuple[str, str, str]]:
    grades = [
        ("severity", verdict.severity, "of 5 (0 is harmless, and 5 is a hateful threat)"),
        ("confidence", verdict.confidence, "of 1 (how sure the model is of that severity)"),
    ]
    return [(name, f"{value:.2f}", scale) for name, value, scale in grades if value is not None]


def _targets(spans: Iterable[Span]) -> list[str]:
    groups = dict.fromkeys(group for span in spans for group in span.groups or ())
    return [f"aimed at: {printable(', '.join(groups))}"] if groups else []


def _notes(verdict: Verdict) -> list[str]:
    return [
        f"note: {note} ({_NOTE_MEANINGS[note]})" if note in _NOTE_MEANINGS else f"note: {note}"
        for note in verdict.notes
        if note != "empty" or len(verdict.notes) == 1  # the others say why
    ]


def _highlighted(text: str, verdict: Verdict) -> "Text":
    """The flagged passages, underlined so that they show without colour, in their context."""
    from rich.text import Text

    shown = Text()
    position = 0
    for span in verdict.spans:
        before = text[position : span.start]
        shown.append(_shortened(before if position else before.lstrip(), head=position > 0))
        position = span.start
        for run in span.words or ():
            shown.append(printable(text[position : run.start]), _FLAGGED)
            shown.append(printable(text[run.start : run.end]), f"{_FLAGGED} reverse")
            position = run.end
        shown.append(printable(text[position : span.end]), _FLAGGED)
        position = span.end
    shown.append(_shortened(text[position:].rstrip(), tail=False))
    return shown


def _shortened(context: str, *, head: bool = True, tail: bool = True) -> str:
    if len(context) > 3 * _CONTEXT:
        start = context[:_CONTEXT].rpartition(" ")[0] + " " if head else ""
        end = " " + context[-_CONTEXT:].partition(" ")[2] if tail else ""
        context = f"{start}[...]{end}"
    return printable(context)
