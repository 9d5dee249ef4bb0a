"""Where a menu's items go, and which of them an arrow key leads to."""

from itertools import combinations, groupby, pairwise

from pygame import FRect

from sim.app.app import App
from sim.ui.drawing import layout

COLUMNS = {"worlds": 3, "lessons": 3}  # Other menus have two.
WIDTHS = {"worlds": 1020, "algorithms": 1020, "lessons": 1020}
LINE, HEADING, GAP = 42, 24, 3


def _cells(app: App) -> list[tuple[int, float]]:
    """Each item's column, and how far down it starts. Groups stay whole, and other menus are read across."""
    columns = COLUMNS.get(app.dialog or "", 2)
    if not any(item.group for item in app.menu):
        return [(index % columns, LINE * (index // columns)) for index in range(len(app.menu))]
    sizes = [len(list(items)) for _, items in groupby(app.menu, lambda item: item.group)]
    splits = (
        [sizes[start:end] for start, end in pairwise((0, *cuts, len(sizes)))]
        for cuts in combinations(range(1, len(sizes)), min(columns, len(sizes)) - 1)
    )
    evenest = min(splits, key=lambda split: sum((LINE * sum(each) + HEADING * len(each)) ** 2 for each in split))
    return [
        (column, HEADING * (group + 1) + LINE * (sum(groups[:group]) + line))
        for column, groups in enumerate(evenest)
        for group, size in enumerate(groups)
        for line in range(size)
    ]


def height(app: App) -> float:
    return max((top for _, top in _cells(app)), default=0) + LINE


def places(app: App, area: FRect) -> list[FRect]:
    """Lines close up if the area is short."""
    columns, squeeze = layout.columns(area, COLUMNS.get(app.dialog or "", 2), 10), area.h / height(app)
    return [
        FRect(columns[column].x, area.y + top * squeeze, columns[column].w, LINE * squeeze - GAP)
        for column, top in _cells(app)
    ]


def neighbour(app: App, down: int, right: int) -> int:
    """The nearest item in that direction from the highlighted one, which stays if there is none."""
    cells = _cells(app)
    column, top = cells[app.highlighted]
    beyond = [
        (abs(y - top), index)
        for index, (x, y) in enumerate(cells)
        if x == column + right and (right or (y - top) * down > 0)
    ]
    return min(beyond)[1] if beyond else app.highlighted
