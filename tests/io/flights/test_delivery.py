from dataclasses import replace

import pytest

from rngc_configs.inputs import InputSettings
from rngc_io.flights.delivery import reading_of, settings_digest, stray_months
from rngc_io.flights.discover import InputFile

APRIL, MAY, TYPO = "2021-04", "2021-05", "2060-04"


@pytest.mark.parametrize(
    ("rows", "deliveries", "strays"),
    [
        ({APRIL: 29_000, MAY: 14}, [[APRIL, MAY]], {MAY}),
        ({APRIL: 29_000, MAY: 14}, [[APRIL]] * 29 + [[APRIL, MAY]], {MAY}),
        ({APRIL: 29_000, MAY: 950}, [[APRIL, MAY]], set()),
        ({APRIL: 29_000, MAY: 14}, [[APRIL], [MAY]], set()),
        ({APRIL: 29_000, MAY: 28}, [[APRIL, MAY], [MAY]], set()),
        ({APRIL: 50, TYPO: 1}, [[APRIL, TYPO]], {TYPO}),
        ({APRIL: 50, TYPO: 40}, [[APRIL, TYPO]], set()),
    ],
)
def test_a_month_is_stray_if_it_is_only_a_trace_in_files_of_others(rows, deliveries, strays):
    assert stray_months(rows, deliveries) == strays


def test_a_reading_changes_with_the_file_and_with_the_settings():
    file, settings = InputFile("/a.csv", 1, "1"), settings_digest(InputSettings())
    files = [file, replace(file, url="/b.csv"), replace(file, size=2), replace(file, stamp="2")]
    readings = {reading_of(each, settings) for each in files * 2}
    assert len(readings | {reading_of(file, settings_digest(InputSettings(time_zone="UTC")))}) == 5
