"""Measures of a system against the gold. Each family of them gives `ItemStatistics`."""
