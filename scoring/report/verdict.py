"""A study's conclusion, advice and cautions, in plain words."""

from scoring.fitting.findings import StudyFindings
from scoring.fitting.gate import DEVELOPMENT_SIZE, TEST_SIZE

# With more of the test sample unscored than this, the figures describe a selected group.
_NOTABLE_UNSCORED_SHARE = 0.2
_ADVICE = {
    "Observed": "The risks are too high or too low overall. `wardcast recalibrate` on recent "
    "admissions may mend that.",
    "Calibration": "The risks are too extreme or too alike. `wardcast recalibrate --slope` may "
    "mend that.",
    "Discrimination": "It ranks patients poorly, which recalibration cannot mend. Check the "
    "inputs' units and mapping, or fit again.",
}


def headline(findings: StudyFindings) -> str:
    failed = {check.name for check in findings.checks if not check.passed}
    if findings.failure:
        return "No model could be fitted."
    if failed & {DEVELOPMENT_SIZE, TEST_SIZE}:
        return "Promotion is refused: the sample is too small."
    if failed:
        return f"Promotion is refused: it misses {len(failed)} of {len(findings.checks)} limits."
    return "It meets every limit for promotion."


def advice(findings: StudyFindings) -> list[str]:
    if findings.release is None:
        return []
    failed = [check.name for check in findings.checks if not check.passed]
    if not failed:
        return [
            "Promotion is a person's decision. To put it in use: "
            f"`wardcast releases promote {findings.release.release_id}`"
        ]
    if {DEVELOPMENT_SIZE, TEST_SIZE} & set(failed):
        return ["The figures below are too uncertain to rely on. Repeat this with more history."]
    return [text for start, text in _ADVICE.items() if any(n.startswith(start) for n in failed)]


def cautions(findings: StudyFindings) -> list[str]:
    """Return warnings about matters that the gate's limits do not cover."""
    found, release, test = [*findings.cautions], findings.release, findings.test
    if release and not release.gives_risks:
        found.append("The release only ranks. `wardcast recalibrate` would give it a risk.")
    if release and test and test.flow.rows:
        lost = sum(exclusion.rows for exclusion in test.flow.exclusions if exclusion.is_unscored)
        if (share := lost / (lost + test.flow.rows)) > _NOTABLE_UNSCORED_SHARE:
            found.append(
                f"The release could not score {share:.0%} of the test sample. Patients with every "
                "input may be sicker than the rest, and these figures describe only them."
            )
    if (resampled := findings.resampled) and resampled.failed > resampled.resamples / 10:
        found.append(
            f"{resampled.failed:,} of {resampled.resamples:,} resamples could not be fitted, so "
            "the model is unstable."
        )
    for grouping, groups in (findings.assessment.subgroups if findings.assessment else {}).items():
        for name, group in groups.items():
            ratio = group.measures.get("observed_over_expected")
            if ratio and (ratio.low > 1.2 or ratio.high < 1 / 1.2):
                side = "low" if ratio.value > 1 else "high"
                found.append(
                    f"{grouping}, {name}: the risks are too {side}, with {ratio.value:.2f} deaths "
                    "for each one expected."
                )
    return found
