"""Sets the style that all pictures share. Importing this takes half a second."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from matplotlib import style
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW = COLOURS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#56b4e9",
    "#b8a900",
)
INK, GREY, FAINT = "#1f2933", "#7b8794", "#e4e7eb"

_STYLE = {
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,  # A dollar sign in a file's name is no formula.
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.solid_capstyle": "round",
    "savefig.dpi": 130,
    "svg.hashsalt": "gaitway",  # The same figures give the same file.
}


@contextmanager
def picture(
    file: Path | IO[bytes], kind: str, width_in: float, height_in: float
) -> Iterator[Figure]:
    """Yields a figure to draw on, and then saves it. `kind` is png, svg or pdf."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((width_in, height_in), layout="constrained")
        yield figure
        figure.savefig(file, format=kind, metadata={"Date": None} if kind == "svg" else None)
