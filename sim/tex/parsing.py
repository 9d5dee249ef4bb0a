"""Reads TeX's notation into a row of atoms: a symbol or a construct, each with its subscript and superscript."""

from __future__ import annotations

import difflib
import re
from typing import NamedTuple

from sim.errors import InputError
from sim.tex.symbols import ACCENTS, ALPHABETS, NAMES, SPACES, SYMBOLS, TYPED, WITH_LIMITS, kind_of, styled

TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
WORDS = ("text", "textrm", "operatorname")
SIZES = {"big": 1.2, "Big": 1.6, "bigg": 2.1, "Bigg": 2.6}
BRACKETS = {name + side: size for name, size in SIZES.items() for side in ("", "l", "r", "m")}
FRACTIONS = ("frac", "tfrac", "dfrac")
COMMANDS = (*SYMBOLS, *NAMES, *ACCENTS, *ALPHABETS, *WORDS, *BRACKETS, *FRACTIONS, "sqrt", "left", "right", "quad")
DEEPEST = 30


class Fraction(NamedTuple):
    above: Row
    below: Row
    small: bool


class Accent(NamedTuple):
    mark: str
    under: Row


class Root(NamedTuple):
    under: Row


class Fenced(NamedTuple):
    """A row between brackets that grow with it."""

    left: str
    inside: Row
    right: str


class Group(NamedTuple):
    inside: Row


class Atom(NamedTuple):
    body: str | Fraction | Accent | Root | Fenced | Group
    kind: str = "ordinary"  # The kind decides the space on either side.
    sub: Row = ()
    sup: Row = ()
    primes: int = 0
    limits: bool = False  # Its scripts go below and above it.
    size: float = 1.0  # A bracket's height, or the width of a space.


Row = tuple[Atom, ...]


def parse(tex: str) -> Row:
    try:
        return _Reader(tex).row("", "ITALIC")
    except InputError as error:
        raise InputError(f"in the formula {' '.join(tex.split())[:60]}, {error}") from None


class _Reader:
    def __init__(self, tex: str) -> None:
        self._tokens, self._depth = TOKEN.findall(tex)[::-1], 0

    def _peek(self) -> str:
        while self._tokens and self._tokens[-1].isspace():
            self._tokens.pop()
        return self._tokens[-1] if self._tokens else ""

    def _take(self) -> str:
        return self._peek() and self._tokens.pop()

    def row(self, end: str, alphabet: str) -> Row:
        atoms: list[Atom] = []
        while (token := self._take()) != end:
            if not token:
                raise InputError("a { is never closed" if end == "}" else "\\left has no \\right")
            if token in ("_", "^", "'", "′", "\\limits", "\\nolimits"):
                atoms.append(self._attach(atoms.pop() if atoms else Atom(""), token, alphabet))
            else:
                atoms.append(self._atom(token, alphabet))
        return tuple(atoms)

    def _attach(self, atom: Atom, token: str, alphabet: str) -> Atom:
        if token.endswith("limits"):
            return atom._replace(limits=token == "\\limits")
        if token in "'′":
            return atom._replace(primes=atom.primes + 1)
        if atom.sub if token == "_" else atom.sup:
            raise InputError(f"one symbol has {token} twice; group them with braces")
        script = self._argument(token, alphabet)
        if script == (Atom("′"),):
            return atom._replace(primes=atom.primes + 1)
        return atom._replace(sub=script) if token == "_" else atom._replace(sup=script)

    def _argument(self, command: str, alphabet: str) -> Row:
        if (token := self._take()) in ("", "}", "_", "^"):
            raise InputError(f"something is missing after {command}")
        atom = self._atom(token, alphabet)
        return atom.body.inside if isinstance(atom.body, Group) else (atom,)

    def _atom(self, token: str, alphabet: str) -> Atom:
        if self._depth == DEEPEST:
            raise InputError("the groups are nested too deeply")
        self._depth += 1
        if token == "}":
            raise InputError("a } has no {")
        if token == "{":
            atom = Atom(Group(self.row("}", alphabet)))
        elif token == "~":
            atom = Atom("", "space", size=SPACES[" "])
        else:
            atom = self._command(token[1:], alphabet) if token[0] == "\\" else _symbol(token, alphabet)
        self._depth -= 1
        return atom

    def _command(self, name: str, alphabet: str) -> Atom:
        command = "\\" + name
        if name in SYMBOLS:
            return _symbol(SYMBOLS[name], alphabet)
        if name in NAMES:
            return Atom(name, "operator", limits=name in WITH_LIMITS)
        if name in SPACES:
            return Atom("", "space", size=SPACES[name])
        if name in ALPHABETS:
            return Atom(Group(self._argument(command, ALPHABETS[name])))
        if name in ACCENTS:
            return Atom(Accent(ACCENTS[name], self._argument(command, alphabet)))
        if name in FRACTIONS:
            return Atom(Fraction(self._argument(command, alphabet), self._argument(command, alphabet), name == "tfrac"))
        if name in WORDS:
            limits = self._peek() == "*" and bool(self._take())
            return Atom(self._words(command), "operator" if name == "operatorname" else "ordinary", limits=limits)
        if name in BRACKETS:
            bracket = self._bracket(command)
            return Atom(bracket, kind_of(bracket), size=BRACKETS[name])
        if name == "sqrt":
            if self._peek() == "[":
                raise InputError("\\sqrt draws only square roots; write a power instead")
            return Atom(Root(self._argument(command, alphabet)))
        if name == "left":
            return Atom(Fenced(self._bracket(command), self.row("\\right", alphabet), self._bracket("\\right")))
        if name == "right":
            raise InputError("\\right has no \\left")
        close = difflib.get_close_matches(name, COMMANDS, n=1)
        raise InputError(f"{command} is not known" + (f"; did you mean \\{close[0]}?" if close else ""))

    def _bracket(self, command: str) -> str:
        token = self._take()
        bracket = SYMBOLS.get(token[1:], "") if token.startswith("\\") else token
        if not bracket or bracket not in "()[]{}⟨⟩⌊⌋⌈⌉|‖/.":
            raise InputError(f"{command} needs a bracket after it")
        return bracket.strip(".")

    def _words(self, command: str) -> str:
        if self._take() != "{":
            raise InputError(f"{command} needs its words between braces")
        words, depth = "", 1
        while depth:
            if not self._tokens:
                raise InputError("a { is never closed")
            token = self._tokens.pop()
            if token in ("{", "}"):
                depth += 1 if token == "{" else -1
            elif token != "\\text":
                words += " " if token[1:] in SPACES else SYMBOLS.get(token[1:], token)
        return words


def _symbol(typed: str, alphabet: str) -> Atom:
    symbol = TYPED.get(typed, typed)
    body = styled(symbol, alphabet) if symbol.isalnum() or symbol == "∂" else symbol
    return Atom(body, kind_of(symbol), limits=symbol in WITH_LIMITS)
