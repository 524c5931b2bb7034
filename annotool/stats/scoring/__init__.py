"""A system's outputs against the gold: one module a family of measures, each giving a `Tally`."""
