"""The gold and systems' outputs, from the files and the Python values that people have them in."""
