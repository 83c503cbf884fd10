"""Times as people write them, to `YYYY-MM-DD[ HH:MM:SS[.ffffff][Z]]`.

A time is split into its day, clock and zone. Each has few different values, however many the
times have, so each can be read in Python.
"""

import re
from datetime import date

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from orchestration.ingest.reading.cells import map_distinct, may_hold

_PARTS = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?(?P<day>.*?)"
    r"(?:(?:,? +(?:at )?|[T:_])(?P<clock>\d{1,2}:\d\d(?::\d\d)?|\d\d\.\d\d\.\d\d)"
    r"(?:[.,:](?P<fraction>\d{1,9}))?[ \x{202f}]?(?P<half>[ap]\.?m\.?)?"
    r" ?(?P<zone>Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d?(?::?\d\d)?)?)?$"
)
_COMPACT = (r"^(\d{8})T?(\d\d)(\d\d)(\d\d)?([Z.+-].*)?$", r"\1 \2:\3:\4\5")
# Day and month in an order that only the rest of the file, or a setting, can give.
UNORDERED = r"^(?:[A-Za-z]+,? +)?(?P<first>\d\d?)[-/. ] ?(?P<second>\d\d?)[-/. ] ?(?P<year>\d{4})\b"
SHORT_YEAR = r"^\d\d?[/.]\d\d?[/.]\d\d\b"

# Spreadsheets and databases put a dummy day before a time that has none.
_CLOCK = re.compile(
    r"(?:\d{4}-\d\d-\d\d[ T])?(?P<clock>\d\d?[:.]\d\d(?::\d\d)?)(?:(?<=:\d\d)[.,]\d+)?"
    r"[ \u202f]?(?P<half>[ap]\.?m\.?)?",
    re.ASCII | re.IGNORECASE,
)
_MONTHS = "january february march april may june july august september october november december"
_SECOND = 10**6
_DAYS = [
    re.compile(pattern, re.ASCII | re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})[-/. ](?P<month>\d\d?|[a-z]{3,9})[-/. ](?P<day>\d\d?)",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<month>[a-z]{3,9})[.,]?[-/ ]?"
        r"(?P<year>\d{4}|\d\d)",
        r"(?P<month>[a-z]{3,9})\.?[-/ ]+(?P<day>\d\d?)(?:st|nd|rd|th)?,?[-/ ](?P<year>\d{4})",
        r"(?P<first>\d\d?)[-/. ] ?(?P<second>\d\d?)[-/. ] ?(?P<year>\d{4})",
        r"(?P<first>\d\d?)[/.](?P<second>\d\d?)[/.](?P<year>\d\d)",
    )
]


def timestamp_text(values: pa.Array) -> pa.Array:
    """Format timestamps. Those with a zone are given in UTC, with a Z."""
    moments = values.cast(pa.timestamp("us"), safe=False)
    seconds = pc.floor_temporal(moments, unit="second")
    text = seconds.cast(pa.timestamp("s")).cast(pa.string())
    if (fractional := pc.not_equal(moments, seconds)).true_count:
        text = pc.if_else(fractional, moments.cast(pa.string()), text)
    return pc.binary_join_element_wise(text, "Z", "") if values.type.tz else text


def quick_times(values: pa.Array) -> pa.Array | None:
    """Return canonical text if all values are ISO times of one kind, as is usual, or else None."""
    lengths = pc.min_max(pc.binary_length(values)).as_py()
    if lengths["min"] is None:
        return values
    if lengths["min"] < len("2024-01-02 03:04"):
        return None
    for zone in (None, "UTC"):
        try:
            # A cast that fails is slow to say so, and most that will fail do on the first value.
            values.drop_null()[:1].cast(pa.timestamp("us", zone))
            moments = values.cast(pa.timestamp("us", zone))
        except pa.ArrowInvalid:
            continue
        is_canonical = not zone and set(lengths.values()) == {19} and not may_hold(values, b"T")
        return values if is_canonical else timestamp_text(moments)
    return None


def canonical_times(values: pa.Array, date_order: str | None, is_birth: bool) -> pa.Array:
    encoded = values.dictionary_encode()
    spelled = pc.replace_substring_regex(encoded.dictionary, *_COMPACT)
    spelled = pc.replace_substring_regex(spelled, r"(:\d\d):([Z+-].*)?$", r"\1\2")
    day, clock, fraction, half, zone = pc.extract_regex(spelled, _PARTS).flatten()
    days = map_distinct(day, lambda text: _day(text, date_order, is_birth), pa.date32())
    moments = days.cast(pa.timestamp("us")).cast(pa.int64())
    for part, read in (
        (pc.binary_join_element_wise(clock, half, " "), _clock),
        (fraction, lambda digits: int(digits[:6].ljust(6, "0"))),
        (zone, _zone_shift),
    ):
        moments = pc.add(moments, map_distinct(part, read, pa.int64()))
    text = timestamp_text(moments.cast(pa.timestamp("us")))
    text = pc.binary_join_element_wise(text, pc.if_else(pc.equal(zone, ""), "", "Z"), "")
    text = pc.if_else(pc.equal(clock, ""), days.cast(pa.string()), text)
    unread = pc.is_null(text)
    if unread.true_count:
        text = pc.replace_with_mask(
            text, unread, _marked_unreadable(encoded.dictionary.filter(unread))
        )
    return text.take(encoded.indices)


def canonical_clocks(values: pa.Array) -> pa.Array:
    """Times of day, from a column of their own, as HH:MM:SS. A ? marks those not understood."""

    def canonical(text: str) -> str:
        if re.fullmatch(r"\d{1,4}|\d{6}", text, re.ASCII):
            digits = text.zfill(4)
            text = f"{digits[:2]}:{digits[2:4]}:{digits[4:] or '00'}"
        match = _CLOCK.fullmatch(text)
        time = _clock(f"{match['clock']} {match['half'] or ''}") if match else None
        if time is None:
            return f"?{text}"
        minutes, second = divmod(time // _SECOND, 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"

    return map_distinct(values, canonical)


def _marked_unreadable(unread: pa.Array) -> pa.Array:
    """Put ? before the text that a lenient cast would take for a time, such as `infinity`."""
    with duckdb.connect() as connection:
        marked = connection.from_arrow(pa.table({"text": unread})).select(
            "case when try_cast(text as timestamp) is null then text else '?' || text end"
        )
        return marked.to_arrow_table()[0].combine_chunks()


def _day(text: str, date_order: str | None, is_birth: bool) -> date | None:
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _DAYS)), None)
    # Two digits cannot say in which century someone was born.
    if not match or (is_birth and len(match["year"]) == 2):
        return None
    parts = match.groupdict()
    if "first" in parts:
        order = ("month", "day") if date_order == "month_first" else ("day", "month")
        parts.update(zip(order, (parts["first"], parts["second"]), strict=True))
    year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
    month = parts["month"].lower()
    named = (n for n, name in enumerate(_MONTHS.split(), 1) if name.startswith(month))
    try:
        return date(year, next(named, None) or int(month), int(parts["day"]))
    except ValueError:
        return None


def _clock(text: str) -> int | None:
    digits, _, half = text.partition(" ")
    hour, minute, second = map(int, [*re.findall(r"\d+", digits), 0, 0, 0][:3])
    if half:
        if hour > 12:
            return None
        hour = hour % 12 + (12 if half[0] in "pP" else 0)
    seconds = hour * 3600 + minute * 60 + second
    return seconds * _SECOND if minute < 60 and second < 60 and seconds <= 86400 else None


def _zone_shift(zone: str) -> int | None:
    offset = re.search(r"([-+])(\d\d??):?(\d\d)?$", zone)
    if not offset:
        return 0
    hours, minutes = int(offset[2]), int(offset[3] or 0)
    if hours > 14 or minutes > 59:
        return None
    return (hours * 60 + minutes) * 60 * _SECOND * (-1 if offset[1] == "+" else 1)
