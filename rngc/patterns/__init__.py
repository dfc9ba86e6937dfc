"""Trends, level shifts and rhythms: what series share through time alone."""
