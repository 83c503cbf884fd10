"""Numbers as people write them, to text with a decimal point and no thousands marks."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from orchestration.ingest.reading.cells import map_distinct, may_hold, without

_SIGN = r"(?:[<>]=?|[≤≥])? ?[-+]?"
# Either a decimal or a thousand and more: only the rest of the file can say which.
EITHER = {mark: rf"^{_SIGN}[1-9]\d{{0,2}}[{mark}]\d{{3}}$" for mark in ".,"}
# A flag or a unit may follow, as in 1.234 H. Staging would take that point for a decimal one.
_SUFFIX = r" ?[A-DF-Za-df-zµ°%*!(].*"
EITHER["."] = EITHER["."].removesuffix("$") + f"({_SUFFIX})?$"
DECIMAL = {mark: rf"^{_SIGN}[\d.,' ]*[{mark}](\d{{1,2}}|\d{{4,}})$|^0[{mark}]\d+$" for mark in ".,"}

_SPACES = " '’\xa0\u202f\u2009"
_NUMBER = re.compile(
    rf"(?P<bound>[<>]=?|[≤≥])?\s*(?P<sign>[-+−]?)(?P<digits>[0-9.,{_SPACES}]*[0-9])"
    r"(?P<power>[eE][-+]?[0-9]+)?"
)
_BOUNDS = {"≤": "<=", "≥": ">="}
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，＜＞－", "0123456789.,<>-")
# A value needs rewriting only if it has one of these, or a character that starts with one.
_ODD_BYTES = b", '+\xc2\xe2\xef"


def float_text(values: pa.Array, exact_below: float = 2.0**53) -> pa.Array:
    """Format floats. Whole ones, which may be ids, are in full while every digit is exact."""
    if values.type != pa.float64():
        values, exact_below = values.cast(pa.string()).cast(pa.float64()), 2.0**24
    whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), exact_below))
    integers = pc.if_else(whole, values, None).cast(pa.int64()).cast(pa.string())
    return without(pc.coalesce(integers, values.cast(pa.string())), pc.is_nan(values))


def canonical_numbers(values: pa.Array, decimal_mark: str | None) -> pa.Array:
    """Rewrite numbers, and leave other text. With no mark given, each must show its own."""
    if decimal_mark != "," and not may_hold(values, _ODD_BYTES):
        return values
    return map_distinct(values, lambda text: _canonical(text, decimal_mark))


def _canonical(text: str, decimal_mark: str | None) -> str:
    number = _NUMBER.fullmatch(text.translate(_FULL_WIDTH))
    if not number:
        suffixed = decimal_mark == "," and re.fullmatch(rf"({_SIGN}[0-9.,]+)({_SUFFIX})", text)
        return _canonical(suffixed[1], decimal_mark) + suffixed[2] if suffixed else text
    for mark in ",." if decimal_mark == "," else ".,":
        if digits := _with_point(number["digits"], mark):
            bound = _BOUNDS.get(number["bound"], number["bound"] or "")
            sign = "-" if number["sign"] in ("-", "−") else ""
            return bound + sign + digits + (number["power"] or "")
    return text


def _with_point(digits: str, mark: str) -> str | None:
    whole, _, fraction = digits.partition(mark)
    if fraction and not fraction.isdigit():
        return None
    if not re.fullmatch(r"\d*|[1-9]\d{0,2}(\D)\d{3}(\1\d{3})*", whole):
        return None
    return re.sub(r"\D", "", whole) + (f".{fraction}" if fraction else "")
