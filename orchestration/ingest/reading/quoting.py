"""Quoted values that run over several lines, told apart from quotes that were never closed.

A CSV parser takes everything up to the next quote as one value, so a single stray quote would
swallow the good rows after it.
"""

import csv

from orchestration.ingest import limits


def split_line(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator), [])


def ends_in_quotes(line: str, separator: str) -> bool:
    if '"' not in line:
        return False
    reader = csv.reader([line, ""], delimiter=separator)
    next(reader)
    return reader.line_num > 1


def one_record_a_line(
    text: str, separator: str, width: int, is_last: bool
) -> tuple[str, dict[int, str], str]:
    """Join each record's lines with spaces, leaving empty lines so that the numbering holds.

    Returns the new text; the lines with an unclosed quote, by place, which become empty too;
    and the end of the text, if that needs the next block to be judged.
    """
    lines = text.removesuffix("\n").split("\n")
    unclosed, carried = {}, ""
    for place, line in enumerate(lines):
        if not ends_in_quotes(line, separator):
            continue
        following = lines[place : place + limits.RECORD_LINES]
        if span := _record_span(following, separator, width):
            lines[place : place + span] = [" ".join(following[:span])] + [""] * (span - 1)
        elif len(following) < limits.RECORD_LINES and not is_last:
            carried = "\n".join(following) + "\n" * text.endswith("\n")
            del lines[place:]
        else:
            unclosed[place], lines[place] = line, ""
    return "".join(line + "\n" for line in lines), unclosed, carried


def _record_span(lines: list[str], separator: str, width: int) -> int:
    """How many lines the first record takes, or zero if it is not a sound record."""
    reader = csv.reader(lines, delimiter=separator, strict=True)
    try:
        fields = next(reader)
    except csv.Error:
        return 0
    span = reader.line_num
    all_look_like_rows = all(line.count(separator) >= width - 1 for line in lines[:span] if line)
    return span if len(fields) == width and not all_look_like_rows else 0
