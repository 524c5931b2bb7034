"""Texts as integer-coded tokens, and what two texts have in common."""
