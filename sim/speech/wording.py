"""Writes a caption as a lecturer would say it. Plain digits are left for the voice, which reads them well."""

import re
import unicodedata
from collections.abc import Callable

from sim.tex.captions import LOWERED, RAISED, plain
from sim.tex.symbols import NAMES, SYMBOLS

GREEK = {symbol: name.lower().removeprefix("var") for name, symbol in SYMBOLS.items() if "Α" <= symbol <= "ϵ"}
SIGNS = {
    "+": "plus",
    "−": "minus",
    "±": "plus or minus",
    "×⋅·": "times",
    "÷": "divided by",
    "=": "equals",
    "≐≔≡": "is defined as",
    "≈≃": "is about",
    "≠": "is not",
    "<": "is less than",
    ">": "is greater than",
    "≤": "is at most",
    "≥": "is at least",
    "≪": "is much less than",
    "≫": "is much greater than",
    "∝": "is proportional to",
    "∼": "is drawn from",
    "∈": "in",
    "∉": "not in",
    "⊂⊆": "is a subset of",
    "∀": "for all",
    "⇒": "implies",
    "⇔": "if and only if",
    "|∣": "given",
    "∑": "the sum",
    "∏": "the product",
    "∫": "the integral of",
    "∇": "the gradient of",
    "∂": "partial",
    "√": "the square root of",
    "∞": "infinity",
    "′": "prime",
    "″": "double prime",
    "*∗⋆": "star",
    "\u0302": "hat",
    "\u0303": "tilde",
    "\u0304": "bar",
    "\u0307": "dot",
    "%": "percent",
    "°": "degrees",
    "⊤": "transpose",
    "½": "one half",
    "←": "left",
    "→": "right",
    "↑": "up",
    "↓": "down",
    "…⋯": ", and so on,",
    "_^\u20d7": "",
}
WORDS = GREEK | {sign: words for signs, words in SIGNS.items() for sign in signs}
POWERS = {"2": "squared", "3": "cubed", "⊤": "transpose", "T": "transpose", "*": "star", "∗": "star"}
MULTIPLES = {"k": "thousand", "M": "million", "G": "billion"}
OPERATORS = {"max": "the max", "min": "the min", "argmax": "the arg max", "argmin": "the arg min", "ln": "log"}
FULL_SIZE = {small: letter for letter, small in (*RAISED.items(), *LOWERED.items())}

LATIN = "A-Za-zÀ-ÖØ-öø-ɏ"
GROUP = r"\((?:[^()]|\([^()]*\))*\)"
SCRIPT = rf"(?:{GROUP}|\d+(?:\.\d+)?|[^\s_](?![a-z]))"
LETTER = rf"(?:(?<![{LATIN}'’])[A-Za-z](?![{LATIN}])|[{''.join(GREEK)}])"  # One that stands for a quantity.
SYMBOL = rf"{LETTER}(?:[′*\u0300-\u036f]|[_^]{SCRIPT})*"
TERM_END = rf"(?:{SYMBOL}|[\d)\]′|])"
RATES = "αβγλεϵ"  # These multiply a bracket that follows them. Any other letter there is a function.

Rewriting = str | Callable[[re.Match[str]], str]


def _script(sign: str) -> Rewriting:
    return lambda match: f"{sign}({''.join(FULL_SIZE[each] for each in match[0])})"


def _inside(script: str) -> str:
    return script[1:-1] if script.startswith("(") else script


def _operator(match: re.Match[str]) -> str:
    over = f"over {_inside(match[2])}" if match[2] else ""
    limit = f"to {_inside(match[3])}" if match[3] else ""
    return f" {OPERATORS.get(match[1], match[1])} {over} {limit} of "


def _power(match: re.Match[str]) -> str:
    exponent = _inside(match[1])
    return f" {POWERS.get(exponent, f'to the power {exponent}')} "


# The rules are applied in this order, each to the result of the one before.
RULES: list[tuple[str, Rewriting]] = [
    # Different ways to type one thing become one way.
    (f"[{''.join(RAISED.values()).replace('*', '')}]+", _script("^")),
    (f"[{''.join(LOWERED.values()).replace('*', '')}]+", _script("_")),
    (rf"({LETTER})'(?![{LATIN}])", r"\1′"),
    (r"<=|>=|<-(?= )|->", lambda match: {"<=": "≤", ">=": "≥", "<-": "←", "->": "→"}[match[0]]),
    (rf"(?<![\w)])-(?=\.?\d|{LETTER})", "−"),
    (rf"({TERM_END}) - ", r"\1 − "),
    (rf"({TERM_END}) \* ", r"\1 × "),
    # Numbers
    (r"(?<![\w.])\.(?=\d)", "0."),
    (r"(?<![\d.])(\d+\.\d*?)0+(?!\d|\.\d)", lambda match: match[1].rstrip(".")),
    (r"(?<=\d)e\+?([-−]?)0*(\d+)", lambda match: f" × 10^({'−' * bool(match[1])}{match[2]})"),
    (r"(?<=\d)[kMG]\b", lambda match: f" {MULTIPLES[match[0]]}"),
    (r"(?<=\d)–(?=\d)", " to "),
    (r"\$(\d+(?:[.,]\d+)*)", lambda match: f"{match[1]} dollar{'s' * (match[1] != '1')}"),
    # Between two terms an arrow is a verb. Anywhere else it is a move.
    (rf"({TERM_END}) ?← ?(?=[\w(−])", r"\1 becomes "),
    (rf"({TERM_END}) ?→ ?(?=[\w(−+∞])", r"\1 goes to "),
    (r"(?<![^\s(\[|∣_,])a(?= ?[′|∣=+−×,)\]])", "A"),  # The action, which is not the article.
    # Bars, functions, products and fractions
    (r"‖([^‖]+)‖", r" the length of \1 "),
    (rf"(?<![{LATIN}′])\|(\S(?:[^|]*\S)?)\|", r" the size of \1 "),
    (
        rf"((?<![{LATIN}])(?:{'|'.join(sorted(NAMES))})(?![{LATIN}])(?=[_(]| {SYMBOL}\()|[∑∏])"
        rf"(?:_({SCRIPT}))?(?:\^({SCRIPT}))?",
        _operator,
    ),
    (rf"([{RATES}](?:[_^]{SCRIPT})*+) ?(?= the (?:max|min|sum|size) )", r"\1 × "),
    (rf"([{RATES}](?:[_^]{SCRIPT})*+)(?=[(\[]|{LETTER}| (?![aAI] ){LETTER})", r"\1 × "),
    (rf"({TERM_END}) *(?=[∇∑∏√])", r"\1 × "),
    (rf"((?>{SYMBOL}))[(\[]((?:[^()\[\]]|{GROUP})*)[)\]]", r"\1 of \2 "),
    (rf"((?>{SYMBOL}))\(([^()]*)\)", r"\1 of \2 "),  # A function within another's brackets.
    (r"(?<=[A-Za-z]{2})\(([^()\s])\)", r" \1"),  # As in TD(0) and SARSA(λ).
    (rf"({TERM_END}) ?/ ?(?=[\d(√]|{LETTER})", r"\1 over "),
    (rf"\^({SCRIPT})", _power),
    (rf"(?<![{LATIN}]{{2}})_({SCRIPT})", lambda match: f" {_inside(match[1]).replace(':', ' to ')} "),
    (f"[{re.escape(''.join(WORDS))}]", lambda match: f" {WORDS[match[0]]} "),
    # A bracket is heard as a pause.
    (r"[()\[\]{}⟨⟩]", ", "),
    (r"(?<=\S) +-(?=\w)", "-"),
    (r"\s+", " "),
    (r" (?=[,.;:?!’']s?(?: |$))", ""),
    (r",[, ]*(?=[,.;:?!]|$)|(?<=[.;:?!]),|^[, ]+", ""),
    # A voice takes a full stop before a small letter for an abbreviation, and does not pause.
    (r"(?:^|(?<=\w\w[.?!] )|(?<=\d[.?!] ))[a-z]", lambda match: match[0].upper()),
]


def spoken(caption: str) -> str:
    """For example, "Q(S′, A′) = −0.50" becomes "Q of S prime, A prime equals minus 0.5"."""
    text = "".join(_unstyled(letter) for letter in plain(caption))
    for pattern, rewriting in RULES:
        text = re.sub(pattern, rewriting, text)
    return text.strip()


def _unstyled(letter: str) -> str:
    """A bold or italic letter, such as 𝐰, is said as the plain one."""
    return unicodedata.normalize("NFKC", letter) if unicodedata.decomposition(letter).startswith("<font>") else letter
