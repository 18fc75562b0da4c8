"""The findings for a terminal, in ASCII so that any shows them, and for a notebook."""

import textwrap
from collections.abc import Iterable, Sequence
from html import escape

from prior_influence.diagnose.judge.findings import Findings
from prior_influence.diagnose.present.advice import Advice
from prior_influence.diagnose.present.sentences import (
    CAVEAT,
    effect_label,
    headline,
    key,
    table,
    used,
    warnings,
)
from prior_influence.diagnose.read.terms import Term

__all__ = ["brief", "html", "report"]

_WIDTH = 100


def brief(findings: Findings) -> str:
    """The answer and the tables."""
    tables = (_table(findings, term) for term in findings.analysis.design.interest)
    return "\n\n".join([headline(findings), *tables])


def report(findings: Findings, advice: Sequence[Advice]) -> str:
    """The answer, the tables, what to use, the warnings, and what was done to the data."""
    parts = [
        brief(findings),
        _filled(key(findings), indent="  "),
        *(_filled([one.text]) + (f"\n  {one.code}" if one.code else "") for one in advice),
        _filled(_limits(findings)),
        "\n".join([*findings.notes, used(findings)]),
    ]
    return "\n\n".join(parts)


def _limits(findings: Findings) -> list[str]:
    return [*(f"Warning: {text}" for text in warnings(findings)), CAVEAT]


def _table(findings: Findings, term: Term) -> str:
    rows = table(findings, term)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [f"{effect_label(findings, term)}:"]
    for first, *numbers, verdict in rows:
        row = [first.ljust(widths[0]), *map(str.rjust, numbers, widths[1:]), verdict]
        lines.append("  " + "  ".join(row))
    return "\n".join(lines)


def _filled(paragraphs: Iterable[str], indent: str = "") -> str:
    wrapper = textwrap.TextWrapper(_WIDTH, indent, indent, break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, filter(None, paragraphs)))


def html(findings: Findings, advice: Sequence[Advice]) -> str:
    """Notebooks get shared, so it holds no path and no sample's id."""
    parts = [_each("p", [headline(findings)])]
    for term in findings.analysis.design.interest:
        headings, *rows = table(findings, term)
        cells = [_each("th", headings), *(_each("td", row) for row in rows)]
        body = "".join(f"<tr>{row}</tr>" for row in cells)
        parts.append(f"<table>{_each('caption', [effect_label(findings, term)])}{body}</table>")
    parts.append(_each("small", [" ".join(key(findings))]))
    parts += [_each("p", [one.text]) + _each("pre", filter(None, [one.code])) for one in advice]
    parts.append(_each("p", _limits(findings)))
    parts.append(_each("small", [" ".join([*findings.shareable_notes, used(findings)])]))
    # These classes keep MathJax from reading a name with dollar signs as a formula.
    return '<div class="tex2jax_ignore mathjax_ignore">{}</div>'.format("\n".join(parts))


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)
