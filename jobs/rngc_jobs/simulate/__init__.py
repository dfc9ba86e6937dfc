"""Systems whose true links are known."""
