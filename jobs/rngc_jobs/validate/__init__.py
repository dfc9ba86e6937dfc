"""The accuracy tables: the search on systems whose answer is known, and on real months."""
