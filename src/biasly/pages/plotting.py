"""Renders Matplotlib figures in one shared style."""

import base64
import io
import warnings
from collections.abc import Callable

import matplotlib
from matplotlib.figure import Figure

DARK, ACCENT, MUTED = "#30363d", "#b4432f", "#7f97b0"
_WIDTH, _COMPACT_WIDTH = 8.4, 4.2  # inches. A compact figure's text can be read on a phone.
_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#b8bec6",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "grid.color": "#e8eaed",
    "svg.fonttype": "none",  # the browser has glyphs for any script
    "svg.hashsalt": "biasly",
    "text.parse_math": False,  # a user's $ is a dollar sign
    "text.usetex": False,  # LaTeX would leave users' text in a cache in the home folder
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), DARK),
}


def svg_data_uri(draw: Callable[[Figure], None], height: float, compact: bool = False) -> str:
    """The figure as the source of an <img>, where a browser runs no script of an SVG's."""
    svg = render_figure(draw, height, "svg", compact)
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def render_figure(
    draw: Callable[[Figure], None], height: float, file_format: str, compact: bool = False
) -> bytes:
    style = _STYLE | ({"font.size": 10} if compact else {})
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        size = _COMPACT_WIDTH if compact else _WIDTH, height
        figure, buffer = Figure(size, dpi=150, layout="constrained"), io.BytesIO()
        draw(figure)
        figure.savefig(
            buffer, format=file_format, metadata={"Date": None} if file_format == "svg" else None
        )
    return buffer.getvalue()
