"""Handing the work out, following it, and getting it back. `api.Team` has every step."""
