"""Counting what texts and their labels hold."""
