"""Answers in words and tables, for the terminal."""
