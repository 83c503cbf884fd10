"""A site's marts at one published run, and the columns of them that a study needs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime

import pandas as pd

from scoring.apply import ADMISSIONS, LANDMARKS, columns_needed
from scoring.faults import Fault
from scoring.regression import COVID_COLUMNS
from scoring.release import Release

OUTCOME_COLUMNS = ("outcome", "hours_to_end")
_DESCRIBING = (
    "hospital admitted_at ended_at outcome age male ethnicity has_covid covid_confirmed"
    " covid_vaccinated"
)


@dataclass(frozen=True)
class Training:
    """The admissions here that gave a release its figures, and so cannot test it."""

    start: date
    end: date
    only_hospital: str | None = None
    except_hospital: str | None = None


@dataclass(frozen=True)
class History:
    """`landmarks` has the rows of kind `landmark`, with `OUTCOME_COLUMNS` beside the features."""

    admissions: pd.DataFrame
    landmarks: pd.DataFrame
    trajectories: pd.DataFrame
    as_of: datetime
    timezone: str
    is_synthetic: bool = False
    faults: Mapping[str, Fault] = field(default_factory=dict)
    exposures: pd.DataFrame = field(default_factory=pd.DataFrame)
    active: Mapping[str, Release] = field(default_factory=dict)
    unsampled_admissions: int = 0


def mart_of(model: str) -> str:
    return LANDMARKS if model == "dynamic_48h" else ADMISSIONS


def columns_for(releases: Iterable[Release]) -> dict[str, list[str]]:
    """By mart, what it takes to apply these releases, describe their patients and compare them."""
    columns = {ADMISSIONS: _DESCRIBING.split()}
    for score in ("news2", "isaric_4c"):
        columns[ADMISSIONS] += columns_needed(score, None, ADMISSIONS)
    for release in releases:
        model, mart = release.model, mart_of(release.model)
        if mart not in columns:
            columns[mart] = ["landmark_number", *columns_needed("news2", None, mart)]
        columns[mart] += [*columns_needed(model, release, mart), COVID_COLUMNS[model]]
    return {mart: list(dict.fromkeys(names)) for mart, names in columns.items()}
