"""The report's charts. Every curve lies on a fixed grid, so no mark is one patient."""

import numpy as np

from scoring.fitting.assessment import LOW_RISKS, Assessment
from scoring.fitting.benchmark import Effect
from scoring.report.charts import Axis, SvgChart, Trace, chart
from scoring.specification import Fitting

_PERCENT = ".0%"


def performance_charts(fitting: Fitting, assessment: Assessment) -> list[SvgChart]:
    charts = []
    if curves := assessment.curves:
        for title, top, bins in (
            ("Calibration", 1, curves.tenths),
            ("Calibration at low risks", LOW_RISKS, curves.low_risks),
        ):
            series = [
                Trace("perfect", "guide", (0, 1), (0, 1)),
                Trace("LOESS", "main", curves.smooth.predicted, curves.smooth.observed),
                Trace("bins", "dots", bins.predicted, bins.observed, bins.low, bins.high),
            ]
            x, y = (Axis(label, 0, top, _PERCENT) for label in ("Predicted risk", "Died"))
            charts.append(chart(title, x, y, series))
        benefit = curves.net_benefit
        top = 110 * max(benefit.model.max(), benefit.flag_all.max(), 0.005)
        charts.append(
            chart(
                "Net benefit",
                Axis("Risk threshold", 0, fitting.net_benefit_up_to, _PERCENT),
                Axis("Net deaths flagged per 100", -top / 8, top),
                [
                    Trace("flag none", "guide", (0, 1), (0, 0)),
                    Trace("flag all", "other", benefit.threshold, 100 * benefit.flag_all),
                    Trace("release", "main", benefit.threshold, 100 * benefit.model),
                ],
            )
        )
    if curve := assessment.discrimination:
        found, sensitivity = curve.sensitivity, Axis("Sensitivity", 0, 1, _PERCENT)
        roc = Trace("", "main", np.r_[0, 1 - curve.specificity, 1], np.r_[0, found, 1])
        needed = curve.number_needed_to_evaluate
        charts += [
            chart(
                "ROC curve",
                Axis("1 − specificity", 0, 1, _PERCENT),
                sensitivity,
                [Trace("chance", "guide", (0, 1), (0, 1)), roc],
            ),
            chart(
                "Precision and recall",
                sensitivity,
                Axis("Died, of those flagged", 0, 1, _PERCENT),
                [Trace("", "main", found, curve.precision)],
            ),
            chart(
                "Number needed to evaluate",
                sensitivity,
                Axis("Flagged per death found", 0, min(50, max(5, 1.1 * needed.max()))),
                [Trace("", "main", found, needed)],
            ),
        ]
    return charts


def effect_charts(effects: list[Effect]) -> list[SvgChart]:
    """Draw each input's effect, all on one scale so that they can be compared."""
    points = 100 * np.concatenate([e.effect for each in effects for e in (each.model, each.forest)])
    y = Axis("Change in risk, points", points.min() - 0.1, points.max() + 0.1)
    return [
        chart(
            each.variable.label[0].upper() + each.variable.label[1:],
            Axis(each.variable.unit, each.model.grid[0], each.model.grid[-1]),
            y,
            [
                Trace("release", "main", each.model.grid, 100 * each.model.effect),
                Trace("forest", "other", each.forest.grid, 100 * each.forest.effect),
            ],
        )
        for each in effects
    ]
