"""The tables of flights in a file, whatever its format."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rngc_io.errors import InputError
from rngc_io.flights.picker import FEWEST_COLUMNS, NotFlightsError, Picker
from rngc_io.flights.sheet import Sheet
from rngc_io.text import limits
from rngc_io.text.blocks import open_text
from rngc_io.text.columnar import read_columnar
from rngc_io.text.containers import Member
from rngc_io.text.delimited import read_delimited
from rngc_io.text.header import find_header
from rngc_io.text.json_lines import is_json_lines, read_json_lines

log = logging.getLogger(__name__)


def read_sheets(
    members: Sequence[Member], encoding: str, picker: Picker
) -> Iterator[tuple[str, Sheet]]:
    """Each table of flights with its name. An archive or a workbook may hold other tables too."""
    others, rows = {}, 0
    for member in members:
        try:
            sheet = _read_sheet(member, encoding, picker)
        except InputError as error:
            if not member.in_archive:
                raise
            if not isinstance(error, NotFlightsError):
                raise InputError(f"{member.name}: {error}") from None
            others[member.name] = error
        else:
            limits.check_rows(rows := rows + len(sheet))
            yield member.name, sheet
    if len(others) == len(members):
        raise NotFlightsError("{}: {}".format(*next(iter(others.items()))))
    if others:
        log.warning("Passed over %s: no flight columns.", ", ".join(others))


def _read_sheet(member: Member, encoding: str, picker: Picker) -> Sheet:
    if table := read_columnar(member.stream, picker.places):
        return picker.sheet(table)
    text = open_text(member, encoding)
    if "\0" in text.first_lines[0]:
        raise InputError(
            'it is no plain text. If it is UTF-16, set encoding = "utf-16" under [input].'
        )
    if is_json_lines(text.first_lines):
        table = read_json_lines(text.after(0), lambda name: picker.count_known([name]) > 0)
        return picker.sheet(table)
    header = find_header(text.first_lines, picker.count_known, FEWEST_COLUMNS)
    picker = replace(picker, titles=text.first_lines[: header.line - 1])
    return picker.sheet(
        read_delimited(text.after(header.line), header, picker.places(header.names))
    )
