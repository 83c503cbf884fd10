"""Who is in a sample, as counts and quartiles."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from scoring.design import Floats
from scoring.disclosure import SMALLEST_CELL
from scoring.fitting.cohort import Cohort, Exclusion
from scoring.terms import Variable

_MAX_HOSPITALS = 12
_STAGED = ("aki_stage", "spo2_scale")


@dataclass(frozen=True)
class Flow:
    """The exclusions that led to a cohort, and what they left."""

    exclusions: tuple[Exclusion, ...]
    admissions: int
    rows: int
    deaths: int

    @classmethod
    def of(cls, cohort: Cohort) -> "Flow":
        return cls(cohort.exclusions, cohort.admissions, len(cohort), cohort.deaths_in_stay)


@dataclass(frozen=True)
class InputSummary:
    """An input's recorded values. A flag or category counts those that are not its normal one."""

    recorded: int
    missing: int
    quartiles: tuple[float, ...] = ()
    unusual: int | None = None


@dataclass(frozen=True)
class Sample:
    flow: Flow
    patients: int
    deaths: int
    period: tuple[date, date] | None
    # Admissions, by grouping and subgroup.
    groups: dict[str, dict[str, int]]
    inputs: dict[Variable, InputSummary]


def subgroups(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """Each row's subgroup under each grouping, as an ordered category."""
    has_covid, age = rows["has_covid"] == 1, rows["age"]
    ethnicities = ("white", "asian", "black", "other")
    groupings = {
        "Sex": {"female": rows["male"] == 0, "male": rows["male"] == 1},
        "Age": {"under 65": age < 65, "65 to 79": age < 80, "80 and over": age >= 80},
        "Ethnicity": {name.title(): rows["ethnicity"] == name for name in ethnicities},
        "COVID-19": {"with": has_covid, "without": ~has_covid},
        "COVID-19 confirmation": {
            "positive test": has_covid & (rows["covid_confirmed"] == 1),
            "diagnosis only": has_covid,
            "no COVID-19": ~has_covid,
        },
        "COVID-19 vaccination": {
            "before admission": rows["covid_vaccinated"] == 1,
            "none recorded": rows["covid_vaccinated"] != 1,
        },
    }
    if 1 < len(hospitals := rows["hospital"].cat.categories) <= _MAX_HOSPITALS:
        groupings["Hospital"] = {name: rows["hospital"] == name for name in hospitals}
    labelled = {}
    for grouping, rules in groupings.items():
        names = list(dict.fromkeys([*rules, "not recorded"]))
        codes = np.select(list(rules.values()), range(len(rules)), names.index("not recorded"))
        labelled[grouping] = pd.Series(pd.Categorical.from_codes(codes, names))
    return labelled


def describe(cohort: Cohort, inputs: dict[Variable, Floats]) -> Sample:
    """Each admission counts once, so a stay with landmarks is described at its first."""
    first = ~cohort.rows["admission"].duplicated().to_numpy()
    return Sample(
        flow=Flow.of(cohort),
        patients=len(np.unique(cohort.patients)),
        deaths=cohort.deaths,
        period=cohort.period if len(cohort) else None,
        groups={
            grouping: labels[first].value_counts(sort=False).to_dict()
            for grouping, labels in subgroups(cohort.rows).items()
        },
        inputs={
            variable: _spread(variable, values[first])
            for variable, values in inputs.items()
            if variable.name != "ethnicity"
        },
    )


def _spread(variable: Variable, values: Floats) -> InputSummary:
    known = values[~np.isnan(values)]
    counts = len(known), len(values) - len(known)
    if variable.is_flag or variable.levels or variable.name in _STAGED:
        return InputSummary(*counts, unusual=int((known != variable.normal).sum()))
    if len(known) < 4 * SMALLEST_CELL:
        return InputSummary(*counts)
    return InputSummary(*counts, quartiles=tuple(np.quantile(known, [0.25, 0.5, 0.75]).tolist()))
