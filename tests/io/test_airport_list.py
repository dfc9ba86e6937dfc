from importlib.metadata import requires, version

from rngc_configs.inputs import InputSettings
from rngc_io.airports import OTHER_CODES, describe


def test_every_install_gets_the_list_that_the_corrections_were_made_for():
    assert f"airportsdata=={version('airportsdata')}" in requires("rngc")


def test_each_old_or_new_code_leads_to_an_airport_with_a_zone():
    found = describe([*OTHER_CODES, *OTHER_CODES.values()], InputSettings())
    assert all(airport.time_zone for airport in found.values())
    assert {found[code].code for code in ("PBI", "KPBI", "DJT", "KDJT")} == {"PBI"}
