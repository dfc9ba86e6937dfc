"""Each flight's minutes, and their sums."""
