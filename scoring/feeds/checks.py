"""The checks against a site's own history: each one's feeds, detector and wording."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from scoring.feeds.detectors import (
    LONGEST_WINDOW,
    Detector,
    Level,
    Spread,
    TypicalLevel,
    Unusable,
    Volume,
)
from scoring.feeds.findings import Finding
from scoring.feeds.names import CONCEPT_KINDS, TABLE_FEEDS, TIME_FEEDS
from scoring.feeds.rhythm import Rhythm
from scoring.feeds.thresholds import FeedThresholds
from scoring.feeds.typical_levels import TYPICAL_LEVELS

Severity = Literal["block", "withhold", "warn"]
# As in OHDSI's DataQualityDashboard.
Category = Literal["conformance", "completeness", "plausibility"]

_CONCEPTS = frozenset(CONCEPT_KINDS)
# An epidemic rightly moves what is given to patients, and what is coded about them.
_MEASURED = frozenset(
    {concept for concept, kind in CONCEPT_KINDS.items() if kind != "coded"} | {"alertness"}
) - {"fio2", "oxygen_flow"}
# On a normal day, most patients may have the same grade or lie below the limit of detection.
_OFTEN_ALIKE = {
    *("alertness", "comorbidity_count", "gcs", "eosinophils", "d_dimer", "procalcitonin"),
    *("troponin", "ifn_gamma", "il10", "il1b", "il6", "tnf_alpha"),
}
_DAYS = (24, 72, LONGEST_WINDOW)


@dataclass(frozen=True)
class FeedCheck:
    name: str
    category: Category
    severity: Severity
    description: str
    feeds: frozenset[str]
    detector: Callable[[FeedThresholds, str], Detector | Rhythm]
    """Makes the detector for one feed."""
    symptom: str
    """What a finding says, with its figure."""
    cure: str
    reason: str = ""
    """What a withheld score says. It holds no figure, whose drift would revise the score."""
    loses_values: bool = True
    """Whether values are missing, rather than wrong."""
    whole_site: bool = True
    each_part: bool = True

    def applies_to(self, place: str) -> bool:
        # Patients with no named ward or hospital are checked with the whole site.
        return self.each_part and not place.endswith(":") if place else self.whole_site


def _falls(settings: FeedThresholds, feed: str) -> Detector:
    return Volume(settings.feed_lowest_share, settings.standard_errors, _DAYS)


def _vital_signs_fall(share: float, settings: FeedThresholds, *windows: int) -> Volume:
    return Volume(share, settings.standard_errors, windows, is_routine=True)


def _shifts(settings: FeedThresholds, *windows: int) -> Detector:
    return Level(settings.level_shift_deviations, settings.standard_errors, windows)


_ALL = (
    FeedCheck(
        "vital_signs_complete",
        "completeness",
        "block",
        "The site's patients have about as many vital signs as usual.",
        frozenset({"vital_signs"}),
        lambda settings, feed: _vital_signs_fall(settings.vital_signs_lowest_share, settings, 24),
        "Vital signs fell to {seen:.0%} of a quiet day's",
        "Look for a file that was cut short, and deliver the missing rows",
        "vital signs were missing from the feed",
        each_part=False,
    ),
    FeedCheck(
        "wards_reporting",
        "completeness",
        "withhold",
        "Each ward with patients sends vital signs.",
        frozenset({"vital_signs"}),
        lambda settings, feed: replace(
            _vital_signs_fall(settings.feed_lowest_share, settings, 12, 24), is_ward=True
        ),
        "Vital signs fell to {seen:.0%} of a quiet day's",
        "Check the ward's charting and its interface, and deliver the missing rows",
        "vital signs were missing from the feed",
        whole_site=False,
    ),
    FeedCheck(
        "feeds_arriving",
        "completeness",
        "withhold",
        "Each test, sign and table that the site sends keeps arriving.",
        _CONCEPTS | set(TABLE_FEEDS),
        _falls,
        "Entries of {feed} fell to {seen:.0%} of a quiet day's",
        "Look for a stopped interface or a changed code, and deliver the missing rows",
        "{feed} was missing from the feed",
    ),
    FeedCheck(
        "feeds_usable",
        "conformance",
        "withhold",
        "No test or sign has many more unusable values than usual.",
        _CONCEPTS,
        lambda settings, feed: Unusable(
            settings.feed_unusable_share, settings.standard_errors, (6, *_DAYS)
        ),
        "{seen:.0%} of the values of {feed} were zero or set aside",
        "See marts.rejected_rows for the cause, and deliver the rows again or mend codes.csv",
        "many values of {feed} could not be used",
    ),
    FeedCheck(
        "levels_steady",
        "plausibility",
        "withhold",
        "Each test and sign keeps its usual level.",
        _MEASURED,
        lambda settings, feed: _shifts(settings, 6, 24, 72),
        "Values of {feed} moved to {seen:.3g} times their usual level",
        "Look for a changed unit, assay or column, and deliver the rows again, corrected",
        "{feed} had shifted from its usual level",
        loses_values=False,
    ),
    FeedCheck(
        "levels_typical",
        "plausibility",
        "withhold",
        "Each new test and sign has a level that a hospital could have.",
        frozenset(TYPICAL_LEVELS),
        lambda settings, feed: TypicalLevel(
            1, settings.standard_errors, _DAYS, *TYPICAL_LEVELS[feed]
        ),
        "Values of {feed} were about {seen:.2g} times a typical hospital's",
        "Look for a wrong unit or column in the extract or codes.csv",
        "{feed} was far from any hospital's level",
        loses_values=False,
    ),
    FeedCheck(
        "values_vary",
        "plausibility",
        "withhold",
        "No test or sign has the same value for everyone.",
        _MEASURED - _OFTEN_ALIKE,
        lambda settings, feed: Spread(0.05, settings.standard_errors, (6, 12, 20)),
        "Every patient had the same {feed}",
        "Look for a default value in the extract, and deliver the rows again, corrected",
        "{feed} was stuck at one value",
        loses_values=False,
    ),
    FeedCheck(
        "clocks_steady",
        "plausibility",
        "withhold",
        "Vital signs and blood samples are timed at the usual hours of the day.",
        frozenset(TIME_FEEDS),
        lambda settings, feed: Rhythm(settings.standard_errors, feed == "vital_sign_times"),
        "The daily rhythm of {feed} moved by about {seen:+.0f} hours",
        "Check the extract's clock and time zone, withdraw the loads with wrong times, and "
        "deliver them again, corrected",
        "{feed} had shifted by hours, as with a wrong clock",
    ),
    FeedCheck(
        "vital_signs_continuous",
        "plausibility",
        "warn",
        "Vital signs do not pause for hours at a time of day when they usually come.",
        frozenset({"vital_signs"}),
        lambda settings, feed: _vital_signs_fall(0.1, settings, 3, 6),
        "Vital signs paused",
        "Check the extract's clock and time zone, and that its file is whole",
        each_part=False,
    ),
    FeedCheck(
        "report_delay_steady",
        "plausibility",
        "warn",
        "Blood results take about as long as usual from sampling to report.",
        frozenset({"report_delay"}),
        lambda settings, feed: _shifts(settings, 24, 72),
        "Blood results took {seen:.3g} times as long as usual from sampling to report",
        "Check the clocks and time zones of observed_at and available_at",
        loses_values=False,
    ),
    FeedCheck(
        "patients_moving",
        "completeness",
        "warn",
        "Admissions and discharges each keep arriving.",
        frozenset({"admissions", "discharges"}),
        _falls,
        "The number of {feed} fell to {seen:.0%} of a quiet day's",
        "Check that the admissions extract holds both new and changed rows",
    ),
)
FEED_CHECKS = {check.name: check for check in _ALL}


def severity_of(finding: Finding, census: int) -> Severity:
    """A finding blocks only while it goes on, unconfined, with patients in hospital."""
    if not finding.withholds:
        return "warn"
    is_widespread = finding.ended is None and not finding.confined_to and census
    return FEED_CHECKS[finding.check_name].severity if is_widespread else "withhold"
