"""What input files' names say: their format, their order, and the series that they belong to."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

_NAME = re.compile(
    r"(?P<stem>.*?)(?P<suffix>\.(csv|tsv|txt|ndjson)(\.gz)?|\.parquet|\.xlsx)", re.DOTALL
)
_DIGITS = re.compile(r"([0-9]+)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ARCHIVES = {"archive", "archives", "archived", "old", "backup", "backups", "processed", "history"}
_YEAR, _GAP = r"(?P<year>20\d\d)", r"[-_./ ]"
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*"
_PLAIN_DATES = (
    rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
    rf"{_YEAR}{_GAP}(?P<month>\d\d?){_GAP}(?P<day>\d\d?)",
    rf"(?P<day>\d\d?){_GAP}?{_MONTH_NAME}{_GAP}?{_YEAR}",
    rf"{_YEAR}{_GAP}?{_MONTH_NAME}{_GAP}?(?P<day>\d\d?)",
    rf"{_MONTH_NAME}{_GAP}?(?P<day>\d\d?){_GAP}{_YEAR}",
    rf"(?P<day>\d\d?){_GAP}?{_MONTH_NAME}{_GAP}?(?P<year>\d\d)(?!\d)",
)
_ORDERED_DATES = {
    order: (
        rf"(?P<{first}>\d\d?){_GAP}(?P<{second}>\d\d?){_GAP}{_YEAR}(?!\d)",
        rf"(?P<{first}>\d\d)(?P<{second}>\d\d){_YEAR}(?!\d)",
    )
    for order, first, second in (("day_first", "day", "month"), ("month_first", "month", "day"))
}


def stem_and_suffix(name: str) -> tuple[str, str]:
    """Split a file's bare name, in lower case. Both parts are empty for an unknown format."""
    match = _NAME.fullmatch(name.rpartition("/")[2].lower())
    return (match["stem"], match["suffix"]) if match else ("", "")


def in_load_order(names: Iterable[str], date_order: str | None) -> list[str]:
    """Sort naturally by name, an archived copy first, and then sort the dated names by date."""
    by_name = sorted(
        set(names),
        key=lambda name: (position(name), not _is_archived(name), _natural(_folder(name)), name),
    )
    dates = _dates(by_name, date_order)
    by_date = iter(sorted(dates, key=dates.__getitem__))
    return [next(by_date) if name in dates else name for name in by_name]


def series_of(name: str) -> tuple[str, int]:
    """Return a key shared by a series of numbered or dated files, even if moved or packed."""
    stem = re.sub(rf"(?<![a-z]){_MONTH_NAME}(?={_GAP}?\d)", "#", stem_and_suffix(name)[0])
    return _DIGITS.sub("#", stem), len(position(name)[1])


def position(name: str) -> tuple[list[str | int], list[int]]:
    """Return a file's sort key within its series: its name, and the numbers of its folders."""
    return _natural(stem_and_suffix(name)[0]), list(map(int, _DIGITS.findall(_folder(name))))


def _is_archived(name: str) -> bool:
    return bool(_ARCHIVES & set(re.findall("[a-z]+", _folder(name).lower())))


def _folder(name: str) -> str:
    return name.rpartition("/")[0]


def _natural(text: str) -> list[str | int]:
    return [int(part) if place % 2 else part for place, part in enumerate(_DIGITS.split(text))]


def _dates(names: list[str], date_order: str | None) -> dict[str, date]:
    """Read dates from names. Without `date_order`, use the order that fits more of the names."""

    def read(patterns: tuple[str, ...]) -> dict[str, date]:
        return {name: day for name in names if (day := _date(name, _PLAIN_DATES + patterns))}

    if date_order:
        return read(_ORDERED_DATES[date_order])
    fewer, more = sorted(map(read, _ORDERED_DATES.values()), key=len)
    return more if len(more) > len(fewer) else read(())


def _date(name: str, patterns: tuple[str, ...]) -> date | None:
    for text in (stem_and_suffix(name)[0], _folder(name).lower()):
        for pattern in patterns if _DIGITS.search(text) else ():
            if match := re.search(rf"(?<!\d){pattern}", text, re.ASCII):
                month = match["month"]
                number = _MONTHS.index(month) + 1 if month in _MONTHS else int(month)
                with suppress(ValueError):
                    return date(2000 + int(match["year"][-2:]), number, int(match["day"]))
    return None
