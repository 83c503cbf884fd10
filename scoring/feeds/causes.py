"""Grouping the findings that probably share a cause, as when one interface stops."""

import hashlib

from scoring.feeds.checks import FEED_CHECKS
from scoring.feeds.findings import Finding

_MISSING_ENTRIES = {
    *("vital_signs_complete", "vital_signs_continuous", "wards_reporting"),
    *("feeds_arriving", "patients_moving"),
}
# The start of a fault in a sparse feed is uncertain by about this much.
_SAME_START_HOURS = 48


def group_by_cause(findings: list[Finding]) -> list[list[Finding]]:
    """Group findings of one kind that began at about the same time, and overlap.

    Those that go on are kept apart from those that have ended. Groups come oldest first, and each
    opens with its gravest finding.
    """
    groups: list[list[Finding]] = []
    for finding in sorted(findings, key=lambda each: each.began):
        group = next((each for each in groups if _belongs(finding, each)), None)
        if group is None:
            groups.append([finding])
        else:
            group.append(finding)
    return [sorted(group, key=_gravest_first) for group in groups]


def name_of(group: list[Finding]) -> str:
    """Return the name by which a group, or a lone finding, can be accepted."""
    if len(group) == 1:
        return group[0].name
    names = " ".join(sorted(finding.name for finding in group))
    return f"group-{hashlib.sha256(names.encode()).hexdigest()[:6]}"


def is_outage(group: list[Finding]) -> bool:
    """Whether the whole site's vital signs or admissions are still missing."""
    return _kind(group[0]) == ("missing", True) and any(
        finding.feed in ("vital_signs", "admissions") and not finding.place for finding in group
    )


def _kind(finding: Finding) -> tuple[str, bool]:
    name = "missing" if finding.check_name in _MISSING_ENTRIES else finding.check_name
    return name, finding.ended is None


def _belongs(finding: Finding, group: list[Finding]) -> bool:
    return (
        _kind(finding) == _kind(group[0])
        and finding.began - group[0].began <= _SAME_START_HOURS
        and any(finding.began < each.until for each in group)
    )


def _gravest_first(finding: Finding) -> tuple[bool, bool, int, str]:
    blocks = FEED_CHECKS[finding.check_name].severity == "block"
    return not finding.withholds, not blocks, finding.noticed, finding.name
