"""The output tables. Each column is declared and documented here and nowhere else."""

import pyarrow as pa

from rngc_io.padding import padded

FORMAT_VERSION = 3
FORMAT_1_TABLES = ("edges", "airports", "metrics", "delays")  # besides `runs`
ALL = "all"  # the stratum of the whole system
BRAND = "brand:"  # begins the stratum of the flights that were sold under an airline's name
GROUP_ROWS = 65_536  # of a file, which a reader can skip together
ON_TIME_MINUTES = 15  # A flight that is less late than this is on time, as BTS counts it.

TEXT, COUNT, NUMBER, FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()
INSTANT = pa.timestamp("us", "UTC")


def _column(name: str, kind: pa.DataType, unit: str, meaning: str) -> pa.Field:
    return pa.field(name, kind, metadata={"unit": unit, "meaning": meaning})


def _with_baseline(name: str, meaning: str) -> list[pa.Field]:
    return [
        _column(name, NUMBER, "", meaning),
        _column(f"{name}_random", NUMBER, "", "Its mean over random networks of the same size."),
        _column(f"{name}_random_std", NUMBER, "", "Its standard deviation over them."),
    ]


def _interval(name: str) -> list[pa.Field]:
    return [
        _column(f"{name}_{end}", NUMBER, "minutes per minute", meaning)
        for end, meaning in (
            ("low", f"The lower end of the 95% interval of `{name}`."),
            ("high", "Its upper end."),
        )
    ]


_RUN_ID = _column("run_id", TEXT, "", "The run that published the month; equal in all tables.")
_STRATUM = _column("stratum", TEXT, "", "`all`, an airline's code, a group, or such as `brand:UA`.")
_AIRPORT = _column("airport", TEXT, "", "The airport's code.")
_DELAY_MINUTES = _column(
    "delay_minutes", NUMBER, "minutes", "Lateness added up over arrivals; an early one counts as 0."
)
_MEAN_DELAY = _column("mean_delay", NUMBER, "minutes", "Mean arrival delay; negative is early.")
_CARRIED_MINUTES = _column(
    "carried_minutes", NUMBER, "minutes", "The lateness that came with the aircraft."
)
_DATE = _column("date", pa.date32(), "local date", "The date of the scheduled arrival.")
_ROUTE = [
    _column("source", TEXT, "", "The airport that the flights leave."),
    _column("target", TEXT, "", "The airport that they are bound for."),
]
_GROUND_AND_AIR = [
    _column("ground_minutes", NUMBER, "minutes", "The lateness that arose before the departure."),
    _column("air_minutes", NUMBER, "minutes", "The lateness that arose after the departure."),
]
_HELD_AND_TAXI = [
    _column("held_minutes", NUMBER, "minutes", "Ground minutes spent waiting for the target."),
    _column("taxi_minutes", NUMBER, "minutes", "Air minutes spent queueing for take-off."),
]
# The last three add up to `delay_minutes`.
_ACCOUNT = [
    _column("flights", COUNT, "flights", "Flights that were scheduled."),
    _column("arrived", COUNT, "flights", "Those of them whose arrival delay is known."),
    _column("cancelled", COUNT, "flights", "Those that were cancelled."),
    _column("diverted", COUNT, "flights", "Those that were diverted."),
    _DELAY_MINUTES,
    _CARRIED_MINUTES,
    *_GROUND_AND_AIR,
]
_MORE = [_column("on_time", COUNT, "flights", "Arrivals under 15 minutes late."), *_HELD_AND_TAXI]

# fmt: off
EDGES = pa.schema([
    _RUN_ID,
    _STRATUM,
    _column("source", TEXT, "", "The airport whose delay comes first."),
    _column("target", TEXT, "", "The airport whose arrival delay it explains."),
    _column("lag", COUNT, "hours", "The strongest lag."),
    _column("lags", pa.list_(COUNT), "hours", "Every lag that the search kept."),
    _column("weight", NUMBER, "nats", "What the source tells about the target, given the rest."),
    _column("p_value", NUMBER, "", "The link's significance, as the method's page defines it."),
    _column("flights", COUNT, "flights", "Direct flights from source to target."),
    _column("effect", NUMBER, "minutes per minute", "Delay at the target for delay at the source."),
    _column("carried_minutes", NUMBER, "minutes",
            "Lateness that came with the aircraft on the link's direct flights."),
    *_interval("effect"),
    _column("passed_on", NUMBER, "minutes per minute",
            "The same as `effect`, but for the route's own flights alone."),
    *_interval("passed_on"),
])

AIRPORTS = pa.schema([
    _RUN_ID,
    _STRATUM,
    _AIRPORT,
    _column("name", TEXT, "", "The airport's name; null where unknown."),
    _column("latitude", NUMBER, "degrees north", "Null where unknown."),
    _column("longitude", NUMBER, "degrees east", "Null where unknown."),
    _column("flights", COUNT, "flights", "Flights scheduled to arrive here."),
    _column("cancelled", COUNT, "flights", "Those of them that were cancelled."),
    _MEAN_DELAY,
    _DELAY_MINUTES,
    _column("observed_hours", COUNT, "hours", "Hours with at least one arrival."),
    _column("analysed", FLAG, "", "Whether the search looked for this airport's sources."),
    _column("skip_reason", TEXT, "", "Why it did not; otherwise null."),
    _column("in_degree", COUNT, "links", "Airports that pass delay to this one."),
    _column("out_degree", COUNT, "links", "Airports that this one passes delay to."),
    _column("control_out_degree", COUNT, "links", "The noise in `out_degree`: its control links."),
    _column("in_strength", NUMBER, "nats", "The weights of the links in, added up."),
    _column("out_strength", NUMBER, "nats", "The weights of the links out, added up."),
    _column("community", COUNT, "", "The airport's group; a label within one month and stratum."),
    _column("reach_minutes", NUMBER, "flight-minutes",
            "Lateness on later legs, had every arrival here been ten minutes later."),
    _column("city", TEXT, "", "The city that the airport serves; null where unknown."),
    _column("time_zone", TEXT, "", "The zone of its local times; null where UTC stands in."),
    _column("born_minutes", NUMBER, "minutes", "The lateness that this airport caused."),
    _column("knock_on_minutes", NUMBER, "minutes", "What those minutes caused on later legs."),
    _column("betweenness", NUMBER, "", "The share of shortest paths that pass through it."),
    _column("eigenvector_centrality", NUMBER, "",
            "How far it is reached from airports that are much reached themselves."),
])

METRICS = pa.schema([
    _RUN_ID,
    _STRATUM,
    _column("nodes", COUNT, "airports", "Airports with enough observed hours, linked or not."),
    _column("links", COUNT, "links", "The stratum's rows in `edges`."),
    _column("flights", COUNT, "flights", "Scheduled flights."),
    _DELAY_MINUTES,
    _column("control_links", COUNT, "links", "Links found with sources shifted by days: noise."),
    _column("control_targets", COUNT, "airports", "Targets with any control link."),
    _column("lyapunov", NUMBER, "per hour", "Largest Lyapunov exponent of the hourly mean delay."),
    _column("lyapunov_surrogate", NUMBER, "per hour", "The same on surrogates of that series."),
    _column("average_degree", NUMBER, "links per node", "Links divided by nodes."),
    _column("density", NUMBER, "", "Links as a share of all ordered pairs of nodes."),
    *_with_baseline("assortativity", "Correlation of the degrees at the two ends of a link."),
    *_with_baseline("clustering", "Mean clustering coefficient."),
    *_with_baseline("modularity", "Modularity of the communities."),
    *_with_baseline("efficiency", "Mean inverse length of the shortest paths."),
    _column("phantom_rate", NUMBER, "", "The share of phantom routes that became links."),
    _column("phantom_routes", COUNT, "routes", "The phantom routes that were tested."),
    _column("tested_routes", COUNT, "routes", "The real routes with enough flights to be tested."),
    _column("reciprocity", NUMBER, "", "The share of links whose reverse is a link too."),
    _column("tail_share", NUMBER, "", "The share of turns known from tails and not guessed."),
    _column("followed_share", NUMBER, "",
            "The share of flights whose aircraft's previous flight is in the data."),
    _column("carried_withheld", TEXT, "", "Why the carried minutes are null, if they are."),
    _column("split_withheld", TEXT, "", "Why the split into ground and air is, if it is."),
    _column("kind", TEXT, "", "`system`, `airline`, `group` or `brand`."),
])

DELAYS = pa.schema([
    _RUN_ID,
    _STRATUM,
    _AIRPORT,
    _column("hour", INSTANT, "UTC", "The start of the scheduled arrival's hour."),
    _MEAN_DELAY,
    _column("flights", COUNT, "flights", "The arrivals behind that mean."),
    _DELAY_MINUTES,
])

ROUTES = pa.schema([
    _RUN_ID,
    _STRATUM,
    *_ROUTE,
    *_ACCOUNT,
    _column("linked", FLAG, "", "Whether the route is a link in `edges`."),
    *_MORE,
])

DAYS = pa.schema([_RUN_ID, _STRATUM, _AIRPORT, _DATE, *_ACCOUNT, *_MORE])

ROUTE_DAYS = pa.schema([_RUN_ID, _STRATUM, *_ROUTE, _DATE, *_ACCOUNT, *_MORE])

TURNS = pa.schema([
    _RUN_ID,
    _STRATUM,
    _AIRPORT,
    _column("hour", COUNT, "local hour", "The hour of the scheduled departure, from 0 to 23."),
    _column("turns", COUNT, "turns", "Departures whose inbound flight is known or guessed."),
    _CARRIED_MINUTES,
    _column("saved_minutes", NUMBER, "minutes",
            "Lateness saved over all later legs, had each turn had ten more minutes of slack."),
])

FLIGHTS = pa.schema([
    _RUN_ID,
    _column("flight_id", COUNT, "", "Unique within the month."),
    _column("airline", TEXT, "", "The airline that flew it; null where unknown."),
    _column("brand", TEXT, "", "The airline under whose name it was sold; null where unknown."),
    _column("flight_number", TEXT, "", "Null where unknown."),
    _column("tail", TEXT, "", "As the input has it; null where unknown."),
    *_ROUTE,
    _DATE,
    _column("flight_date", pa.date32(), "local date",
            "The date of the scheduled departure, which decides its month."),
    _column("scheduled_departure", INSTANT, "UTC", "From the gate."),
    _column("scheduled_arrival", INSTANT, "UTC", "At the gate."),
    _column("departure_delay", NUMBER, "minutes", "Negative is early; null where unknown."),
    _column("arrival_delay", NUMBER, "minutes", "Negative is early; null unless it arrived."),
    _column("status", TEXT, "", "`arrived`, `cancelled`, `diverted` or `unknown`."),
    _column("inbound_id", COUNT, "", "The flight on which its aircraft came in, or null."),
    _column("guessed", FLAG, "", "Whether that is a guess from the timetable."),
    _column("needed_minutes", NUMBER, "minutes", "The time that the turn before it needs."),
    _column("slack_minutes", NUMBER, "minutes", "The scheduled turn beyond that, or 0."),
    _column("delay_minutes", NUMBER, "minutes", "Its lateness; 0 unless it arrived late."),
    _CARRIED_MINUTES,
    *_GROUND_AND_AIR,
    *_HELD_AND_TAXI,
    _column("knock_on_minutes", NUMBER, "minutes",
            "What its ground and air minutes caused on later legs."),
    *(
        _column(f"reported_{cause}_minutes", NUMBER, "minutes", f"Reported as due to {to}.")
        for cause, to in {
            "carrier": "the airline",
            "weather": "extreme weather",
            "nas": "air traffic",
            "security": "security",
            "late_aircraft": "a late aircraft",
        }.items()
    ),
])

SPREAD = pa.schema([
    _RUN_ID,
    _STRATUM,
    _column("born_at", TEXT, "", "The airport that caused the lateness."),
    _column("airport", TEXT, "", "The airport at which a flight arrived late by it."),
    _column("legs", COUNT, "legs", "From the flight on which it was born; 0 for that flight."),
    _DELAY_MINUTES,
])

RUNS = pa.schema([
    _RUN_ID,
    _column("format_version", COUNT, "", "The version of these tables' format."),
    _column("version", TEXT, "", "The version of rngc that computed the month."),
    _column("settings", TEXT, "JSON", "The settings that decide the result."),
    _column("inputs", pa.list_(TEXT), "", "The files that held the month's flights."),
    _column("fingerprint", TEXT, "", "A hash of the flights, whatever their files and order."),
    _column("strata", pa.list_(TEXT), "", "The strata that were computed."),
    _column("rows_read", COUNT, "rows", "Input rows: those used and those dropped."),
    _column("rows_used", COUNT, "rows", "Rows that became flights."),
    _column("rows_dropped", pa.map_(TEXT, COUNT), "rows", "Dropped rows by reason."),
    _column("dropped_examples", pa.map_(TEXT, TEXT), "", "One dropped row for each reason."),
    _column("days", COUNT, "days", "Days of the month with flights."),
    _column("complete", FLAG, "", "Whether every day of the month has flights."),
    _column("seconds", NUMBER, "seconds", "Wall time spent on the month."),
    _column("arrivals", COUNT, "flights", "Flights whose arrival delay is known."),
    _column("tables", pa.list_(TEXT), "", "The tables computed for the month; null from format 1."),
    _column("lacking", pa.map_(TEXT, NUMBER), "",
            "Airlines and airports with many flights dropped or of no outcome, and that share."),
    _column("airline_names", pa.map_(TEXT, TEXT), "", "The setting of that name."),
])
# fmt: on

# In the order of publishing: `runs` comes last, and vouches for the others.
SCHEMAS = {
    "edges": EDGES,
    "airports": AIRPORTS,
    "metrics": METRICS,
    "delays": DELAYS,
    "routes": ROUTES,
    "days": DAYS,
    "route_days": ROUTE_DAYS,
    "turns": TURNS,
    "flights": FLIGHTS,
    "spread": SPREAD,
    "runs": RUNS,
}
RESULT_TABLES = tuple(name for name in SCHEMAS if name != "runs")


def result_schema(table: str) -> pa.Schema:
    """A table's columns before publishing, which adds `run_id`."""
    return SCHEMAS[table].remove(0)


def conform(rows: pa.Table, table: str) -> pa.Table:
    """The rows in exactly the schema of `table`, with nulls in the columns that they lack."""
    return padded(rows, SCHEMAS[table])
