"""Text, numbers and tables as LaTeX."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

from prior_influence.study.estimate import Estimate

__all__ = [
    "Row",
    "code",
    "digits_of",
    "drawable",
    "escape",
    "math_number",
    "measured",
    "mixed",
    "rounded",
    "series",
    "tabulars",
]

Row = Sequence[str] | str

_ROWS_PER_PAGE = 40
_SYMBOLS = (
    "αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi "
    "ρrho σsigma τtau υupsilon φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi "
    "ΣSigma ΦPhi ΨPsi ΩOmega ≤le ≥ge ×times →to ∞infty"
)
_MATH = {word[0]: rf"\ensuremath{{\{word[1:]}}}" for word in _SYMBOLS.split()}
_LACKED = f"[^ -~À-ÖØ-öø-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-ž°µ²³±–—‘’“”{''.join(_MATH)}]"
_SPECIAL = {
    **_MATH,
    **{character: f"\\{character}" for character in "#$%&{}"},
    **{character: f"{{{character}}}" for character in "[]*-,'"},  # no option, and no ligature
    "_": r"\_\allowbreak{}",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
}


def _printable(words: str) -> str:
    """Characters that the fonts lack, as their code points."""
    words = unicodedata.normalize("NFC", words)
    return re.sub(_LACKED, lambda match: f"<U+{ord(match[0]):04X}>", words)


def drawable(words: str) -> str:
    """A user's text for matplotlib, which would read dollar signs as mathematics."""
    return _printable(words).replace("$", r"\$")


def escape(words: str) -> str:
    r"""A user's text for LaTeX. A long word may break.

    >>> print(escape(r"50% & \end"))
    50\% \& \textbackslash{}end
    """
    pieces = re.split(r"(?<=\S{16})(?=\S{4})", _printable(words))
    return r"\allowbreak{}".join("".join(_SPECIAL.get(c, c) for c in piece) for piece in pieces)


def mixed(label: str) -> str:
    """A label that matplotlib reads too: text, with mathematics between dollar signs."""
    parts = re.split(r"(?<!\\)(\$.+?(?<!\\)\$)", label)
    return "".join(
        part if k % 2 else escape(part.replace("\\$", "$")) for k, part in enumerate(parts)
    )


def code(name: str) -> str:
    return rf"\texttt{{{escape(name)}}}"


def series(items: Iterable[str], word: str = "and") -> str:
    """`a, b and c`."""
    *others, last = items
    return f"{', '.join(others)} {word} {last}" if others else last


def rounded(value: float, digits: int = 2, trim: bool = False) -> str:
    r"""To some significant digits. With `trim`, no zero ends the decimals.

    >>> print(rounded(0.04567), rounded(1234.5), rounded(-3.21e-9), rounded(0.5, trim=True))
    $0.046$ $1200$ $-3.2\times10^{-9}$ $0.5$
    """
    if not math.isfinite(value):
        return "--"
    mantissa, exponent = f"{value + 0.0:.{digits - 1}e}".split("e")
    if trim:
        return f"${math_number(float(f'{mantissa}e{exponent}'))}$"
    if -4 < int(exponent) < 5:
        places = max(digits - 1 - int(exponent), 0) if value else 0
        return f"${float(f'{mantissa}e{exponent}'):.{places}f}$"
    return rf"${mantissa}\times10^{{{int(exponent)}}}$"


def measured(estimate: Estimate, most: int | None = None) -> str:
    r"""To the first digit of its Monte Carlo error, which follows in units of the last place.

    It has at most `most` decimals, or else six digits: four if its error is only rounding's.

    >>> print(measured(Estimate(0.95312, 0.0068)), measured(Estimate(3.217e-9, 4e-11)))
    $0.953\,(7)$ $3.22\,(4)\times10^{-9}$
    """
    known = math.isfinite(estimate.value + estimate.mcse)
    return f"${digits_of(estimate, most)[2]}$" if known else "--"


def digits_of(estimate: Estimate, most: int | None = None) -> tuple[str, str, str]:
    """The mean, its error, and both as `measured` gives them, without dollar signs."""
    size = _exponent(max(abs(estimate.value), estimate.mcse), 4)
    power = 0 if most is not None or -4 < size < 4 else size
    value, mcse = estimate.value / 10.0**power, estimate.mcse / 10.0**power
    wanted = -_exponent(mcse, 1) if mcse else math.inf
    if most is None:
        most = power - size + (5 if wanted <= power - size + 12 else 3)
    places = int(min(max(wanted, 0), most))
    mean, scale = f"{round(value, places) + 0.0:.{places}f}", rf"\times10^{{{power}}}" * bool(power)
    both = rf"{mean}\,({mcse * 10**places:.0f}){scale}"
    return mean + scale, rounded(estimate.mcse, 1)[1:-1], both


def _exponent(value: float, digits: int) -> int:
    return int(f"{value:.{digits - 1}e}".split("e")[1])


def math_number(value: float) -> str:
    r"""In the TeX that LaTeX and matplotlib share, without dollar signs.

    >>> print(math_number(3e5), math_number(4096), math_number(0.25))
    3\times10^{5} 4096 0.25
    """
    digits, exponent = f"{value:.9e}".split("e")
    digits = digits.rstrip("0").rstrip(".")
    if -4 < int(exponent) < 4 or (len(digits) > 3 and 1 < value < 1e9):
        return f"{value:.10g}"
    return ("" if digits == "1" else rf"{digits}\times") + f"10^{{{int(exponent)}}}"


def tabulars(
    columns: str,
    head: Sequence[str],
    rows: Sequence[Row],
    most: int = _ROWS_PER_PAGE,
) -> list[str]:
    """A booktabs table, in pieces that each fit a page. A row that is a string is a heading."""

    def line(row: Row) -> str:
        if isinstance(row, str):
            return rf"\addlinespace\multicolumn{{{len(head)}}}{{@{{}}l}}{{\emph{{{row}}}}}\\"
        return " & ".join(row) + r" \tabularnewline"

    top = [rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}\toprule", line(head), r"\midrule"]
    bottom = r"\bottomrule\end{tabular}"
    return ["\n".join([*top, *map(line, piece), bottom]) for piece in _split(rows, most)]


def _split(rows: Sequence[Row], most: int) -> list[list[Row]]:
    """Pieces of about equal length. Each starts with its heading, and none ends with one."""
    size = len(rows) / max(math.ceil(len(rows) / most), 1)
    pieces: list[list[Row]] = [[]]
    heading: list[Row] = []
    for k, row in enumerate(rows):
        if k >= size * len(pieces) and not isinstance(rows[k - 1], str):
            pieces.append([] if isinstance(row, str) else list(heading))
        heading = [row] if isinstance(row, str) else heading
        pieces[-1].append(row)
    return pieces
