"""Refined Nonlinear Granger Causality: arrays in, directed networks out."""
