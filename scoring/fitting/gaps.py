"""How a fit keeps the patients who lack some of its inputs.

The inputs that nearly everyone has stay required, as in the papers. Each of the others gets a
not-recorded indicator or, if few have it, is dropped.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from scoring.design import Floats, Mask, design_matrix
from scoring.fitting.cohort import Cohort
from scoring.fitting.procedure import FittedModel
from scoring.terms import Form, Term, Variable, not_recorded
from scoring.withholding import exposed_rows

# Of the rows, and of those followed by death. The margin over 90% is for the test sample's luck.
KEPT_SHARE = 0.95
LEAST_RECORDED_SHARE = 0.1
# A level or an indicator has its own coefficient with this many deaths, and as many survivors.
MIN_PER_LEVEL = 5


@dataclass(frozen=True)
class Gaps:
    """The variables that may be missing, and those to drop with the reason."""

    patchy: list[Variable] = field(default_factory=list)
    dropped: dict[Variable, str] = field(default_factory=dict)
    needs_complete_set: bool = False


def find_gaps(
    cohort: Cohort,
    values: Mapping[Variable, Floats],
    optional: set[Variable],
    complete_set: Variable | None,
) -> Gaps:
    """Decide on each variable, the most complete first. `optional` ones may be missing already."""
    model, keys, died = cohort.specification, cohort.keys(), cohort.died == 1

    def unusable(variable: Variable, has_value: Mask | bool) -> Mask:
        window, exposures = model.rows[0].window_hours, cohort.history.exposures
        faults = exposed_rows(keys, [variable], window, exposures, lambda _: has_value)
        rules = [cohort.column(each.column) == each.value for each in variable.unusable_when]
        return np.any([np.zeros(len(cohort), bool), *rules, *(rows for _, rows in faults)], axis=0)

    # No choice of inputs could keep the other rows, so they do not count.
    counted = cohort.has_least_data()
    if model.least_data:
        counted &= ~unusable(model.least_data, True)
    lost = np.zeros(len(cohort), bool)

    def can_lose(rows: Mask) -> bool:
        gone = lost | rows
        return all(
            gone[part].sum() <= (1 - KEPT_SHARE) * part.sum() for part in (counted, counted & died)
        )

    needs_complete_set = False
    if complete_set:
        no_set = np.isnan(cohort.column(complete_set.column)) | unusable(complete_set, True)
        if needs_complete_set := can_lose(no_set):
            lost = no_set
    gaps = Gaps(needs_complete_set=needs_complete_set)
    missing = {variable: np.isnan(column) for variable, column in values.items()}
    for variable in sorted(values, key=lambda each: missing[each][counted].sum()):
        barred = unusable(variable, ~missing[variable])
        required = barred if variable in optional else barred | missing[variable]
        if can_lose(required):
            lost = lost | required
        elif not can_lose(barred):
            gaps.dropped[variable] = "too often unusable or withheld"
        elif missing[variable][counted].mean() > 1 - LEAST_RECORDED_SHARE:
            gaps.dropped[variable] = f"recorded for under {LEAST_RECORDED_SHARE:.0%}"
        else:
            lost = lost | barred
            gaps.patchy.append(variable)
    return gaps


def estimable_indicators(
    patchy: Sequence[Variable], values: Mapping[Variable, Floats], died: Floats
) -> list[Term]:
    """Return the indicators that differ, from zero and from each other, in enough patients."""

    def is_enough(rows: Mask) -> bool:
        return bool(min(died[rows].sum(), (1 - died[rows]).sum()) >= MIN_PER_LEVEL)

    chosen: dict[Variable, Mask] = {}
    for variable in patchy:
        missing = np.isnan(values[variable])
        if is_enough(missing) and all(is_enough(missing ^ other) for other in chosen.values()):
            chosen[variable] = missing
    return [not_recorded(variable) for variable in chosen]


class FilledDesign:
    """A design matrix in which a patchy variable's terms take their mean where it is missing.

    A method may then keep or drop each column on its own. Scoring reads a missing value as 0, so
    `released` moves the mean into the indicator's coefficient, which gives the same predictor.
    """

    def __init__(
        self,
        model: str,
        batches: Iterable[pd.DataFrame],
        terms: Sequence[Term],
        patchy: Sequence[Variable],
    ) -> None:
        indicators = [not_recorded(variable).name for variable in patchy]
        names = [*(term.name for term in terms), *indicators]
        matrix = np.vstack([design_matrix(model, batch, names) for batch in batches])
        self.x = matrix[:, : len(terms)]
        self._fills: dict[str, tuple[str, float]] = {}
        for position, term in enumerate(terms):
            if term.variable in patchy and term.form is not Form.NOT_RECORDED:
                which = patchy.index(term.variable)
                missing = matrix[:, len(terms) + which] == 1
                self.x[missing, position] = fill = self.x[~missing, position].mean()
                self._fills[term.name] = indicators[which], float(fill)

    def released(self, model: FittedModel) -> FittedModel:
        terms, errors = dict(model.terms), dict(model.standard_errors)
        for name, (indicator, fill) in self._fills.items():
            if name in model.terms:
                terms[indicator] = terms.get(indicator, 0) + model.terms[name] * fill
                errors.pop(indicator, None)
        return replace(model, terms=terms, standard_errors=errors)
