"""Refuses a state that is typed in two ways, since the second would be terminal, or never reached."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from sim.worlds.graph.checks import Rows

# A word with fewer different letters than this is a label, as in "room A" or "HHT", and is never taken for a typo.
SHORTEST_WORD = 3


def check_spelling(rows: Rows, starts: list[str]) -> None:
    lines = {}
    for line, row in reversed(rows.items()):
        lines[row.state] = lines[row.next] = line
    uses = Counter(name for row in rows.values() for name in (row.state, row.next)) + Counter(starts)
    has_rows = {row.state for row in rows.values()}
    reached = {*starts, *(row.next for row in rows.values() if row.next != row.state)}
    alike = _Alike(uses)

    def fault(name: str) -> str:
        return "is never reached" if name in has_rows else "has no rows, so it would end the episode"

    for name in (name for name in uses if name not in has_rows or name not in reached):
        meant = [other for other in alike.but_for_form(name) if other in has_rows]
        # A name with several near spellings is one of a family, such as the boards of a game.
        if not meant and len(near := alike.but_for_a_letter(name)) == 1:
            is_stray_ending = uses[name] == 1 and near[0] in has_rows and _is_slip(name, near[0])
            meant = near if name in has_rows or is_stray_ending else []
        if meant:
            wrong, right = (meant[0], name) if meant[0] not in has_rows else (name, meant[0])
            raise lines[wrong].error(
                f"{wrong!r} {fault(wrong)}; did you mean {right!r}, as on line {lines[right].number}? "
                "If not, make the names less alike"
            )


class _Alike:
    """Finds the names that are like a name, without comparing every pair of them."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_form: dict[str, list[str]] = defaultdict(list)
        self._by_remainder: dict[str, list[str]] = defaultdict(list)
        for name in names:
            self._by_form[_plain_form(name)].append(name)
            for remainder in set(_remainders(name)):
                self._by_remainder[remainder].append(name)

    def but_for_form(self, name: str) -> list[str]:
        return [other for other in self._by_form[_plain_form(name)] if other != name]

    def but_for_a_letter(self, name: str) -> list[str]:
        """Those in which one letter of one word is added, dropped, changed or swapped with the next."""
        others = {other for remainder in _remainders(name) for other in self._by_remainder[remainder]} - {name}
        return sorted(other for other in others if _is_one_edit(*_difference(name, other)))


def _plain_form(name: str) -> str:
    """A name without its capitals, spacing and invisible marks. The cells "1 11" and "11 1" stay apart."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    visible = "".join(letter for letter in folded if unicodedata.category(letter) != "Cf")
    return re.sub(r"(?<!\d) | (?!\d)", "", visible.replace("_", " "))


def _remainders(name: str) -> Iterator[str]:
    """The name, and what is left of it without each letter of each word. Names that are one edit apart share one."""
    yield name.lower()
    for word in re.finditer(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+", name):  # The A of roomA is a word of its own.
        has_case = word[0].lower() != word[0].upper()  # In Chinese, another character makes another word.
        if has_case and len(set(word[0])) >= SHORTEST_WORD:
            yield from ((name[:place] + name[place + 1 :]).lower() for place in range(*word.span()))


def _difference(one: str, other: str) -> tuple[str, str]:
    """What is left of each without the beginning and the end that they share."""
    one, other = one.lower(), other.lower()
    while one and one[0] == other[:1]:
        one, other = one[1:], other[1:]
    while one and one[-1] == other[-1:]:
        one, other = one[:-1], other[:-1]
    return one, other


def _is_one_edit(one: str, other: str) -> bool:
    return max(len(one), len(other)) == 1 or (len(one) == 2 and one == other[::-1])


def _is_slip(one: str, other: str) -> bool:
    """Whether two near spellings are unlikely to be two words, as "win" and "won" are, or "close" and "closed"."""
    left, right = _difference(one, other)
    same_ends = (one[0] + one[-1]).lower() == (other[0] + other[-1]).lower()
    return len(left) == 2 or (len(left) != len(right) and same_ends)
