"""The line ends of files that hold a record a line."""


def with_line_feeds(text: str) -> str:
    r"""A carriage return on its own ends a line only in a file that has no other line end.

    >>> with_line_feeds("a\r\nb\rc"), with_line_feeds("a\rb")
    ('a\nb\rc', 'a\nb')
    """
    if "\r" not in text:
        return text
    return text.replace("\r\n" if "\n" in text else "\r", "\n")


def lines_of(text: str) -> list[str]:
    r"""Only LF and CR LF end a line.

    >>> lines_of("a\r\n\nb\x0cc\n")
    ['a', '', 'b\x0cc']
    """
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
