"""The lake, and what it has taken in."""
