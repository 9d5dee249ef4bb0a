"""What the card under a world says: the last update or sweep as a formula with its numbers, or else a message."""

from typing import NamedTuple

from sim.views.ink import Ink, Label

HIDDEN = "?"  # Stands for a number that is the answer to a question.


class Term(NamedTuple):
    """A symbol, and the number that it stands for. Either may be missing."""

    tex: str
    number: str
    ink: Ink | None = None
    phase: str = ""  # The phase of a slow update in which it is lit.
    meaning: str = ""  # Its meaning in words, shown under the pointer. Operators have none.


def operator(sign: str) -> Term:
    return Term(sign, sign)


class Equation(NamedTuple):
    title: str
    result: Term
    relation: Term
    terms: tuple[Term, ...]
    remark: str = ""

    @property
    def row(self) -> tuple[Term, ...]:
        return self.result, self.relation, *self.terms


class Message(NamedTuple):
    title: str
    words: str
    ink: Ink = "text"


class Status(NamedTuple):
    text: str
    short: str
    ink: Ink
    tip: str | None = None


class Story(NamedTuple):
    """The last step in words: what was chosen and why, and what else it changed."""

    text: str
    short: str
    tags: tuple[Label, ...]  # The least important comes first.
    status: Status | None


class Working(NamedTuple):
    equations: tuple[Equation, ...]
    phase: str | None  # The terms of this phase are lit.


class UpdateCard(NamedTuple):
    story: Story
    mistake: str  # The first wrong update of a user's agent. It takes the story's place.
    working: Working | str  # A string says why the step made no update.


class WorkedCard(NamedTuple):
    """The update alone, to be set as large as its room allows."""

    working: Working
    prompt: str
    successor_rule: str
    policy_rule: str  # If there is one, the last note says what it did.
    notes: tuple[str, ...]


TermGroup = tuple[Term, ...]  # Numbers that stay on one line.


class SweepCard(NamedTuple):
    """What the last sweep did in one state."""

    over_actions: tuple[Term, ...]  # The rule's first half, which says what is done over the actions.
    one_action: tuple[Term, ...]  # The rule's sum for one action.
    heading: str
    place: str
    outcome: str  # What the sweep achieved or, before the first one, what the method does.
    sums: tuple[TermGroup, ...]  # The result comes last.


Card = Message | UpdateCard | WorkedCard | SweepCard
