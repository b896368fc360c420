"""Reads HTML or Markdown as the words that its author wrote, and remembers where each came from."""

from typing import Literal, get_args

from biasly.detect.markup.prose import Prose

Markup = Literal["none", "html", "markdown"]
MARKUPS: tuple[Markup, ...] = get_args(Markup)
MAX_MARKDOWN = 250_000  # characters; the parser holds a whole document's events at once


class MarkedUp(str):
    """A text that knows its own markup, so that one stream can mix several platforms' texts."""

    markup: Markup


def marked_up(text: str, markup: Markup | None) -> str:
    """Markdown that is too long to parse is read as it stands."""
    if markup is None or (markup == "markdown" and len(text) > MAX_MARKDOWN):
        return text
    marked = MarkedUp(text)
    marked.markup = markup
    return marked


def markup_of(text: str) -> Markup | None:
    return text.markup if isinstance(text, MarkedUp) else None


def read_prose(source: str, markup: Markup) -> Prose:
    prose, markup = Prose(), markup_of(source) or markup
    if markup == "html":
        from biasly.detect.markup.html import HtmlReader

        HtmlReader(source, prose).read(0, len(source))
    elif markup == "markdown":
        from biasly.detect.markup.markdown import read_markdown

        read_markdown(source, prose)
    else:
        prose.add(source, 0, len(source))
    return prose
