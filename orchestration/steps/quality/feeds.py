"""Which feeds a site has never had, and so which scores must be withheld."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from orchestration.core.site import Site
from orchestration.warehouse import Warehouse
from scoring.faults import Fault

VITAL_SIGNS = ("heart_rate", "respiratory_rate", "spo2", "systolic_bp", "temperature")
# Feeds that any one of several concepts provides.
COMBINED = {
    "oxygen": ("oxygen_device", "oxygen_flow", "fio2"),
    "consciousness": ("alertness", "gcs"),
    "fever": ("fever", "temperature"),
}
# No entry is read as air. Over so long a stretch it more likely means that nobody sent them.
_OXYGEN_SILENCE = timedelta(days=30)
# Shifted dates scatter a few stays over years, so there the stretch must also hold many patients.
_PATIENTS_IN_SILENCE = 10


@dataclass(frozen=True)
class Span:
    first_at: datetime
    last_at: datetime


def span_of(feeds: Mapping[str, Span | None], names: tuple[str, ...]) -> Span | None:
    spans = [span for name in names if (span := feeds[name])]
    if not spans:
        return None
    return Span(min(span.first_at for span in spans), max(span.last_at for span in spans))


def absent_feeds(feeds: Mapping[str, Span | None]) -> dict[str, Fault]:
    spans = {**feeds, **{feed: span_of(feeds, names) for feed, names in COMBINED.items()}}
    faults = {
        feed: Fault(f"this site has no {feed} feed") for feed, span in spans.items() if span is None
    }
    if oxygen := spans["oxygen"]:
        faults["oxygen"] = Fault(
            "this site had no oxygen feed then",
            until=oxygen.first_at - _OXYGEN_SILENCE,
        )
    return faults


def feed_faults(
    site: Site, warehouse: Warehouse, feeds: Mapping[str, Span | None]
) -> dict[str, Fault]:
    """The absent feeds that withhold this run's scores."""
    faults = absent_feeds(feeds)
    if site.settings.input.shifted_dates and (until := faults["oxygen"].until):
        patients = warehouse.value(
            "select count(*) from {staging}.int_feed_spans"
            " where feed = 'spo2' and first_at < :until",
            until=until,
        )
        if patients < _PATIENTS_IN_SILENCE:
            del faults["oxygen"]
    return faults


def faults_as_text(faults: Mapping[str, Fault]) -> str:
    content = {feed: asdict(fault) for feed, fault in faults.items()}
    return json.dumps(content, sort_keys=True, default=str)
