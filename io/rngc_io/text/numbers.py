"""Numbers, as people and spreadsheets write them.

A parsed number is NaN where the cell is empty and infinite where it is unreadable, so that both
survive the arithmetic that follows.
"""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

UNREADABLE = np.inf
NO_VALUE = frozenset({"", "-", "NA", "N/A", "#N/A", "<NA>", "NAN", "NAT", "\\N", "NULL", "NONE"})
NO_VALUE |= {"__HIVE_DEFAULT_PARTITION__", "–", "—"}

_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(E[+-]?\d{1,2})?", re.ASCII)
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2})([.,'\s])(\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")


def clean(text: str) -> str:
    """Upper case, without the quotes that a space after the separator leaves in place."""
    if not text.isascii():  # Full-width letters and digits, for one.
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    return text.strip('"\0').strip().upper()


def numbers(texts: Sequence[str], whole: bool = False) -> np.ndarray:
    """With a decimal point or comma.

    Whether 1,234 is a thousand is for the other values to say. If they do not, it is one in a
    column of `whole` numbers, and unreadable in any other.

    >>> numbers(["-8,5", "1.234", "NA", "soon"])
    array([  -8.5, 1234. ,    nan,    inf])
    """
    if all(text.isascii() and (text.isdigit() or not text) for text in texts):
        return np.array([text or "nan" for text in texts], float)
    texts = [_sign_first(clean(text)) for text in texts]
    plain = [text for text in texts if _PLAIN.fullmatch(text) and not _GROUPED.fullmatch(text)]
    decimal_marks = {mark for mark in ".," if any(mark in text for text in plain)}

    def number(text: str) -> float:
        if grouped := _GROUPED.fullmatch(text):
            thousands, mark, units, fraction = grouped.groups()
            if fraction or mark in units or ((plain or whole) and mark not in decimal_marks):
                return float(f"{thousands}{units.replace(mark, '')}.{fraction or 0}")
            if not plain:
                return UNREADABLE
        if _PLAIN.fullmatch(text):
            return float(text.replace(",", "."))
        return np.nan if text in NO_VALUE else UNREADABLE

    return np.array([number(text) for text in texts], float)


def _sign_first(text: str) -> str:
    """Spreadsheets can show -8 as (8), and some databases as 8-."""
    if text[:1] + text[-1:] == "()":
        return f"-{text[1:-1]}"
    return f"-{text[:-1]}" if text[-1:] == "-" else text
