"""Statistics of preferences: rankings as pairs, and the strengths of systems."""
