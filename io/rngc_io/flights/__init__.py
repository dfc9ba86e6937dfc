"""From flight files to months of flights: `discover`, then `reader`, then `month`."""

# Raise this when the same file may give other flights, so that runs forget their earlier readings.
READER_VERSION = 2
