"""The project database. No other package knows SQL."""
