"""The limits that a release's evidence must meet before it is promoted. See docs/releases.md."""

from collections.abc import Iterator
from dataclasses import dataclass

from scoring.disclosure import counted
from scoring.evaluation.intervals import Estimate
from scoring.evaluation.sample_size import SampleSize, max_r_squared, riley_sample_size
from scoring.fitting.assessment import ACTIVE, Assessment, Performance
from scoring.release import Release

DEVELOPMENT_SIZE, TEST_SIZE = "Development sample", "Test sample"
MIN_DEATHS = 100
MIN_HELD_OUT_DEATHS = 30
# Outside the first range a ratio fails if its interval excludes 1; outside the second, always.
CALIBRATION_LIMITS, CALIBRATION_BOUNDS = (0.7, 1.4), (0.5, 2.0)
MAX_LOSS = 0.01
# The share of the largest Cox-Snell R² that an AUROC of about 0.85 gives, as in the papers.
EXPECTED_SHARE_OF_R_SQUARED = 0.3


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    finding: str
    limit: str

    @property
    def refusal(self) -> str:
        return f"{self.name}: {self.finding}; it needs {self.limit}."


def riley(parameters: int, mortality: float) -> SampleSize:
    expected = EXPECTED_SHARE_OF_R_SQUARED * max_r_squared(mortality)
    return riley_sample_size(parameters, mortality, expected)


def enough_deaths(deaths: int) -> Check:
    return _at_least(DEVELOPMENT_SIZE, deaths, MIN_DEATHS, "deaths")


def enough_admissions(admissions: int, needed: SampleSize) -> Check:
    return _at_least(
        DEVELOPMENT_SIZE, admissions, needed.minimum, "admissions", " (Riley's minimum)"
    )


def _at_least(name: str, count: int, needed: int, unit: str, source: str = "") -> Check:
    finding = f"{counted(count)} {unit}" + ", too small" * (count < needed)
    return Check(name, count >= needed, finding, f"at least {needed:,} {unit}{source}")


def judge(release: Release, assessment: Assessment, development: Check | None) -> list[Check]:
    """Apply every limit. `development` is the check of the sample size, for a local release."""
    needed = MIN_HELD_OUT_DEATHS if development else MIN_DEATHS
    checks = [development] if development else []
    checks.append(_at_least(TEST_SIZE, assessment.overall.deaths, needed, "deaths"))
    if measures := assessment.overall.measures:
        least, auroc = release.specification.fitting.min_auroc, measures["auroc"]
        finding = f"AUROC {interval(auroc)}"
        checks.append(
            Check("Discrimination", auroc.value >= least, finding, f"at least {least:.2f}")
        )
        if release.gives_risks:
            checks += [
                _calibration(
                    "Observed over expected deaths", measures.get("observed_over_expected")
                ),
                _calibration("Calibration slope", measures.get("calibration_slope")),
            ]
    elif checks[-1].passed:
        checks.append(Check("Discrimination", False, "too few survivors", "a larger test sample"))
    if comparator := assessment.comparators.get(ACTIVE):
        checks += _no_worse(comparator)
    if release.horizon_hours != (shown := release.specification.horizon_hours):
        finding = f"{release.horizon_hours:g} hours"
        limit = f"the {shown} hours that the ward board shows"
        checks.append(Check("Horizon", False, finding, limit))
    return checks


def _calibration(name: str, ratio: Estimate | None) -> Check:
    (low, high), (lowest, highest) = CALIBRATION_LIMITS, CALIBRATION_BOUNDS
    limit = f"{low:g} to {high:g}, or {lowest:g} to {highest:g} with an interval that includes 1"
    if ratio is None:
        return Check(name, False, "cannot be estimated", limit)
    may_be_chance = lowest <= ratio.value <= highest and ratio.low <= 1 <= ratio.high
    return Check(name, low <= ratio.value <= high or may_be_chance, interval(ratio), limit)


def _no_worse(comparator: Performance) -> Iterator[Check]:
    limit = f"no loss that is both over {MAX_LOSS:g} and beyond chance"
    for measure, name in {"auroc_gain": "AUROC", "scaled_brier_gain": "Scaled Brier score"}.items():
        if gain := comparator.measures.get(measure):
            is_worse = gain.value < -MAX_LOSS and gain.high < 0
            finding = interval(gain, "+.3f")
            yield Check(f"{name} against the release in use", not is_worse, finding, limit)


def interval(estimate: Estimate, form: str = ".2f") -> str:
    """Such as "0.86 (0.83 to 0.88)"."""
    value, low, high = (format(x, form) for x in (estimate.value, estimate.low, estimate.high))
    text = value if "nan" in low else f"{value} ({low} to {high})"
    return text.replace("-", "−").replace("+nan", "–").replace("nan", "–")
