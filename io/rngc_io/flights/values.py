"""What a cell's text means: numbers, flags, codes and statuses.

A parsed number is NaN where the cell is empty and infinite where it is unreadable, so that both
survive the arithmetic that follows.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np

from rngc_configs.inputs import Status
from rngc_io.flights import layouts, limits
from rngc_io.flights.schema import STATUSES

UNREADABLE = np.inf
UNREADABLE_CODE = "\ufffd"

# NAN, NUL and INF are airports, and NA has been an airline, so each kind of column has its own.
NO_AIRLINE = frozenset({"", "N/A", "#N/A", "\\N", "NULL", "NONE", "<NA>", "-"})
NO_AIRLINE |= {"__HIVE_DEFAULT_PARTITION__"}
NO_AIRPORT = NO_AIRLINE | {"NA", "ZZZZ", "AFIL"}
NO_VALUE = NO_AIRLINE | {"NA", "NAN", "NAT"}
NO_TAIL = NO_VALUE | {"UNKNOW", "UNKNOWN", "0", "000000"}

FLAGS = dict.fromkeys(["TRUE", "T", "YES", "Y"], 1.0) | dict.fromkeys(
    ["FALSE", "F", "NO", "N"], 0.0
)
STATUS_WORDS: dict[str, Status] = {status: status for status in STATUSES}
STATUS_WORDS |= {"canceled": "cancelled", "cancel": "cancelled", "landed": "arrived"}

_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(E[+-]?\d{1,2})?", re.ASCII)
_WHOLE = re.compile(r"0*(\d+)(?:[.,' ](\d{3}))?(?:[.,]0{1,2})?")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2})([.,'\s])(\d{3})(?:(?!\2)[.,](\d+))?")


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
    texts = [_unbracketed(clean(text)) for text in texts]
    plain = [text for text in texts if _PLAIN.fullmatch(text) and not _GROUPED.fullmatch(text)]
    decimal_marks = {mark for mark in ".," if any(mark in text for text in plain)}

    def number(text: str) -> float:
        if grouped := _GROUPED.fullmatch(text):
            thousands, mark, units, fraction = grouped.groups()
            if fraction or ((plain or whole) and mark not in decimal_marks):
                return float(f"{thousands}{units}.{fraction or 0}")
            if not plain:
                return UNREADABLE
        if _PLAIN.fullmatch(text):
            return float(text.replace(",", "."))
        return np.nan if text in NO_VALUE else UNREADABLE

    return np.array([number(text) for text in texts], float)


def _unbracketed(text: str) -> str:
    """Spreadsheets can show -8 as (8)."""
    return f"-{text[1:-1]}" if text[:1] + text[-1:] == "()" else text


def flags(texts: Sequence[str]) -> np.ndarray:
    """1 for yes and 0 for no, written as a number or as a word."""
    read = np.array([FLAGS.get(clean(t), n) for t, n in zip(texts, numbers(texts), strict=True)])
    return np.where(np.isin(read, [0, 1]) | np.isnan(read), read, UNREADABLE)


def code(text: str, missing: frozenset[str]) -> str:
    """A code in upper case, a numeric one without a spreadsheet's padding; "" if it is missing."""
    text = clean(text)
    if text in missing:
        return ""
    if len(text) > limits.CODE_LENGTH or UNREADABLE_CODE in text or not text.isprintable():
        return UNREADABLE_CODE
    whole = _WHOLE.fullmatch(text)
    return "".join(whole.groups("")) if whole else text


def statuses(texts: Sequence[str], words: Mapping[str, Status]) -> np.ndarray:
    """Each text's place in STATUSES, or -1 where the actual times have to tell."""
    known = {
        key: STATUSES.index(status)
        for word, status in {**STATUS_WORDS, **words}.items()
        for key in layouts.keys(word)
    }
    return np.array([known.get(layouts.key(text), -1) for text in texts], np.int8)
