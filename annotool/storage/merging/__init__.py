"""Taking in the answers of a package or another copy of the project."""
