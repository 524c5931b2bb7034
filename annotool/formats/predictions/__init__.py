"""A gold's or a system's file as one annotator's answers, with optional scores.

Formats, item ids, kinds and cells are recognised by the code that import uses. This package adds
what only scoring has: the column of each side, scores, rankings and Python sequences.
"""
