"""Spans as columns: made from values or from tags, and matched with one another."""
