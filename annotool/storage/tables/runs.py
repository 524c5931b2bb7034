"""Systems' outputs, scored against a gold version."""
