"""What the operator reads about the findings in the feeds."""

from dataclasses import replace
from zoneinfo import ZoneInfo

from orchestration.core.times import shown
from orchestration.steps.quality.results import CheckResult
from scoring.feeds.causes import group_by_cause, is_outage, name_of
from scoring.feeds.checks import FEED_CHECKS
from scoring.feeds.findings import Finding, start_of

_OUTAGE_CHECKS = ("tables_delivered", "tables_not_empty", "vital_signs_fresh", "admissions_fresh")


def symptom(finding: Finding, zone: ZoneInfo) -> str:
    """Say what was seen, where and when."""
    what = FEED_CHECKS[finding.check_name].symptom.format(feed=finding.feed, seen=finding.seen)
    began = shown(start_of(finding.began), zone)
    if finding.ended is None:
        return f"{what}{_where(finding)}, since {began}."
    return f"{what}{_where(finding)}, from {began} to {shown(start_of(finding.ended), zone)}."


def describe(group: list[Finding], zone: ZoneInfo) -> str:
    """Give a group's first finding in full, name the others' feeds, and say what to do."""
    first = group[0]
    sentences = [symptom(first, zone)]
    _, *others = dict.fromkeys(finding.feed + _where(finding) for finding in group)
    if others:
        sentences.append(f"Also affected, probably by the same cause: {', '.join(sorted(others))}.")
    if first.withholds:
        sentences.append(f"The scores that depend on {'them' if others else 'it'} are withheld.")
    cure = FEED_CHECKS[first.check_name].cure
    accept = f"If the change is real: wardcast quality accept {name_of(group)} --reason …"
    return " ".join([*sentences, f"{cure}.", accept])


def with_summaries(
    results: list[CheckResult], findings: list[Finding], zone: ZoneInfo
) -> list[CheckResult]:
    """Give the failures that share a cause one summary, which is shown in place of them all."""
    outage = [each for each in results if each.check_name in _OUTAGE_CHECKS and not each.passed]
    summaries: dict[CheckResult, str] = {}
    for group in group_by_cause(findings):
        names = {finding.name for finding in group}
        related = outage if is_outage(group) else []
        summary = " ".join([*(each.message for each in related), describe(group, zone)])
        members = [*related, *(each for each in results if each.finding in names)]
        summaries |= dict.fromkeys(members, summary)
    return [replace(result, summary=summaries.get(result)) for result in results]


def _where(finding: Finding) -> str:
    names = [
        name or f"no named {kind}"
        for kind, _, name in (place.partition(":") for place in finding.places if place)
    ]
    return f" in {', '.join(names)}" if names else ""
