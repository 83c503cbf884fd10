"""What each check measures, its limits, and what it tells the operator when it fails."""

from collections.abc import Callable
from datetime import datetime

from orchestration.core.settings import Settings
from orchestration.core.times import duration, shown
from orchestration.steps.quality import reversals
from orchestration.steps.quality.generated import GENERATED
from orchestration.steps.quality.measures import Check, Measure
from orchestration.steps.quality.profile import Profile
from orchestration.steps.quality.stays import STAY_CHECKS

# Fewer admissions and discharges than this can fail to happen by chance: e⁻¹⁰ is 1 in 22,000.
_SURPRISING_MOVEMENTS = 10


def _single(
    value: Callable[[Profile], float],
    failure: Callable[[Profile], str],
    since: Callable[[Profile], datetime | None] = lambda profile: None,
) -> Callable[[Profile, Settings], list[Measure]]:
    return lambda profile, _: [Measure(value(profile), failure(profile), since=since(profile))]


def _vital_signs_limit(profile: Profile, settings: Settings) -> float | None:
    # With shifted dates the patients share no calendar, so a quiet hospital means nothing.
    return None if settings.input.shifted_dates else settings.checks.vital_signs_stale_hours


def _admissions_limit(profile: Profile, settings: Settings) -> float | None:
    if settings.input.shifted_dates or not profile.usual_daily_movements:
        return None
    surprising_hours = 24 * _SURPRISING_MOVEMENTS / profile.usual_daily_movements
    return max(settings.checks.admissions_stale_hours, surprising_hours)


def _commonest_rejections(profile: Profile) -> str:
    commonest = profile.rejections[:3]
    counts = ", ".join(
        f"{row['row_count']:,} {row['table_name']} for {row['reason']}" for row in commonest
    )
    if any(row["reason"] == "future_time" for row in commonest):
        return f"{counts} (if the dates are shifted, set input.shifted_dates in wardcast.toml)"
    return counts


def _reversals(profile: Profile, settings: Settings) -> list[Measure]:
    found = profile.reversals
    excess = found.excess(settings.checks)
    return [Measure(excess, found.describe(), finding=found.finding if excess else None)]


def _stray_times(profile: Profile, settings: Settings) -> list[Measure]:
    if not profile.stray_at:
        return []
    last = shown(profile.stray_at, settings.zone)
    message = (
        f"Some events lie far ahead of all others, the last at {last}. The as-of time has not "
        "followed them, so no score sees them. Correct their times or, if they are true, use "
        "--as-of."
    )
    return [Measure(1, message)]


def _feature_range(column: str, highest: float) -> Check:
    return Check(
        f"{column}_in_range",
        "landmark_features",
        "plausibility",
        "block",
        f"Every inpatient's {column} lies between 0 and {highest:g}.",
        _single(
            lambda profile: (~profile.current_features[column].dropna().between(0, highest)).sum(),
            lambda profile: (
                f"Some inpatients' {column} is impossible. Run again with --full-refresh."
            ),
        ),
    )


CHECKS = (
    Check(
        "has_admissions",
        "admissions",
        "completeness",
        "block",
        "At least one admission was accepted by the as-of time.",
        _single(
            lambda profile: profile.admissions,
            lambda profile: (
                "No admission was accepted by the as-of time. Check that time, the admissions "
                f"files and marts.rejected_rows. {_commonest_rejections(profile)}"
            ).strip(),
        ),
        lowest=1,
        highest=lambda profile, settings: None,
    ),
    Check(
        "tables_delivered",
        "input",
        "completeness",
        "block",
        "While patients are in hospital, the input holds admissions and observations.",
        _single(
            lambda profile: len(profile.missing_tables),
            lambda profile: (
                f"The input folder has no file of {' or '.join(profile.missing_tables)}, with "
                f"{profile.census:,} patients in hospital. Deliver it, and run again."
            ),
            lambda profile: profile.published_as_of,
        ),
    ),
    Check(
        "tables_not_empty",
        "input",
        "completeness",
        "block",
        "While patients are in hospital, the last admissions and observations were not empty.",
        _single(
            lambda profile: len(profile.empty_tables),
            lambda profile: (
                f"The last delivery of {' and '.join(profile.empty_tables)} was empty, with "
                f"{profile.census:,} patients in hospital. Deliver its rows, and run again."
            ),
            lambda profile: profile.published_as_of,
        ),
    ),
    Check(
        "vital_signs_fresh",
        "observations",
        "completeness",
        "block",
        "While patients are in hospital, the newest vital signs are recent.",
        _single(
            lambda profile: profile.vital_signs_silent_hours,
            lambda profile: (
                f"Vital signs are stale: none for {duration(profile.vital_signs_silent_hours)}, "
                f"with {profile.census:,} patients in hospital. Deliver newer observations or, to "
                "score old data, use --as-of."
            ),
            lambda profile: profile.vital_signs_at,
        ),
        highest=_vital_signs_limit,
    ),
    Check(
        "admissions_fresh",
        "admissions",
        "completeness",
        "block",
        "Admissions and discharges have not stopped for longer than chance allows.",
        _single(
            lambda profile: profile.admissions_silent_hours,
            lambda profile: (
                "Admissions are stale: nobody has come or gone for "
                f"{duration(profile.admissions_silent_hours)}, where about "
                f"{profile.usual_daily_movements:.0f} do each day. Deliver newer admissions."
            ),
            lambda profile: profile.movement_at,
        ),
        highest=_admissions_limit,
    ),
    Check(
        reversals.CHECK_NAME,
        "admissions",
        "plausibility",
        "block",
        "The new loads reopen few ended stays, and undo few deaths.",
        _reversals,
    ),
    Check(
        "no_stray_times",
        "input",
        "plausibility",
        "warn",
        "No event lies so far ahead of the others that the as-of time did not follow it.",
        _stray_times,
    ),
    Check(
        "inpatients_have_features",
        "landmark_features",
        "completeness",
        "block",
        "Every inpatient has a row of features at the as-of time.",
        _single(
            lambda profile: (profile.current_features["prediction_time"] != profile.as_of).sum(),
            lambda profile: (
                "Some inpatients have no current features. Run again with --full-refresh."
            ),
        ),
    ),
    _feature_range("heart_rate_mean", 350),
    _feature_range("respiratory_rate_min", 150),
    _feature_range("sf_ratio_min", 477),
    _feature_range("news2", 20),
    Check(
        "bedside_feeds_present",
        "observations",
        "completeness",
        "withhold",
        "The site has sent each vital sign, oxygen and consciousness.",
        _single(
            lambda profile: len(profile.missing_feeds),
            lambda profile: (
                f"This site has never sent {', '.join(profile.missing_feeds)}, so the scores that "
                "need them are withheld. Add them to the extract, or map their codes in codes.csv."
            ),
        ),
    ),
    Check(
        "few_rows_rejected",
        "input",
        "conformance",
        "warn",
        "Only a small share of each table's rows is set aside.",
        _single(
            lambda profile: profile.rejected_share,
            lambda profile: (
                f"{profile.rejected_share:.0%} of one table's rows are set aside: "
                f"{_commonest_rejections(profile)}. marts.rejected_rows gives each row "
                "and the cure."
            ),
        ),
        highest=lambda profile, settings: settings.checks.rejected_share_warning,
    ),
    *STAY_CHECKS,
    *GENERATED,
)
