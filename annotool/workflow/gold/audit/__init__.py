"""Measuring a version's error on a random sample that somebody answers blind."""
