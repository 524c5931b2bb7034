"""The line ends of files that hold a record a line."""


def with_line_feeds(text: str) -> str:
    r"""A carriage return on its own ends a line only in a file that has no other line end.

    >>> with_line_feeds("a\r\nb\rc"), with_line_feeds("a\rb")
    ('a\nb\rc', 'a\nb')
    """
    if "\r" not in text:
        return text
    return text.replace("\r\n" if "\n" in text else "\r", "\n")
