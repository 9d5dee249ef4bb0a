"""Writes pictures as the pages of a PDF file. Importing this loads Matplotlib, which takes a moment."""

import warnings
from collections.abc import Iterable
from pathlib import Path

import matplotlib
import pygame
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from pygame import Surface

from sim.files import replacing

PAGE_INCHES = 11.0  # The width of a page, which fits both A4 and Letter paper when they lie on their side.
TRUETYPE = 42


def write_handout(path: Path, title: str, pages: Iterable[tuple[Surface, str]]) -> int:
    """Writes a page for each picture and the caption that it shows, and returns the number of pages."""
    with (
        replacing(path) as draft,
        matplotlib.rc_context({"pdf.fonttype": TRUETYPE, "text.usetex": False, "savefig.bbox": None}),
        warnings.catch_warnings(),
        PdfPages(draft, metadata={"Title": title, "Creator": "TD Lab", "CreationDate": None}) as file,
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for picture, caption in pages:
            file.savefig(_page(picture, caption))
        return file.get_pagecount()


def _page(picture: Surface, caption: str) -> Figure:
    figure = Figure((PAGE_INCHES, PAGE_INCHES * picture.height / picture.width))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.imshow(pygame.surfarray.array3d(picture).swapaxes(0, 1), interpolation="none", aspect="auto")
    # The caption also lies under the picture as text, so that it can be searched, copied and read aloud.
    figure.text(0.02, 0.05, caption, size=4, zorder=-1, parse_math=False)
    return figure
