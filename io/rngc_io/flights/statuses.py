"""What a status says, as a word or a phrase, in a column of its own or before a time."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rngc_configs.inputs import Meaning, Status
from rngc_io.arrays import to_arrow
from rngc_io.flights import layouts
from rngc_io.flights.schema import ARRIVED, CANCELLED, DIVERTED, STATUSES, UNKNOWN
from rngc_io.flights.sheet import Sheet
from rngc_io.text.cells import Cells, distinct
from rngc_io.text.numbers import NO_VALUE, clean

# Beside the places in STATUSES. A flight that has not left has only forecasts for its times.
BY_TIMES, NOT_LEFT, NOT_UNDERSTOOD, PUNCTUALITY = -1, *range(len(STATUSES), len(STATUSES) + 3)
# The first that is found in a phrase holds, so "Arrived / Diverted" is diverted.
PHRASES = {
    r"(not|non|un) ?(cancel|divert)\w*": BY_TIMES,
    r"unknown|uncertain|not (yet )?(landed|arrived)": UNKNOWN,
    r"cancel\w*|cancell?ado|annul\w*|cnl|cnx|cx[dl]|not (operated|flown)": CANCELLED,
    r"diver[st]\w*|div|redirected|returned": DIVERTED,
    r"en ?route|airborne|in (the )?(air|flight)|active|taxiing|approach\w*|landing": UNKNOWN,
    r"scheduled|expected|estimated|planned|filed|boarding|check ?in|gate (open|closed)": NOT_LEFT,
    r"not (yet )?departed": NOT_LEFT,
    r"arrived|landed|completed?|flown|operated|finished|on ?blocks?|in ?blocks?|^arr$": ARRIVED,
    r"departed|took off|left gate|off ?blocks?": UNKNOWN,
    r"delay(ed)?|late|early|on ?time|normal|ok": PUNCTUALITY,
}
_PHRASES = {re.compile(rf"\b(?:{words})\b"): status for words, status in PHRASES.items()}


def read_statuses(cells: Cells, words: Mapping[str, Status]) -> np.ndarray:
    """The status of each distinct value. `words` are the layout's and the user's own."""
    texts = cells.texts()
    read = _statuses(texts, words)
    # Beside "Landed", "Delayed" is a flight that is still to come. Without it, it is an outcome.
    read[read == PUNCTUALITY] = NOT_UNDERSTOOD if (read == ARRIVED).any() else BY_TIMES
    if words and "arrived" not in words.values() and not (read == ARRIVED).any():
        # The words name only the exceptions, so the commonest other one is the ordinary flight's.
        rows = np.bincount(cells.index, minlength=len(read)) * (read == NOT_UNDERSTOOD)
        if rows.any():
            usual = layouts.key(texts[rows.argmax()])
            read[[layouts.key(text) == usual for text in texts]] = BY_TIMES
    return read


def without_phrases(sheet: Sheet, words: Mapping[str, Status]) -> tuple[Sheet, np.ndarray | None]:
    """The sheet with bare times in place of ones like "Landed 7:49 AM", and with no forecasts.

    The array is what the arrival's words say of each row, if it has any.
    """
    cells, said = dict(sheet.cells), None
    facts: dict[Meaning, list[int]] = {
        "scheduled_departure": [NOT_LEFT],
        "scheduled_arrival": [NOT_LEFT],
        "actual_departure": [ARRIVED, UNKNOWN, DIVERTED],
        "actual_arrival": [ARRIVED],
    }
    for name in facts.keys() & cells.keys():
        column = cells[name]
        if column.values.type not in (pa.string(), pa.large_string()):
            continue
        if not pc.any(pc.match_substring_regex(column.values, r'^[\s"]*\pL')).as_py():
            continue
        phrase, time = pc.extract_regex(column.values, r"(?s)^(?P<a>\D*)(?P<b>.*)$").flatten()
        phrases = distinct(phrase)
        status = _statuses(phrases.texts(), words).take(phrases.index)
        plain = np.isin(status, [BY_TIMES, NOT_UNDERSTOOD])  # such as the name of a month
        time = pc.if_else(to_arrow(np.isin(status, facts[name])), time, pa.nulls(len(time)))
        cells[name] = Cells(pc.if_else(to_arrow(plain), column.values, time), column.index)
        if name == "actual_arrival":
            said = np.where(plain | (status == PUNCTUALITY), BY_TIMES, status).take(column.index)
    return replace(sheet, cells=cells), said


def _statuses(texts: list[str], words: Mapping[str, Status]) -> np.ndarray:
    own = {key: STATUSES.index(words[word]) for word in words for key in layouts.keys(word)}

    def status(text: str) -> int:
        parts = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))[:8]
        starts = (" ".join(parts[:count]) for count in range(len(parts), 0, -1))
        for start in map(layouts.key, [text, *starts] if own else []):
            if start in own:
                return own[start]
        if not parts or clean(text) in NO_VALUE:
            return BY_TIMES
        phrase = " ".join(parts).casefold()
        return next((_PHRASES[each] for each in _PHRASES if each.search(phrase)), NOT_UNDERSTOOD)

    return np.array(list(map(status, texts)), np.int8)
