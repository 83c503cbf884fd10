"""The limits for promotion, and the record of one that was applied. Quick to import."""

from dataclasses import dataclass

DEVELOPMENT_SIZE, TEST_SIZE, SHARE_SCORED = "Development sample", "Test sample", "Patients scored"
AGAINST_ACTIVE = "against the release in use"
MIN_DEATHS = 100
MIN_HELD_OUT_DEATHS = 30
MIN_SHARE_SCORED = 0.85
# Each estimate has a limit, and its interval a wider one, so that a small sample never helps.
AUROC_MARGIN = 0.05
CALIBRATION_LIMITS, CALIBRATION_BOUNDS = (0.7, 1.4), (0.5, 2.0)
GAIN_OVER_ACTIVE, GAIN_OVER_NEWS2 = (-0.01, -0.03), (0.0, -0.02)
# Deaths for each one expected. Subgroups are many, so one must also be beyond chance to fail.
MAX_SUBGROUP_RATIO = 1.5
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
