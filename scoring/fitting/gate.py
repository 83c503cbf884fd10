"""Applying the limits that a release must meet before it is promoted. See docs/releases.md."""

from collections.abc import Iterator
from dataclasses import replace

from scoring.disclosure import counted
from scoring.evaluation.intervals import Estimate
from scoring.evaluation.sample_size import SampleSize, max_r_squared, riley_sample_size
from scoring.fitting import limits
from scoring.fitting.assessment import ACTIVE, NEWS2_AND_AGE, Assessment, Coverage, Performance
from scoring.fitting.limits import Check
from scoring.release import Release


def riley(parameters: int, mortality: float) -> SampleSize:
    expected = limits.EXPECTED_SHARE_OF_R_SQUARED * max_r_squared(mortality)
    return riley_sample_size(parameters, mortality, expected)


def enough_deaths(deaths: int) -> Check:
    return _at_least(limits.DEVELOPMENT_SIZE, deaths, limits.MIN_DEATHS, "deaths")


def enough_admissions(admissions: int, needed: SampleSize) -> Check:
    return _at_least(
        limits.DEVELOPMENT_SIZE, admissions, needed.minimum, "admissions", " (Riley's minimum)"
    )


def _at_least(name: str, count: int, needed: int, unit: str, source: str = "") -> Check:
    finding = f"{counted(count)} {unit}" + ", too small" * (count < needed)
    return Check(name, count >= needed, finding, f"at least {needed:,} {unit}{source}")


def judge(release: Release, assessment: Assessment, development: Check | None) -> list[Check]:
    """Apply every limit. `development` is the check of the sample size, for a local release."""
    needed = limits.MIN_HELD_OUT_DEATHS if development else limits.MIN_DEATHS
    checks = [development] if development else []
    checks.append(_at_least(limits.TEST_SIZE, assessment.overall.deaths, needed, "deaths"))
    if assessment.coverage:
        checks += _coverage(assessment.coverage)
    if assessment.overall.measures:
        checks += _performance(release, assessment)
        if release.gives_risks:
            checks.append(_subgroups(assessment))
    elif assessment.overall.deaths >= needed:
        checks.append(Check("Discrimination", False, "too few survivors", "a larger test sample"))
    if assessment.must_match_active:
        active = assessment.comparators[ACTIVE]
        checks += _no_worse(active, limits.AGAINST_ACTIVE, *limits.GAIN_OVER_ACTIVE)
    if (as_of := assessment.as_of) and as_of.overall.deaths >= limits.MIN_HELD_OUT_DEATHS:
        checks += [
            replace(check, name=f"{check.name}, at as-of times")
            for check in _performance(release, as_of)
        ]
    if release.horizon_hours != (shown := release.specification.horizon_hours):
        finding = f"{release.horizon_hours:g} hours"
        limit = f"the {shown} hours that the ward board shows"
        checks.append(Check("Horizon", False, finding, limit))
    return checks


def _coverage(coverage: Coverage) -> Iterator[Check]:
    limit = f"at least {limits.MIN_SHARE_SCORED:.0%} of those with data to go on"
    for name, share in {
        limits.SHARE_SCORED: coverage.rows,
        "Deaths scored": coverage.deaths,
    }.items():
        yield Check(name, share >= limits.MIN_SHARE_SCORED, f"{share:.1%}", limit)


def _performance(release: Release, assessment: Assessment) -> Iterator[Check]:
    fitting, measures = release.specification.fitting, assessment.overall.measures
    if not measures:
        return
    auroc, lowest = measures["auroc"], fitting.min_auroc - limits.AUROC_MARGIN
    yield Check(
        "Discrimination",
        auroc.value >= fitting.min_auroc and auroc.low >= lowest,
        f"AUROC {interval(auroc)}",
        f"at least {fitting.min_auroc:.2f}, with an interval above {lowest:.2f}",
    )
    if not release.gives_risks:
        return
    yield _calibration("Observed over expected deaths", measures.get("observed_over_expected"))
    yield _calibration("Calibration slope", measures.get("calibration_slope"))
    if fitting.orders_the_board:
        comparator = assessment.comparators.get(NEWS2_AND_AGE, Performance(0, 0, {}))
        yield from _no_worse(comparator, "against NEWS2 and age", *limits.GAIN_OVER_NEWS2)


def _calibration(name: str, ratio: Estimate | None) -> Check:
    (low, high), (lowest, highest) = limits.CALIBRATION_LIMITS, limits.CALIBRATION_BOUNDS
    limit = f"{low:g} to {high:g}, with an interval within {lowest:g} to {highest:g}"
    if ratio is None:
        return Check(name, False, "cannot be estimated", limit)
    passed = low <= ratio.value <= high and lowest <= ratio.low and ratio.high <= highest
    return Check(name, passed, interval(ratio), limit)


def _subgroups(assessment: Assessment) -> Check:
    found = [
        f"{grouping}, {name}: {interval(ratio)}"
        for grouping, groups in assessment.subgroups.items()
        for name, group in groups.items()
        if (ratio := group.measures.get("observed_over_expected"))
        and ratio.value > limits.MAX_SUBGROUP_RATIO
        and ratio.low > 1
    ]
    limit = (
        f"none with over {limits.MAX_SUBGROUP_RATIO:g} deaths for each one expected, beyond chance"
    )
    return Check("Risks too low in a subgroup", not found, "; ".join(found) or "none", limit)


def _no_worse(
    comparator: Performance, against: str, least: float, lowest: float
) -> Iterator[Check]:
    limit = f"at least {least:g}, with an interval above {lowest:g}".replace("-", "−")
    if not comparator.measures:
        yield Check(f"AUROC {against}", False, "cannot be estimated", limit)
    for measure, name in {"auroc_gain": "AUROC", "scaled_brier_gain": "Scaled Brier score"}.items():
        if gain := comparator.measures.get(measure):
            passed = gain.value >= least and gain.low >= lowest
            yield Check(f"{name} {against}", passed, interval(gain, "+.3f"), limit)


def interval(estimate: Estimate, form: str = ".2f") -> str:
    """Such as "0.86 (0.83 to 0.88)"."""
    value, low, high = (format(x, form) for x in (estimate.value, estimate.low, estimate.high))
    text = value if "nan" in low else f"{value} ({low} to {high})"
    return text.replace("-", "−").replace("+nan", "–").replace("nan", "–")
