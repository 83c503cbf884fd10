"""Taking back a mistaken as-of time."""

import getpass
from datetime import datetime

from orchestration.core.errors import ConfigurationError, NothingYetError
from orchestration.core.site import Site
from orchestration.core.times import now, shown
from orchestration.ledger.runs import last_publication
from orchestration.warehouse import Warehouse


def rewind(site: Site, warehouse: Warehouse, time: datetime | None, reason: str) -> datetime:
    """Let the next run be as of `time` or later. By default it is the as-of time before this one.

    Call inside a transaction.
    """
    if not reason.strip():
        raise ConfigurationError("Give a reason. It is kept with the rewind.")
    published = last_publication(warehouse)
    if not published:
        raise NothingYetError
    time = time or warehouse.value(
        "select max(as_of) from {ledger}.run_ends where status = 'published' and as_of < :as_of",
        as_of=published.as_of,
    )
    if time is None or time >= published.as_of:
        raise ConfigurationError(
            f"Name a time before {shown(published.as_of, site.settings.zone)}, which is "
            "the as-of time now."
        )
    warehouse.insert(
        "{ledger}.rewinds",
        rewind_id=rewind_count(warehouse) + 1,
        after_run=published.run_id,
        from_as_of=published.as_of,
        to_as_of=time,
        made_at=now(),
        made_by=getpass.getuser(),
        reason=reason.strip(),
    )
    # Otherwise a release that was promoted or rolled back meanwhile would wait until then.
    warehouse.execute(
        "update {ledger}.promotions set covers_after = :time where covers_after > :time", time=time
    )
    return time


def rewind_count(warehouse: Warehouse) -> int:
    return int(warehouse.value("select count(*) from {ledger}.rewinds"))
