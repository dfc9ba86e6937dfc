"""Bounds on the input, each well above what real files hold."""

from rngc_io.text.times import DAY, HOUR

# Past these a file is refused. `rngc_io.text.limits` has the limits of size.
AIRPORTS_IN_FILE = 30_000  # The list of all airfields has about 28,000.

# Past these a month is refused.
AIRPORTS = 5_000  # About 4,000 in the world have scheduled flights.
AIRLINES = 1_500  # Under 1,000 fly to a schedule, and tails or flight numbers come in thousands.
UNREADABLE_SHARE = 0.25  # Real files lose under 1%. Far more means a wrong setting.

# Past these a row is dropped. Together they keep a month's hour axis under 100 days.
CODE_LENGTH = 64  # An airline's full name still fits.
FIRST_YEAR, LAST_YEAR = 1970, 2099
BLOCK_TIME = 2 * DAY  # Twice the longest flight, for rows that span stops.
EARLY, LATE = 12 * HOUR, 7 * DAY  # Beyond these, it is the date that is wrong.
FROM_DATE = 2 * DAY  # between the flight's date and its scheduled departure
FROM_FOLDER = 31 * DAY  # between the flight's date and the month that its folder names

# Past these a value is unknown, and its row stays.
TAXI = 12 * HOUR  # between a gate and its runway. Snow has held aircraft for ten.
