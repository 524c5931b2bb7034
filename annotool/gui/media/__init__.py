"""Showing pictures and playing clips. Only `loading` is imported before an item has either."""
