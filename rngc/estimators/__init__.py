"""Estimators of conditional mutual information that score many candidates at once."""
