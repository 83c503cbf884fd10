"""The checks that are made for each table of the contract, and for each check on the feeds."""

from orchestration.core.settings import Settings
from orchestration.core.times import shown
from orchestration.ingest.contract import CONTRACT
from orchestration.steps.quality.measures import Check, Measure
from orchestration.steps.quality.messages import describe
from orchestration.steps.quality.profile import Profile
from orchestration.steps.quality.results import Category, Severity
from scoring.feeds.checks import FEED_CHECKS, FeedCheck
from scoring.feeds.findings import Finding, hour_of, start_of

_KEYS = ("missing_id", "conflicting_rows")
_REFERENCES = ("admission_not_found",)
_TIMES = ("future_time", "ends_before_start", "contradictory_outcome")
# A handful of bad rows is a large share of a small table's day, and says nothing of its feed.
_FEW_ROWS = 10


def _rejections(name: str, category: Category, rule: str, reasons: tuple[str, ...]) -> Check:
    """With no `reasons`, it takes those that the other checks leave."""

    def measures(profile: Profile, settings: Settings) -> list[Measure]:
        since, found = profile.published_as_of, []
        when = f"since {shown(since, settings.zone)}" if since else "so far"
        for table in CONTRACT:
            rows = profile.account_changes[profile.account_changes["table_name"] == table.name]
            chosen = rows["reason"].isin(reasons or _KEYS + _REFERENCES + _TIMES) == bool(reasons)
            bad = rows[chosen & (rows["disposition"] == "rejected")]
            count, total = bad["added"].clip(lower=0).sum(), rows["added"].sum()
            if count < _FEW_ROWS:
                continue
            usual = bad["earlier"].sum() / max(rows["earlier"].sum(), 1)
            commonest = bad.sort_values(["added", "reason"])["reason"].iloc[-1]
            message = (
                f"{count:,} rows of {table.name} were set aside {when}, mostly for {commonest}. "
                "marts.rejected_rows gives each row and the cure."
            )
            excess = max(count / max(total, count) - usual, 0)
            found.append(Measure(excess, message, table.name, since=since))
        return found

    return Check(
        name,
        "input",
        category,
        "warn",
        f"In each table, about as many new rows as usual {rule}.",
        measures,
        highest=lambda profile, settings: settings.checks.rejected_share_warning,
    )


def _unaccounted(profile: Profile, settings: Settings) -> list[Measure]:
    return [
        Measure(
            abs(rows),
            f"The account of {table} has {abs(rows):,} rows {'fewer' if rows > 0 else 'more'} than "
            "were read. Run again with --full-refresh. If that does not clear it, the raw table "
            "was changed outside wardcast: restore it.",
            table,
            # Elsewhere the sum also rests on a site's own SQL, which may drop rows on purpose.
            severity=None if settings.input.source == "native" else "warn",
        )
        for table, rows in profile.unaccounted_rows.items()
    ]


def _watching(check: FeedCheck) -> Check:
    def severity(finding: Finding, profile: Profile) -> Severity:
        if not finding.withholds:
            return "warn"
        is_everywhere_now = finding.ended is None and not finding.confined_to and profile.census
        return check.severity if is_everywhere_now else "withhold"

    def measures(profile: Profile, settings: Settings) -> list[Measure]:
        """The hours that each fault has lasted."""
        return [
            Measure(
                min(finding.until, hour_of(profile.as_of) + 1) - finding.began,
                describe(finding, settings.zone),
                finding.feed,
                severity(finding, profile),
                start_of(finding.began),
                finding.name,
            )
            for finding in profile.findings
            if finding.check_name == check.name and profile.as_of
        ]

    subject = min(check.feeds) if len(check.feeds) == 1 else "feeds"
    return Check(check.name, subject, check.category, check.severity, check.description, measures)


GENERATED = (
    Check(
        "rows_accounted_for",
        "input",
        "completeness",
        "block",
        "In each table, rows in = used + duplicate + superseded + not needed + rejected.",
        _unaccounted,
    ),
    _rejections("keys_valid", "conformance", "have a whole key of their own", _KEYS),
    _rejections("references_found", "conformance", "name a known admission", _REFERENCES),
    _rejections("times_in_order", "plausibility", "have their times in order", _TIMES),
    _rejections("values_readable", "conformance", "have a usable code, unit and value", ()),
    *map(_watching, FEED_CHECKS.values()),
)
