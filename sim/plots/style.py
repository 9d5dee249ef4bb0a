"""The look that all plots share, and how they are saved."""

import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from sim.errors import InputError
from sim.files import replacing
from sim.plots.fonts import fit_fonts

# Okabe and Ito's colours, which colour-blind eyes can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
SUFFIXES = (".png", ".svg", ".pdf")
FILE_DPI, NOTEBOOK_DPI = 200, 110
STYLE: dict[Any, Any] = {
    "font.size": 10,
    "text.parse_math": False,  # A $ in a maze's title is only a $.
    "text.usetex": False,
    "pdf.fonttype": 42,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e6e6e6",
    "axes.axisbelow": True,
    "legend.frameon": False,
}


class InlineFigure(Figure):
    """Shows itself in a notebook. A plain figure does so only once pyplot has been set up."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        with styled():
            self.savefig(picture, format="png", dpi=NOTEBOOK_DPI)
        return picture.getvalue()


@contextmanager
def styled() -> Iterator[None]:
    """Draw inside this. The user's own Matplotlib settings come back afterwards."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")  # `save` says which.
        yield


def axes_for(ax: Axes | None = None, size: tuple[float, float] = (7.5, 4.2)) -> tuple[Figure, Axes]:
    """The given axes and their figure, or new ones of `size` inches."""
    if ax is not None:
        return ax.figure.figure, ax  # A subfigure's figure is the whole one, and the whole one's is itself.
    with styled():
        figure = InlineFigure(figsize=size, layout="constrained")
        return figure, figure.add_subplot()


def check_suffix(path: Path | str) -> None:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot write {path}: a plot's name must end in {', '.join(SUFFIXES)}")


def save(figure: Figure, path: Path | str) -> None:
    """As PNG, SVG or PDF, by the path's ending."""
    check_suffix(path)
    if missing := fit_fonts(figure):
        print(f"tdlab: warning: Matplotlib knows no font that has {missing[:20]}, so {path} has boxes", file=sys.stderr)
    with styled(), replacing(Path(path)) as draft:
        figure.savefig(draft, format=draft.suffix.lower().removeprefix("."), dpi=FILE_DPI)
