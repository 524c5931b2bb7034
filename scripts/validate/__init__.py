"""Whole campaigns, simulated through the public API, whose true figures are known."""
