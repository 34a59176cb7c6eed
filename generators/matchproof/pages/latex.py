"""A table as LaTeX that fits the line, in a paper of one column or of two."""

import re
from collections.abc import Iterable, Mapping, Sequence

from matchproof.pages.tables import Printed, Table, printable

_LINES_A_PAGE = 40
_LONG_HEADING = 9
_BREAKS = re.compile(r"(?<=[ -])|(?<=[a-z])(?=[A-Z])")
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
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
    "×": r"$\times$",
}


def latex_text(text: str) -> str:
    plain = printable(" ".join(text.split())).replace("--", "-\0-")
    return "".join(_LATEX.get(character, character) for character in plain).replace("\0", "{}")


def as_latex(table: Table, protocol: str | None) -> str:
    """Needs the booktabs package, and graphicx to shrink a table that is too wide."""
    rows = table.printed()
    stacked = any(column.bounded for column in table.columns)
    size = _LINES_A_PAGE // (2 if stacked else 1)
    pages = [rows[first : first + size] for first in range(0, max(len(rows), 1), size)]
    captions = [" ".join([f"{table.title}.", *table.notes])]
    captions += [f"{table.title}, continued."] * (len(pages) - 1)
    return "\n".join(
        _float(table, page, caption, stacked, protocol)
        for page, caption in zip(pages, captions, strict=True)
    )


def _float(
    table: Table,
    rows: Sequence[Mapping[int, Printed]],
    caption: str,
    stacked: bool,
    protocol: str | None,
) -> str:
    columns = [table.columns[at] for at in table.visible()]
    alignment = "".join("c" if one.bounded else "r" if one.show else "l" for one in columns)
    body = []
    for row in rows:
        body.append(_line(map(_value, row.values())))
        if any(cell.spread for cell in row.values()):
            body[-1] += "[-2pt]"
            body.append(_line(map(_spread, row.values())))
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{latex_text(caption)}}}",
        *([r"\small\setlength{\tabcolsep}{3pt}"] if stacked else []),
        r"\sbox0{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _line((_heading if stacked else latex_text)(column.heading) for column in columns),
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}%",
        r"\providecommand{\resizebox}[3]{#3}% With \usepackage{graphicx}, it shrinks to fit.",
        r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi",
        *(["", rf"{{\tiny Protocol \texttt{{{protocol}}}}}"] if protocol else []),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _value(cell: Printed) -> str:
    text = latex_text(cell.text)
    return rf"\textbf{{\boldmath {text}}}\rlap{{*}}" if cell.best else text


def _spread(cell: Printed) -> str:
    return r"{{\tiny [{}, {}]}}".format(*map(latex_text, cell.spread)) if cell.spread else ""


def _heading(text: str) -> str:
    """A long one takes two lines, if it has a place to break."""
    places = [found.start() for found in _BREAKS.finditer(text) if found.start() < len(text)]
    if len(text) <= _LONG_HEADING or not places:
        return latex_text(text)
    at = min(places, key=lambda place: abs(2 * place - len(text)))
    return rf"\shortstack{{{latex_text(text[:at])}\\{latex_text(text[at:])}}}"
