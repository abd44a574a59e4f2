"""Scores, as data."""
