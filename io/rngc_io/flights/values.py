"""What the text of a flag, a code or a status means."""

import re
from collections.abc import Sequence

import numpy as np

from rngc_io.flights import limits
from rngc_io.text.blocks import UNDECODED
from rngc_io.text.numbers import NO_VALUE, UNREADABLE, clean, numbers

UNREADABLE_CODE = "\ufffd"

# NAN and NAT are airports, and NA has been an airline, so each kind of code has its own list.
NO_AIRLINE = NO_VALUE - {"NA", "NAN", "NAT"}
NO_AIRPORT = NO_AIRLINE | {"NA", "ZZZZ", "AFIL"}
NO_TAIL = NO_VALUE | {"UNKNOW", "UNKNOWN", "0", "000000"}
NO_TAIL |= {"ÄNKNOÆ"}  # This is UNKNOW as BTS garbled it in 2001.

FLAGS = dict.fromkeys(["TRUE", "T", "YES", "Y"], 1.0) | dict.fromkeys(
    ["FALSE", "F", "NO", "N"], 0.0
)

_WHOLE = re.compile(r"0*(\d+)(?:[.,' ](\d{3}))?(?:[.,]0{1,2})?")
_EXPONENT = re.compile(r"\d\.\d+E\+0?\d", re.ASCII)
_BRACKETED_AIRPORT = re.compile(r"[(\[]\s*([A-Za-z]{3,4})\s*(?:[/,]\s*[A-Za-z]{3,4}\s*)?[)\]]")
_LEADING_AIRPORT = re.compile(r"^([A-Z]{3,4})(?:\s[-–]\s|\s*[:/(]).")
_BRACKETED_AIRLINE = re.compile(r'\S{3}.*\(([A-Z]{2,3}|[A-Z]\d|\d[A-Z])(?:\s*/\s*\w{2,3})?\)"?$')
_REGISTRATION = re.compile(r"[A-Z\d]{1,2}-[A-Z\d]{3,5}|(?:N|JA|HL)\d[A-Z\d]{1,4}")
# An IATA or ICAO airline, then a number or the rest of a call sign: MU5101, 8Z 303, EZY45XK.
_DESIGNATOR = re.compile(r"([A-Z]{2,3}|[A-Z]\d|\d[A-Z])[ -]?0*(\d{1,4}[A-Z]{0,2})")


def flags(texts: Sequence[str]) -> np.ndarray:
    """1 for yes and 0 for no, written as a number or as a word."""
    read = np.array([FLAGS.get(clean(t), n) for t, n in zip(texts, numbers(texts), strict=True)])
    return np.where(np.isin(read, [0, 1]) | np.isnan(read), read, UNREADABLE)


def code(text: str, missing: frozenset[str]) -> str:
    """A code in upper case, a numeric one without a spreadsheet's padding; "" if it is missing."""
    text = clean(text).removesuffix(".")
    if text in missing:
        return ""
    if text.isalnum() and text[0] != "0" and len(text) <= limits.CODE_LENGTH:
        return text  # Nearly every code is this plain.
    if "E+" in text and _EXPONENT.fullmatch(text):
        return f"{float(text):.0f}"
    # A spreadsheet's errors, such as #REF!, start with a hash.
    garbled = text[0] == "#" or UNREADABLE_CODE in text or ("\\" in text and UNDECODED.search(text))
    if garbled or len(text) > limits.CODE_LENGTH or not text.isprintable():
        return UNREADABLE_CODE
    whole = _WHOLE.fullmatch(text)
    return "".join(whole.groups("")) if whole else text


def tail(text: str) -> str:
    """A registration as `code` gives it. BTS's tails of 2001 hold letters in Latin-1."""
    if "\\" in text:
        text = UNDECODED.sub(lambda escape: chr(int(escape[1], 16)), text)
    if "(" in text:  # A tracker gives the aircraft's type too: A320 (SP-LWA).
        parts = (part.strip() for part in re.split(r"[()]", clean(text)))
        text = next(filter(_REGISTRATION.fullmatch, parts), text)
    return code(text, NO_TAIL)


def airports_in_name(text: str) -> list[str]:
    """What may be the code in an airport's name, the likeliest first.

    >>> airports_in_name("Warsaw (WAW/EPWA)"), airports_in_name("WAW - Warsaw")
    (['WAW'], ['WAW'])
    """
    text = text.strip('" ')
    return [*reversed(_BRACKETED_AIRPORT.findall(text)), *_LEADING_AIRPORT.findall(text)]


def airline_in_name(text: str) -> str:
    """LO for "LOT Polish Airlines (LO)". BTS's "OH (1)" is a code that was used twice."""
    match = _BRACKETED_AIRLINE.search(text)
    return match[1] if match else text


def airline_and_number(designator: str) -> tuple[str, str]:
    """The two parts of a flight's code. The airline is "" if the code does not start with one.

    >>> airline_and_number("8Z0303"), airline_and_number("303")
    (('8Z', '303'), ('', '303'))
    """
    match = _DESIGNATOR.fullmatch(designator)
    return (match[1], match[2]) if match else ("", designator)
