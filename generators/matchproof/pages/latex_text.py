"""Text as LaTeX, and about how wide it is set."""

import re
import unicodedata

from matchproof.pages.tables import printable

BREAK = r"\allowbreak{}"
_LONG_WORD = 24
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA").capitalize()
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
_SIGNS = {"×": "times", "±": "pm", "≤": "le", "≥": "ge", "→": "to"}
_SIGNS |= {"▲": "uparrow", "▼": "downarrow"}
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{one: f"$\\{name.lower() if one.islower() else name}$" for one, name in _GREEK.items()},
    **{sign: f"$\\{name}$" for sign, name in _SIGNS.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "*": "{*}",
    "−": "$-$",
    "–": "--",
    "\0": "{}",
    "\1": BREAK,
}
# In ems, rounded up, for Computer Modern at 8 and 9 points. Times is narrower.
_WIDTHS = {
    **dict.fromkeys("bdhknpquvxy", 0.6),
    **dict.fromkeys("acegoz0123456789*–/▲▼", 0.54),
    **dict.fromkeys("()rst", 0.42),
    **dict.fromkeys(" .,:;'-[]fijl", 0.36),
    **dict.fromkeys("MW", 1.1),
}


def latex_text(text: str) -> str:
    """A very long word may break anywhere."""
    plain = printable(" ".join(text.split()))
    plain = re.sub(rf"\S{{{_LONG_WORD},}}", lambda word: "\1".join(_pieces(word[0])), plain)
    return "".join(_LATEX.get(one, one) for one in re.sub("-(?=-)", "-\0", plain))


def _pieces(word: str) -> list[str]:
    return re.findall(r"[^-_/]{0,7}[-_/]|.{1,8}", word)


def ems(text: str) -> float:
    """No less than its width."""
    return sum(_WIDTHS.get(letter, 0.9 if ord(letter) < 0x2E80 else 1.1) for letter in text)
