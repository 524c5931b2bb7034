"""How much input is too much. Each limit is well above real use."""

from annotool.model.errors import InputError

FILE_BYTES = 1_000_000_000
# For all the files of one ZIP archive or workbook together.
UNPACKED_BYTES = 1_000_000_000
FIELD_CHARACTERS = 10_000_000
# For one clip or picture.
MEDIA_BYTES = 100_000_000
# Decoded, that many take 256 MB and 200 MB.
PICTURE_PIXELS = 64_000_000
AUDIO_SAMPLES = 100_000_000
JSON_DEPTH = 100
COLUMNS = 20_000
CELLS = 200_000_000
# Reading a sheet takes about 50 bytes for each cell up to its last value, even an empty one.
SHEET_CELLS = 30_000_000


def refuse_past(
    limit: int, amount: int, what: str, file: str | None = None, line: int | None = None
) -> None:
    """Refuse an amount above the limit. `what` has a place for it: "The file has {} bytes"."""
    if amount > limit:
        raise InputError(
            "past_limit",
            "{what}; the limit is {limit:,}.",
            what=what.format(f"{amount:,}"),
            limit=limit,
            file=file,
            line=line,
        )


def refuse_large_table(rows: int, columns: int, file: str) -> None:
    refuse_past(COLUMNS, columns, "The table has {} columns", file)
    refuse_past(CELLS, rows * columns, "The table has {} cells", file)
