"""Models: their predictions in a project, and what those are good for beside people's answers."""
