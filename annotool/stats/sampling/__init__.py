"""Choosing which items to draw."""
