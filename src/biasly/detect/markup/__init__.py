"""Reads HTML or Markdown as the words that its author wrote, and remembers where each came from."""

from typing import Literal, get_args

from biasly.detect.markup.prose import Prose

Markup = Literal["none", "html", "markdown"]
MARKUPS: tuple[Markup, ...] = get_args(Markup)


def read_prose(source: str, markup: Markup) -> Prose:
    prose = Prose()
    if markup == "html":
        from biasly.detect.markup.html import HtmlReader

        HtmlReader(source, prose).read(0, len(source))
    elif markup == "markdown":
        from biasly.detect.markup.markdown import read_markdown

        read_markdown(source, prose)
    else:
        prose.add(source, 0, len(source))
    return prose
