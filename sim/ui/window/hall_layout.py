"""Where the hall view's parts go: wherever that leaves the worlds largest."""

import itertools

from pygame import FRect

from sim.ui.drawing import layout

GAP = 12
LABEL, NAME_WIDTH = 22, 150  # A panel's name has that height above its world, or that width beside it.
KEY = 22  # So much height is left under a world for its colour key.
SIDE_WIDTH = 0.38  # The share of the stage that parts take beside the worlds.
# The height that each part takes below the worlds.
SIDE_HEIGHTS = {
    "formula": 112,
    "details": 112,
    "model": 112,
    "curve": 104,
    "errors": 104,
    "curves": 124,
    "code": 96,
}
PICTURED = ("world", "map", "inside")  # These take all the room that the others leave.
SCENE_SHARE = 0.34  # A moving world takes this share of its room when its value map is there too.

Places = dict[tuple[int | None, str], FRect]  # By panel, or None for all, and part.


def arrange(stage: FRect, parts: tuple[str, ...], aspects: dict[int, float | None]) -> Places:
    """Finds a place for each part.

    `aspects` has each world's width over its height, or None for a world that moves above a map of its values.
    """
    options = [_arranged(stage, parts, aspects, *way) for way in itertools.product((False, True), repeat=2)]
    return max(options, key=lambda places: _worth(places, aspects))


def _arranged(
    stage: FRect, parts: tuple[str, ...], aspects: dict[int, float | None], stacked: bool, beside: bool
) -> Places:
    places: Places = {}
    pictured = [part for part in PICTURED if part in parts]
    own = [part for part in parts if part in SIDE_HEIGHTS and part != "curves"]
    if "curves" in parts and not (pictured or own):
        return {(None, "curves"): stage}
    if "curves" in parts:
        places[None, "curves"], stage = _take_side(stage, ["curves"], beside)
    rooms = (layout.rows if stacked else layout.columns)(stage, len(aspects), GAP if stacked else 1.6 * GAP)
    for (panel, aspect), room in zip(aspects.items(), rooms, strict=True):
        if stacked and aspect and not own and (spare := room.w - aspect * room.h) > NAME_WIDTH and len(aspects) > 1:
            room = room.inflate(NAME_WIDTH - spare, 0)
            room, places[panel, "name"] = layout.take_right(room, room.w - NAME_WIDTH)
        elif len(aspects) > 1:
            if aspect and not own:  # The name stays close to its world.
                room = room.inflate(0, min(LABEL + KEY + room.w / aspect - room.h, 0))
            places[panel, "name"], room = layout.take_top(room, LABEL, 2)
        side, room = _take_side(room, own, beside) if own and pictured else (room, room)
        shares = (layout.rows if beside else layout.columns)(side, max(len(own), 1), GAP)
        places |= {(panel, part): share for part, share in zip(own, shares, strict=False)}
        if aspect is None and len(pictured) == 2:
            if room.w > 1.9 * room.h:
                places[panel, "map"], places[panel, "world"] = layout.take_right(room, room.w * 0.58, GAP)
            else:
                places[panel, "world"], places[panel, "map"] = layout.take_top(room, room.h * SCENE_SHARE, 6)
        elif pictured:
            places[panel, "world" if aspect and pictured == ["map"] else pictured[0]] = room
    return places


def _take_side(room: FRect, parts: list[str], beside: bool) -> tuple[FRect, FRect]:
    if beside:
        return layout.take_right(room, room.w * SIDE_WIDTH, GAP)
    return layout.take_bottom(room, min(max(SIDE_HEIGHTS[part] for part in parts), room.h * 0.6), GAP)


def _worth(places: Places, aspects: dict[int, float | None]) -> float:
    """The area that the worlds fill, less if another part is too cramped to read."""
    filled, comfort = 1.0, 1.0
    for (panel, part), place in places.items():
        if panel is not None and part in PICTURED:
            aspect = aspects[panel] or (1.3 if part == "map" else 2.2)
            filled += min(place.w, place.h * aspect) ** 2 / aspect
        elif part in SIDE_HEIGHTS:
            comfort = min(comfort, place.w / 250, place.h / 95)
    return filled * max(comfort, 0) ** 3
