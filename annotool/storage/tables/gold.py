"""Decisions, the gray zone and frozen versions."""
