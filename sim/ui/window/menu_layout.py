"""Where a menu's items go, and which of them an arrow key leads to."""

from itertools import combinations, groupby, pairwise

from pygame import FRect

from sim.ui.drawing import layout
from sim.views.screen import Menu

LINE, HEADING, GAP = 42, 24, 3


def _cells(menu: Menu) -> list[tuple[int, float]]:
    """Each item's column, and how far down it starts. Groups stay whole, and other menus are read across."""
    columns = menu.columns
    if not any(item.group for item in menu.items):
        return [(index % columns, LINE * (index // columns)) for index in range(len(menu.items))]
    sizes = [len(list(items)) for _, items in groupby(menu.items, lambda item: item.group)]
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


def height(menu: Menu) -> float:
    return max((top for _, top in _cells(menu)), default=0) + LINE


def places(menu: Menu, area: FRect) -> list[FRect]:
    """Each item's place. The lines close up if the area is short."""
    columns, squeeze = layout.columns(area, menu.columns, 10), area.h / height(menu)
    return [
        FRect(columns[column].x, area.y + top * squeeze, columns[column].w, LINE * squeeze - GAP)
        for column, top in _cells(menu)
    ]


def neighbour(menu: Menu, down: int, right: int) -> int:
    """The nearest item in that direction from the highlighted one, which stays if there is none."""
    cells = _cells(menu)
    column, top = cells[menu.highlighted]
    beyond = [
        (abs(y - top), index)
        for index, (x, y) in enumerate(cells)
        if x == column + right and (right or (y - top) * down > 0)
    ]
    return min(beyond)[1] if beyond else menu.highlighted
