"""Questions to the published tables."""
