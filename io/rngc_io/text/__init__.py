"""From the bytes of a file to columns of values. Flights and series share it."""
