"""What the operator reads about the findings in the feeds."""

from zoneinfo import ZoneInfo

from orchestration.core.times import shown
from scoring.feeds.checks import FEED_CHECKS
from scoring.feeds.findings import Finding, start_of


def describe(finding: Finding, zone: ZoneInfo) -> str:
    """What, where, since when, and what to do."""
    check = FEED_CHECKS[finding.check_name]
    names = [
        name or f"no named {kind}"
        for kind, _, name in (place.partition(":") for place in finding.places if place)
    ]
    where = f" in {', '.join(names)}" if names else ""
    when = f"since {shown(start_of(finding.began), zone)}"
    if finding.ended is not None:
        when = f"from {when.removeprefix('since ')} to {shown(start_of(finding.ended), zone)}"
    return (
        f"{check.symptom.format(feed=finding.feed, seen=finding.seen)}{where}, {when}. "
        + ("The scores that depend on it are withheld. " if finding.withholds else "")
        + f"{check.cure}. If the change is real: wardcast quality accept {finding.name} --reason …"
    )
