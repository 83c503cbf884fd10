"""The tables of a model's figures and performance."""

from collections.abc import Mapping
from math import isfinite

from markupsafe import Markup

from scoring.disclosure import counted, counted_together
from scoring.evaluation.intervals import Estimate, wald
from scoring.evaluation.summary import MEASURES
from scoring.fitting.assessment import ACTIVE, FOREST, NEWS2_AND_AGE, Assessment, Performance
from scoring.fitting.findings import StudyFindings
from scoring.fitting.gate import interval
from scoring.fitting.limits import CALIBRATION_LIMITS
from scoring.fitting.samples import Sample
from scoring.registry import MODELS
from scoring.release import Release
from scoring.report.charts import Axis, interval_bar
from scoring.report.table import HtmlTable, Row, heading
from scoring.specification import Paper

_TOO_FEW = "too few to show"
_NOTABLE_RATIO = 1.2
_FORMS = {"brier": ".4f", "calibration_intercept": ".2f", "calibration_slope": ".2f"}
_FORMS["observed_over_expected"] = ".2f"


def _measure(measures: Mapping[str, Estimate | float], name: str, form: str = "") -> str:
    if (figure := measures.get(name)) is None:
        return ""
    estimate = figure if isinstance(figure, Estimate) else Estimate(figure)
    return interval(estimate, "z" + (form or _FORMS.get(name, ".3f")))


def _number(value: float) -> str:
    return f"{value:.4g}".replace("-", "−")


def _percent(share: Estimate, form: str = ".0f") -> str:
    return interval(Estimate(100 * share.value, 100 * share.low, 100 * share.high), form)


def _compact_table(headers: list[str], rows: list[list[str]]) -> HtmlTable:
    """Return a table without its empty rows and columns."""
    kept = [j for j in range(len(headers)) if any(row[j] for row in rows)]
    shown = [Row([row[j] for j in kept]) for row in rows if any(row[1:])]
    return HtmlTable([headers[j] for j in kept], shown)


def coefficients(findings: StudyFindings, release: Release) -> HtmlTable:
    selection = findings.resampled.selection if findings.resampled else {}
    is_selected = findings.kind == "fit" and any(share < 1 for share in selection.values())
    rows = [
        [label, figure if isinstance(figure, str) else _number(figure), "", ""]
        for label, figure in release.parameters.figures().items()
    ]
    for name, value in release.terms.items():
        limits = wald(value, findings.standard_errors.get(name, float("nan")) ** 2)
        rows.append(
            [
                Markup("{} <code>{}</code>").format(release.specification.terms[name].label, name),
                _number(value),
                f"{_number(limits.low)} to {_number(limits.high)}" * isfinite(limits.low),
                f"{selection.get(name, 0):.0%}" * is_selected,
            ]
        )
    return _compact_table(["Term", "Coefficient", "95% interval", "Kept in resamples"], rows)


def dropped(release: Release) -> dict[str, list[str]]:
    """The predictors left out, by reason."""
    by_reason: dict[str, list[str]] = {}
    for entry in release.dropped_predictors:
        name, _, reason = entry.partition(": ")
        by_reason.setdefault(reason or "no reason given", []).append(name)
    return by_reason


def mixed_models(release: Release) -> HtmlTable:
    models = getattr(release.parameters, "mixed_models", {})
    rows = [
        [test, *map(_number, (*each.beta, each.G[0][0], each.G[1][1], each.G[0][1], each.sigma2))]
        for test, each in models.items()
    ]
    variances = ["Level variance", "Slope variance", "Covariance", "Residual variance"]
    return _compact_table(["Mixed model", "Level at day 2", "Daily slope", *variances], rows)


def performance(findings: StudyFindings, assessment: Assessment) -> HtmlTable:
    resampled = findings.resampled.measures if findings.resampled else {}
    as_of = assessment.as_of.overall.measures if assessment.as_of else {}
    columns = (assessment.overall.measures, as_of, resampled, findings.apparent)
    rows = [
        [label, *(_measure(each, name) for each in columns)] for name, label in MEASURES.items()
    ]
    headers = ["Test sample", "At as-of times", "Development, resampled", "Development, apparent"]
    return _compact_table(["", *headers], rows)


def thresholds(assessment: Assessment) -> HtmlTable:
    rows = []
    for rule, row in assessment.curves.thresholds if assessment.curves else []:
        if row is None:
            rows.append(Row([rule, _TOO_FEW]))
            continue
        shares = (row.sensitivity, row.specificity, row.positive_predictive_value)
        ratios = (row.positive_likelihood_ratio, row.negative_likelihood_ratio)
        # Whole percents would show nearly every negative predictive value as 100.
        cells = [*map(_percent, shares), _percent(row.negative_predictive_value, ".1f")]
        cells += [interval(ratio, ".1f") for ratio in ratios]
        rows.append(Row([rule, *cells, interval(Estimate(row.number_needed_to_evaluate), ".1f")]))
    headers = ["Flag when", "Sensitivity %", "Specificity %", "PPV %", "NPV %", "LR+", "LR−", "NNE"]
    return HtmlTable(headers, rows)


def comparators(findings: StudyFindings, assessment: Assessment) -> HtmlTable:
    labels = {ACTIVE: "The release in use", FOREST: "Random forest"}
    labels[NEWS2_AND_AGE] = "NEWS2 and age, at the same moment"
    for name, model in MODELS.items():
        both_at_landmarks = model.at_landmarks and MODELS[findings.model].at_landmarks
        moment = "the landmark" if both_at_landmarks else "admission"
        labels[name] = f"{model.display_name} at {moment}"
    rows = []
    named = {labels[name]: each for name, each in assessment.comparators.items()}
    if assessment.as_of:
        named["NEWS2 and age, at as-of times"] = assessment.as_of.comparators[NEWS2_AND_AGE]
    for label, comparator in named.items():
        cells = [label, counted(comparator.admissions), counted(comparator.deaths)]
        if found := comparator.measures:
            gain = found.get("scaled_brier_gain")
            cells += [f"{found[each].value:.3f}" for each in ("auroc", "comparator_auroc")]
            cells += [interval(found["auroc_gain"], "+.3f"), interval(gain, "+.3f") if gain else ""]
        else:
            cells.append(_TOO_FEW)
        rows.append(Row(cells))
    headers = ["Against", "Admissions", "Deaths", "This AUROC", "Its AUROC", "Gain in AUROC"]
    return HtmlTable([*headers, "Gain in scaled Brier"], rows)


def miscalibration(group: Performance) -> str | None:
    """Return whether a subgroup's risks are too "low" or "high", by their size or beyond chance."""
    ratio, (low, high) = group.measures.get("observed_over_expected"), CALIBRATION_LIMITS
    if ratio and (ratio.value > high or ratio.low > _NOTABLE_RATIO):
        return "low"
    return "high" if ratio and (ratio.value < low or ratio.high < 1 / _NOTABLE_RATIO) else None


def subgroups(assessment: Assessment) -> HtmlTable:
    rows, axis = [], Axis("", 0.5, 1)
    for grouping, groups in assessment.subgroups.items():
        rows.append(heading(grouping))
        sizes = counted_together([group.admissions for group in groups.values()])
        deaths = counted_together([group.deaths for group in groups.values()])
        for (name, group), *counts in zip(groups.items(), sizes, deaths, strict=True):
            measures, cells = group.measures, [_TOO_FEW]
            if measures:
                overall = assessment.overall.measures["auroc"].value
                cells = [
                    interval_bar(measures["auroc"], axis, overall),
                    *(
                        _measure(measures, measure, ".2f")
                        for measure in ("auroc", "observed_over_expected", "calibration_slope")
                    ),
                ]
            if side := miscalibration(group):
                rows.append(Row([f"{name} ⚠ risks too {side}", *counts, *cells], "inner marked"))
            else:
                rows.append(Row([name, *counts, *cells], "inner"))
    headers = ["", "Admissions", "Deaths", "From 0.5 to 1", "AUROC", "Observed/expected"]
    return HtmlTable([*headers, "Calibration slope"], rows)


def importance(findings: StudyFindings) -> HtmlTable:
    rows = [Row([label, f"{size:.3f}"]) for label, size in findings.importance.items()]
    return HtmlTable(["Input", "Mean size of its contribution"], rows)


def explained(findings: StudyFindings) -> HtmlTable:
    rows = [
        [label, *(f"{x:.3f}" for x in vars(each).values())]
        for label, each in findings.explained.items()
    ]
    return _compact_table(["Input, alone", "Explained variation", "Necessity", "Sufficiency"], rows)


def beside_the_paper(findings: StudyFindings, paper: Paper) -> HtmlTable:
    def here(name: str, sample: Sample | None, measures: Mapping[str, Estimate | float]) -> str:
        if sample and name in ("admissions", "deaths"):
            return counted(sample.deaths if name == "deaths" else sample.flow.admissions)
        return _measure(measures, name, "" if name == "brier" else ".2f")

    resampled = findings.resampled.measures if findings.resampled else {}
    tested = findings.assessment.overall.measures if findings.assessment else {}
    rows = []
    for name, (own, other) in paper.figures.items():
        developed = here(name, findings.development, resampled)
        label = MEASURES.get(name, name.title())
        rows.append([label, developed, own, here(name, findings.test, tested), other])
    headers = ["Here, resampled", "Paper, development", "Here, test", "Paper, validation"]
    return _compact_table(["", *headers], rows)
