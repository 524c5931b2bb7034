"""Named draws of items."""
