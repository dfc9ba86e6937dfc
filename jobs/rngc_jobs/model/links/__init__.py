"""The search on routes, and the network of the links that it finds."""
