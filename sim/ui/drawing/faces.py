"""Which font file has a character: a bundled one if it can be, or else one of the system's."""

import functools
import unicodedata
import warnings

import pygame
import pygame.freetype

from assets import ASSETS

_FILES = {"regular": "Inter-Regular.otf", "bold": "Inter-SemiBold.otf", "mono": "JetBrainsMono-Regular.ttf"}
FACES = {face: str(ASSETS / "fonts" / name) for face, name in _FILES.items()}
MATHS = str(ASSETS / "fonts" / "STIXMath-Regular.otf")
# Families that sit well beside Inter, on Windows, macOS and Linux. The rest follow in alphabetical order.
PREFERRED = ("segoeui", "microsoftyahei", "nirmala", "pingfang", "hiraginosans", "geeza", "notosans", "emoji", "sans")
PLACEHOLDERS = "lastresort"  # This family of macOS has a box for every character.
MEASURED = 16


def is_invisible(character: str) -> bool:
    """Whether it is a space, a joiner, a mark of direction or the like, which needs no font."""
    hidden = unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zs", "Zl", "Zp")
    return hidden or "VARIATION SELECTOR" in unicodedata.name(character, "")


def _load(path: str) -> pygame.freetype.Font:
    pygame.freetype.init()
    return pygame.freetype.Font(path)


opened = functools.lru_cache(maxsize=32)(_load)


def _draws(font: pygame.freetype.Font, character: str) -> bool:
    size = MEASURED if font.scalable else font.get_sizes()[0][3]
    return any(font.get_metrics(character, size=size))


@functools.lru_cache(maxsize=8192)
def has(path: str, character: str) -> bool:
    return _draws(opened(path), character)


def file_for(character: str, face: str) -> str | None:
    bundled = (path for path in (FACES[face], FACES["regular"], MATHS) if has(path, character))
    return next(bundled, None) or SYSTEM.file_for(character)


def glyph_font(symbol: str) -> pygame.freetype.Font:
    """The font for a symbol in a formula, where the mathematical font comes first."""
    font = opened(MATHS if has(MATHS, symbol) else file_for(symbol, "regular") or MATHS)
    return font if font.scalable else opened(MATHS)


def missing(text: str) -> list[str]:
    """The characters that no font has."""
    return [each for each in dict.fromkeys(text) if not is_invisible(each) and not file_for(each, "regular")]


def system_files() -> list[str]:
    def rank(family: str) -> tuple[int, str]:
        return next((place for place, word in enumerate(PREFERRED) if word in family), len(PREFERRED)), family

    with warnings.catch_warnings(action="ignore"):  # pygame warns if the system has no fonts to list.
        families = sorted((family for family in pygame.font.get_fonts() if PLACEHOLDERS not in family), key=rank)
        return list(dict.fromkeys(path for family in families if (path := pygame.font.match_font(family))))


class SystemFonts:
    """The system's fonts, which are listed only once a character needs them."""

    def __init__(self) -> None:
        self._found: dict[str, str | None] = {}

    @functools.cached_property
    def _files(self) -> list[str]:
        return system_files()

    def file_for(self, character: str) -> str | None:
        if character not in self._found:
            # A font that is in use is likely to have its script's other letters too, and they will match.
            used = (path for path in dict.fromkeys(self._found.values()) if path and has(path, character))
            others = (path for path in self._files if self._would_draw(path, character))
            self._found[character] = next(used, None) or next(others, None)
        return self._found[character]

    @staticmethod
    def _would_draw(path: str, character: str) -> bool:
        try:
            return _draws(_load(path), character)  # Not kept open: a system may have thousands.
        except (OSError, pygame.error):
            return False


SYSTEM = SystemFonts()
