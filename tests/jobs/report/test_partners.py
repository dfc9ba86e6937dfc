"""Groups and brands can be picked, and are never counted among the airlines."""

from pathlib import Path

import rngc_jobs
from rngc_io.output.publish import encode
from rngc_io.output.schemas import SCHEMAS
from rngc_io.tables import table_path
from rngc_jobs.report.build import write_report
from rngc_jobs.results.output import select
from tests.parts.flights import QUICK, flights


def test_a_group_or_brand_is_picked_by_name_and_stands_apart(laptop, tmp_path):
    rows = flights("2006-03", 8, airlines={"UA": 3, "OO": 2, "AA": 2}).to_pandas()
    rows["brand"] = rows["airline"].replace("OO", "UA")
    tables = rngc_jobs.analyse(rows, QUICK.model_copy(update={"groups": {"Pair": ("AA", "OO")}}))
    published = {name: select(getattr(tables, name), name).drop(["run_id"]) for name in SCHEMAS}
    for name, content in encode(published, "run").items():
        path = Path(table_path(str(tmp_path), name, "2006-03", "run"))
        path.parent.mkdir(parents=True)
        path.write_bytes(content)

    laptop.open(write_report(str(tmp_path)), "#table=airlines")
    names = set(laptop.texts("#airline option"))
    assert {"United Airlines (UA)", "Sold as United Airlines", "Pair"} <= names
    assert {row[0][-4:] for row in laptop.rows("#table")} == {"(UA)", "(OO)", "(AA)"}
    assert "SkyWest Airlines" in laptop.texts("#airline-on_time_share text")
    for stratum in ("Pair", "brand:UA"):
        laptop.choose("#airline", stratum).press("#tabs button:text('Flights')")
        ranked = rngc_jobs.flights(tables, airline=stratum)["flights"][:10]
        assert laptop.texts("#table td:first-child") == list(
            ranked.airline + " " + ranked.flight_number
        )
        assert len(ranked) and laptop.flaws() == []
