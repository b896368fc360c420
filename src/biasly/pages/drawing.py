"""Matplotlib figures, in one style."""

import base64
import io
import warnings
from collections.abc import Callable

import matplotlib
from matplotlib.figure import Figure

INK, ACCENT, PALE = "#30363d", "#b4432f", "#7f97b0"
_WIDTH = 8.4  # inches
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
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}


def as_image(draw: Callable[[Figure], None], height: float) -> str:
    """For an <img>, in which an SVG can run nothing."""
    return "data:image/svg+xml;base64," + base64.b64encode(rendered(draw, height, "svg")).decode()


def rendered(draw: Callable[[Figure], None], height: float, kind: str) -> bytes:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure, picture = Figure((_WIDTH, height), dpi=150, layout="constrained"), io.BytesIO()
        draw(figure)
        figure.savefig(picture, format=kind, metadata={"Date": None} if kind == "svg" else None)
    return picture.getvalue()
