"""A workbook's sheets as CSV, so that they are read just as if they had been saved so."""

import csv
import io
from datetime import date, datetime, timedelta
from typing import IO

from rngc_io.errors import InputError

LAST_YEAR_OF_CLOCKS = 1904  # To a spreadsheet, 24:00 is a moment in its first year.


def sheets_as_csv(stream: IO[bytes]) -> dict[str, bytes]:
    """Each visible sheet that holds something, by name. Line numbers are the sheet's rows."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

    sheets = {}
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(stream.read()))
        for about in workbook.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            if sheet.start is not None:
                text = io.StringIO()
                rows = sheet.iter_rows(preserve_errors=True)
                csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
                sheets[about.name] = text.getvalue().encode()
    except PasswordError:
        raise InputError("it is a workbook with a password. Save it without one.") from None
    except CalamineError as error:
        raise InputError(
            f"it is a damaged workbook, or too large ({error}). Save it as CSV."
        ) from None
    if not sheets:
        raise InputError("it is empty.")
    return sheets


def _cell(value: object) -> object:
    if isinstance(value, str):
        return value.replace("\n", " ")  # as in a header that wraps
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, date):  # The library gives a timestamp at midnight as a date.
        moment = value if isinstance(value, datetime) else datetime(*value.timetuple()[:3])
        return moment if moment.year > LAST_YEAR_OF_CLOCKS else moment.time()
    return getattr(value, "value", value)  # An error has its text there, such as #REF!.
