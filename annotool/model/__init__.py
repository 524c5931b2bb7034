"""Frozen dataclasses and errors that every other layer shares."""
