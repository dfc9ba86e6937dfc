"""Bounds on the input, each well above what real files hold."""

MINUTE, HOUR, DAY = 60, 3600, 86_400  # in seconds, the unit of all times while they are read

# Past these a file is refused.
UNPACKED_BYTES = 16 * 2**30
UNPACKED_RATIO = 200  # flight tables pack 10 to 30 times
FREE_BYTES = 256 * 2**20  # what any file may unpack to, whatever its ratio
LINE_BYTES = 65_536
ROWS = 40_000_000
STRAY_LINES = 1_100_000  # that are no rows; a spreadsheet may save a million empty ones
HEADER_LINES = 50
AIRPORTS_IN_FILE = 30_000

# Past these a month is refused.
AIRPORTS = 5_000  # About 4,000 in the world have scheduled flights.
AIRLINES = 5_000
UNREADABLE_SHARE = 0.25

# Past these a row is dropped. Together they keep a month's hour axis under 100 days.
CODE_LENGTH = 64
FIRST_YEAR, LAST_YEAR = 1970, 2099
BLOCK_TIME = 2 * DAY
EARLY, LATE = 12 * HOUR, 7 * DAY
FROM_DATE = 2 * DAY  # between the flight's date and its scheduled departure
FROM_FOLDER = 31 * DAY  # between the flight's date and the month that its folder names
