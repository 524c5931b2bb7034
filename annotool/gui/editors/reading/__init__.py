"""Showing a text of any length and script, with labelled spans drawn on it."""
