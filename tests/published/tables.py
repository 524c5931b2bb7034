"""Answers from the tables that papers print."""


def from_counts(counts):
    """Two annotators' answers, one row per item, from how often each pair of labels occurs."""
    return [list(pair) for pair, count in counts.items() for _ in range(count)]


def from_annotators(*annotators):
    """One row per item, from each annotator's ratings as a text with a dot for a missing one."""
    columns = ([None if r == "." else int(r) for r in ratings.split()] for ratings in annotators)
    return [list(item) for item in zip(*columns, strict=True)]
