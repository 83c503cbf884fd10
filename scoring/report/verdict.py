"""A study's conclusion, advice and cautions, in plain words."""

from collections.abc import Iterator

from scoring.fitting.assessment import NEWS2_AND_AGE, Assessment
from scoring.fitting.findings import StudyFindings
from scoring.fitting.gate import interval
from scoring.fitting.limits import DEVELOPMENT_SIZE, TEST_SIZE
from scoring.fitting.samples import Flow
from scoring.report.people import samples
from scoring.report.results import miscalibration

# With more of a sample's admissions or deaths unscored than this, it is a selected group.
_NOTABLE_UNSCORED_SHARE = 0.05
_ADVICE = {
    "Observed": "The risks are too high or too low overall. `wardcast recalibrate` on recent "
    "admissions may mend that.",
    "Calibration": "The risks are too extreme or too alike. `wardcast recalibrate --slope` may "
    "mend that.",
    "Discrimination": "It ranks patients poorly, which recalibration cannot mend. Check the "
    "inputs' units and mapping, or fit again.",
    "AUROC against NEWS2": "It is not shown to rank patients as well as NEWS2 and age do. Try "
    "`--variant boosted`, or a longer period.",
    "Patients scored": "It needs inputs that many patients lack. `wardcast fit`, without "
    "`--strict`, can do without them.",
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
    found, release = [*findings.cautions], findings.release
    if release and not release.gives_risks:
        found.append("The release only ranks. `wardcast recalibrate` would give it a risk.")
    for name, sample in samples(findings).items():
        found += _left_out(name.lower(), sample.flow)
    if (resampled := findings.resampled) and resampled.failed > resampled.resamples / 10:
        found.append(
            f"{resampled.failed:,} of {resampled.resamples:,} resamples could not be fitted, so "
            "the model is unstable."
        )
    return found + list(_weaknesses(findings.assessment)) if findings.assessment else found


def _left_out(name: str, flow: Flow) -> Iterator[str]:
    shares = []
    for unit in ("admissions", "deaths"):
        lost = sum(getattr(each, unit) for each in flow.exclusions if each.is_unscored)
        shares.append(lost / max(lost + getattr(flow, unit), 1))
    if flow.rows and max(shares) > _NOTABLE_UNSCORED_SHARE:
        yield (
            f"For want of inputs, the {name} sample left out {shares[0]:.0%} of its admissions and "
            f"{shares[1]:.0%} of those that ended in death. The figures describe only the rest."
        )


def _weaknesses(assessment: Assessment) -> Iterator[str]:
    yardstick = assessment.comparators.get(NEWS2_AND_AGE)
    if yardstick and (gain := yardstick.measures.get("auroc_gain")) and gain.value < 0:
        yield f"NEWS2 and age rank these patients better: the gain is {interval(gain, '+.3f')}."
    for grouping, groups in assessment.subgroups.items():
        for name, group in groups.items():
            if side := miscalibration(group):
                ratio = interval(group.measures["observed_over_expected"])
                yield (
                    f"{grouping}, {name}: the risks are too {side}, with {ratio} deaths for each "
                    "one expected."
                )
