"""Public holidays, by the ISO 3166 code of a country or of one of its regions."""

from collections.abc import Iterable
from datetime import date
from importlib.resources import files

NO_HOLIDAYS = "none"


def public_holidays(place: str, years: Iterable[int]) -> frozenset[date]:
    """`place` is such as "DE" or "GB-ENG". Raises ValueError if it has no calendar."""
    if place == NO_HOLIDAYS:
        return frozenset()
    # Slow to import, and every command reads the settings.
    from holidays import country_holidays

    country, _, region = place.partition("-")
    try:
        return frozenset(country_holidays(country, region or None, years))
    except NotImplementedError:
        raise ValueError(
            f'use the ISO 3166 code of a country or region, such as "GB-ENG", or "{NO_HOLIDAYS}"'
        ) from None


def country_of(timezone: str) -> str:
    """Return the code of the zone's country, or `NO_HOLIDAYS` for a zone such as UTC."""
    zones = files("tzdata").joinpath("zoneinfo", "zone.tab").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in zones.splitlines() if not line.startswith("#"))
    return next((row[0] for row in rows if row[2] == timezone), NO_HOLIDAYS)
